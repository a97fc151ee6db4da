"""Starting values, from the principal axis of each factor's indicators."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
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
    """Return estimates at which every group's covariance is positive definite.

    For a fresh attempt, ``rng`` scatters the loadings, and the ``turned`` factors take the second
    axis of their indicators. The factor named ``negative`` starts with a negative variance.
    """
    guess = _guesses(groups, rng, turned)[0]
    if negative is not None:
        _negate(guess, negative, groups[0].variables.indicators[negative])
    size = 1 + max(group.free.max(initial=-1) for group in groups)
    total, count, is_variance = np.zeros(size), np.zeros(size), np.zeros(size, dtype=bool)
    for group in groups:
        means = zip(group.variables.observed, group.sample.saturated.mean, strict=True)
        guess |= {(name, "~1", ""): mean for name, mean in means}
        for each in group.parameters:
            if each.free >= 0:
                given = each.start if rng is None and not turned else None
                total[each.free] += guess.get(each.key, 0.0) if given is None else given
                count[each.free] += 1
        cells = group.free_cells
        is_variance[group.free[(cells.matrix == COVARIANCE) & (cells.row == cells.column)]] = True
    start = total / count
    for _ in range(30):
        if all(np.isfinite(group.implied(start).moments.log_determinant) for group in groups):
            return start
        start[is_variance] = 2 * np.abs(start[is_variance])
    raise InputError(
        "model: with its fixed and starting values, the covariance matrix that it implies is not "
        "positive definite. Check the variances fixed at zero and the fixed covariances."
    )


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
    for name, proportion in explained.items():
        guess[name, "~~", name] = max(1 - proportion, 0.2) * sd[name] ** 2
    outer = [name for name in variables.latent if not uses[name]]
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
