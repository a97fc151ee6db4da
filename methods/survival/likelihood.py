"""The partial likelihood with Breslow's or Efron's treatment of ties."""

from functools import cached_property
from typing import Literal

import numpy as np

from ..core.arrays import Floats
from ..core.numerics.optimise import Derivatives
from ..core.numerics.rows import product_blocks
from .risk_sets import RiskSets

Ties = Literal["efron", "breslow", "exact"]


class Hazards:
    """The model at one linear predictor. Each event has a term of its own in the likelihood."""

    def __init__(self, sets: RiskSets, x: Floats, linear: Floats, *, efron: bool) -> None:
        self.sets, self.x = sets, x
        highest = linear.max()
        self.shift = max((highest + linear.min()) / 2, highest - 300)
        """Risks are relative to this linear predictor, which keeps them within range."""
        self.risk = np.exp(linear - self.shift)
        self.weighted = sets.weights * self.risk
        events, time = sets.events, sets.event_time
        self.fraction = sets.efron_fractions() if efron else np.ones(len(events))
        self.at_risk = sets.among_survivors(self.weighted)[time]
        self.at_risk += self.fraction * sets.among_events(self.weighted[events])[time]
        self.weight = (sets.event_weight / sets.tied)[time]
        self.hazard = self.weight / self.at_risk
        own = sets.weights[events] @ (linear[events] - self.shift)
        self.loglik = float(own - self.weight @ np.log(self.at_risk))

    @cached_property
    def means(self) -> Floats:
        """For each event, the risk-weighted mean of the covariates among those at risk."""
        sets, events, time = self.sets, self.sets.events, self.sets.event_time
        means = sets.among_events(self.weighted[events, None] * self.x[events])[time]
        means *= self.fraction[:, None]
        means += sets.among_survivors(self.weighted, self.x)[time]
        return np.asarray(means / self.at_risk[:, None])

    def accumulated(self, values: Floats) -> Floats:
        """For each row, sum values given for each event over the events that it is at risk of."""
        sets = self.sets
        sums = sets.while_surviving(sets.among_events(values))
        sums[sets.events] += sets.among_events((values.T * self.fraction).T)[sets.event_time]
        return sums

    def gradient(self, by_event: Floats | float = 1.0) -> Floats:
        """Return the gradient, with each event's term multiplied by ``by_event``."""
        events = self.sets.events
        own = (by_event * self.sets.weights[events]) @ self.x[events]
        return np.asarray(own - (by_event * self.weight) @ self.means)

    def information(self, by_event: Floats | float = 1.0) -> Floats:
        """Return the information, with each event's term multiplied by ``by_event``."""
        expected = self.weighted * self.accumulated(by_event * self.hazard)
        total = -(self.means.T * (by_event * self.weight)) @ self.means
        for block in product_blocks(*self.x.shape):
            total += (self.x[block] * expected[block, None]).T @ self.x[block]
        return np.asarray(total + total.T) / 2

    def derivatives(self) -> Derivatives:
        """Return the log-likelihood, its gradient and the information."""
        loglik = self.loglik if np.isfinite(self.loglik) else -np.inf
        return loglik, self.gradient(), self.information()

    def martingale_residuals(self, by_event: Floats | float = 1.0) -> Floats:
        """Return each row's events, less those expected, with each hazard times ``by_event``."""
        return self.sets.follow_up.event - self.risk * self.accumulated(by_event * self.hazard)

    def score_residuals(self) -> Floats:
        """Return each row's weighted part of the gradient, as in Lin and Wei (1989)."""
        sets = self.sets
        scores = self.accumulated(self.means * self.hazard[:, None])
        scores *= self.risk[:, None]
        scores += self.x * self.martingale_residuals()[:, None]
        scores[sets.events] -= (sets.among_events(self.means) / sets.tied[:, None])[sets.event_time]
        scores *= sets.weights[:, None]
        return scores
