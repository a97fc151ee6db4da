"""Follow-up times, and who is at risk at each event."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from .intervals import sum_at_times, sum_by, sum_over_runs

_NEAR_TIE = float(np.sqrt(np.finfo(float).eps))


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each row's interval (start, stop], as positions among the distinct times."""

    times: Floats
    start: Ints
    """-1 for a row that is at risk from the outset."""
    stop: Ints
    event: Flags
    stratum: Ints
    weights: Floats

    def split(self, level: Ints) -> "FollowUp":
        """Return the same follow-up, with each stratum divided by ``level``, in rising order."""
        divided = self.stratum * (level.max() + 1) + level
        return replace(self, stratum=pd.factorize(divided, sort=True)[0])


def distinct_times(values: Floats) -> tuple[Floats, Ints]:
    """Return the distinct times and each value's place among them.

    As with ``coxph``'s ``timefix``, times that differ only by rounding error are tied.
    """
    codes, times = pd.factorize(values, sort=True)
    gaps = np.diff(times)
    apart = np.r_[True, (gaps > _NEAR_TIE) & (gaps > _NEAR_TIE * np.abs(times).mean())]
    return times[apart], (np.cumsum(apart) - 1)[codes]


class RiskSets:
    """The event times of all strata in one sequence, and the run of them that each row sees."""

    def __init__(self, follow_up: FollowUp) -> None:
        self.follow_up, self.weights = follow_up, follow_up.weights
        origin = follow_up.stratum * len(follow_up.times)
        self.keys = np.unique((origin + follow_up.stop)[follow_up.event])
        """Each event time, as stratum x number of distinct times + place among them."""
        self.size = len(self.keys)
        self.first = self.events_up_to(origin + follow_up.start)
        self.last = self.events_up_to(origin + follow_up.stop)
        events = np.flatnonzero(follow_up.event)
        self.events = events[np.argsort(self.last[events], kind="stable")]
        """The rows that end in an event, in the order of their times."""
        self.event_time = self.last[self.events] - 1
        self.tied = np.bincount(self.event_time, minlength=self.size)
        self.event_weight = np.bincount(self.event_time, self.weights[self.events], self.size)
        self.survived = self.last - follow_up.event
        """The end of the run of event times that a row outlives."""
        # Many rows share a run, so they are summed before they meet the tree.
        self._run, runs = pd.factorize(self.first * (self.size + 1) + self.survived)
        self._begins, self._ends = np.divmod(runs, self.size + 1)

    def events_up_to(self, keys: Ints) -> Ints:
        """Count the event times at or before each key."""
        codes, distinct = pd.factorize(keys)
        return np.asarray(np.searchsorted(self.keys, distinct, side="right")[codes])

    def among_survivors(self, weights: Floats, values: Floats | None = None) -> Floats:
        """At each event time, sum weights times values over the rows that outlive it."""
        runs = len(self._begins)
        if values is None:
            sums = np.bincount(self._run, weights, runs).astype(np.float64).reshape(runs, 1)
            return sum_at_times(self._begins, self._ends, sums, self.size)[:, 0]
        return sum_at_times(
            self._begins, self._ends, sum_by(self._run, runs, weights, values), self.size
        )

    def among_events(self, values: Floats) -> Floats:
        """At each event time, sum values that are given for each event."""
        return np.add.reduceat(values, np.cumsum(self.tied) - self.tied)

    def while_surviving(self, values: Floats) -> Floats:
        """For each row, sum the values at the event times that it outlives."""
        sums = sum_over_runs(
            self._begins, self._ends, np.ascontiguousarray(values.reshape(self.size, -1))
        )
        return sums.reshape(len(sums), *values.shape[1:])[self._run]

    def efron_fractions(self) -> Floats:
        """For each event, the fraction of its ties that Efron's method still counts at risk."""
        before = np.arange(len(self.events)) - (np.cumsum(self.tied) - self.tied)[self.event_time]
        return 1 - before / self.tied[self.event_time]
