"""Starting values, from the principal axis of each factor's indicators and from regressions."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from .least_squares import OrdinalSample
from .structure import COVARIANCE, Group
from .table import Key

# A second axis with this proportion of the first's variance can lead to another maximum.
_STRONG = 0.15


def starting_values(
    groups: Sequence[Group],
    rng: np.random.Generator | None = None,
    turned: Collection[str] = (),
    negative: str | None = None,
) -> Floats:
    """Return estimates that every group admits.

    For a fresh attempt, ``rng`` scatters the loadings, and the ``turned`` factors take the second
    axis of their indicators. The factor named ``negative`` starts with a negative variance.
    """
    guess = _guesses(groups, rng, turned)[0]
    if negative is not None:
        _negate(guess, negative, groups[0].variables.indicators[negative])
    guesses = [guess | _own_guesses(group) for group in groups]
    stated = rng is None and not turned
    start = _averaged(groups, guesses, stated=stated)
    if groups[0].variables.predictors and groups[0].has_means:
        for group, own in zip(groups, guesses, strict=True):
            _subtract_predicted_means(own, group, start)
        start = _averaged(groups, guesses, stated=stated)
    is_variance = np.zeros(len(start), dtype=bool)
    for group in groups:
        cells = group.free_cells
        is_variance[group.free[(cells.matrix == COVARIANCE) & (cells.row == cells.column)]] = True
    for _ in range(30):
        if all(group.admits(group.implied(start)) for group in groups):
            return start
        start[is_variance] = 2 * np.abs(start[is_variance])
    raise InputError(
        "model: with its fixed and starting values, the covariance matrix that it implies is not "
        "positive definite. Check the variances fixed at zero and the fixed covariances."
    )


def _own_guesses(group: Group) -> dict[Key, float]:
    """Return what a group's sample says outright."""
    variables, sample = group.variables, group.sample
    guess: dict[Key, float] = {}
    for i, name in enumerate(variables.observed):
        guess[name, "~1", ""], guess[name, "~*~", name] = sample.saturated.mean[i], 1.0
        if isinstance(sample, OrdinalSample):
            for k, value in enumerate(sample.stages.margins[i].estimate, start=1):
                guess[name, "|", f"t{k}"] = value
        for other in variables.exogenous if name in variables.exogenous else ():
            guess[name, "~~", other] = sample.saturated.cov[i, variables.observed.index(other)]
    return guess


def _averaged(groups: Sequence[Group], guesses: Sequence[dict[Key, float]], stated: bool) -> Floats:
    """Start equal parameters at the mean of their guesses, or of their ``stated`` starts."""
    total, count = np.zeros((2, 1 + max(group.free.max(initial=-1) for group in groups)))
    for group, guess in zip(groups, guesses, strict=True):
        for each in group.parameters:
            if each.free >= 0:
                given = each.start if stated else None
                total[each.free] += guess.get(each.key, 0.0) if given is None else given
                count[each.free] += 1
    return np.asarray(total / count)


def _subtract_predicted_means(guess: dict[Key, float], group: Group, start: Floats) -> None:
    """Move the observed variables' intercepts, so that the means are the sample's."""
    implied, names = group.implied(start), group.variables.observed
    effects = np.nan_to_num(implied.effects[: len(names), : len(names)])
    shifts = np.linalg.lstsq(effects, group.sample.saturated.mean - implied.moments.mean)[0]
    for name, shift in zip(names, shifts, strict=True):
        guess[name, "~1", ""] += shift


def _negate(guess: dict[Key, float], factor: str, indicators: Sequence[str]) -> None:
    """Give a factor a small negative variance, and its indicators what it explained."""
    variance = guess[factor, "~~", factor]
    for name in indicators:
        guess[name, "~~", name] += variance * guess[factor, "=~", name] ** 2
    for key in guess:
        if key[1] == "~~" and factor in key:
            guess[key] *= -0.5 / len(indicators) if key[0] == key[2] else 0.5


def divided_factors(groups: Sequence[Group]) -> list[str]:
    """Return the factors whose indicators have a strong second axis, the strongest first."""
    strengths = _guesses(groups, None, ())[1]
    return sorted(
        (name for name in strengths if strengths[name] > _STRONG), key=lambda f: -strengths[f]
    )


def _guesses(
    groups: Sequence[Group], rng: np.random.Generator | None, turned: Collection[str]
) -> tuple[dict[Key, float], dict[str, float]]:
    """Return the guesses, and for each factor the variance on its second axis over its first's."""
    variables = groups[0].variables
    fixed = {each.key: each.fixed for each in groups[0].parameters if each.fixed is not None}
    cov = np.average(
        [group.sample.saturated.cov for group in groups], 0, [group.sample.n for group in groups]
    )
    # Every variable is stood in for by a composite of the observed ones, with variance one.
    sd = dict(zip(variables.observed, np.sqrt(np.diag(cov)), strict=True))
    composite = dict(zip(variables.observed, np.diag(np.diag(cov) ** -0.5), strict=True))
    uses = Counter(name for names in variables.indicators.values() for name in names)
    explained = dict.fromkeys(variables.names, 0.0)
    guess: dict[Key, float] = {}
    strengths = {}
    for factor, names in variables.indicators.items():
        weights = np.array([composite[name] for name in names])
        correlation = weights @ cov @ weights.T
        axis, strengths[factor] = _principal_axis(correlation, second=factor in turned)
        loadings = axis / np.sqrt([uses[name] for name in names])
        if rng is not None:
            loadings = np.clip(loadings * rng.uniform(0.2, 1.8, len(names)), -0.9, 0.9)
            loadings *= rng.choice([-1, 1], len(names), p=[0.2, 0.8])
        markers = [(i, a) for i, name in enumerate(names) if (a := fixed.get((factor, "=~", name)))]
        first, value = markers[0] if markers else (0, 1.0)
        loadings *= np.sign(loadings[first] * value)
        variance = fixed.get((factor, "~~", factor), 0.0)
        by_marker = abs(loadings[first] * sd[names[first]] / value) if markers else 1.0
        sd[factor] = np.sqrt(variance) if variance > 0 else by_marker
        composite[factor] = (
            loadings @ weights / np.sqrt(max(loadings @ correlation @ loadings, 1e-6))
        )
        for name, loading in zip(names, loadings, strict=True):
            guess[factor, "=~", name] = loading * sd[name] / sd[factor]
            explained[name] += loading**2
    for outcome, names in variables.predictors.items():
        weights = np.array([composite[name] for name in names])
        correlations = weights @ cov @ composite[outcome]
        slopes = np.linalg.lstsq(weights @ cov @ weights.T, correlations)[0]
        explained[outcome] += slopes @ correlations
        for name, slope in zip(names, slopes, strict=True):
            guess[outcome, "~", name] = slope * sd[outcome] / sd[name]
    for name, proportion in explained.items():
        guess[name, "~~", name] = max(1 - proportion, 0.2) * sd[name] ** 2
    outer = [x for x in variables.latent if not uses[x] and x not in variables.predictors]
    for one in outer:
        for other in set(outer) - {one}:
            correlation = composite[one] @ cov @ composite[other]
            guess[one, "~~", other] = correlation * sd[one] * sd[other] / 2
    return guess, strengths


def _principal_axis(correlation: Floats, *, second: bool) -> tuple[Floats, float]:
    """Return standardised loadings, kept away from zero and one, and the second axis's strength."""
    if len(correlation) == 1:
        return np.array([0.9]), 0.0
    reduced = correlation - np.diag(np.diag(correlation))
    np.fill_diagonal(reduced, np.abs(reduced).max(axis=0))
    values, vectors = np.linalg.eigh(reduced)
    axis = vectors[:, -1 - second] * np.sqrt(max(values[-1 - second], 0))
    strength = float(values[-2] / values[-1]) if values[-1] > 0 else 0.0
    return np.copysign(np.clip(np.abs(axis), 0.02, 0.95), axis), strength
