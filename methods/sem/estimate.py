"""Find the optimum of a model in one or more groups: of its likelihood, or of least squares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np
from scipy.special import chdtrc

from ..core.arrays import Flags, Floats
from ..core.effort import FIRST_OPTIMUM
from ..core.errors import InputError
from ..core.na import NA
from ..core.numerics.optimise import Derivatives, Optimum, ascent_step, maximise
from .incomplete import IncompleteSample
from .markers import with_markers, without_markers
from .moments import Slopes
from .start import divided_factors, starting_values
from .structure import COVARIANCE, LOADING, Group, Implied, NormalGroup

# An eigenvalue of the information, scaled to unit diagonal, below which a direction is flat.
_FLAT = 1e-10
_SCATTERED_STARTS, _MOST_TURNED = 3, 8
_NEGATIVE_STARTS, _MOST_NEGATIVE = 6, 24  # For each factor, and in all.
# Rival starts times parameters cubed: a few seconds. Every model is allowed one start.
_RIVAL_WORK = 2e9
# A loading that ends at this multiple of its start is taken to be running away.
_GROWN = 4


@dataclass(frozen=True, eq=False)
class Inverse:
    """A generalised inverse of an information matrix."""

    axes: Floats
    variances: Floats
    """Along each of the ``axes``, which are the columns."""
    flat: Floats
    """The directions, as columns, about which there is no information."""
    scale: Floats

    @classmethod
    def of(cls, information: Floats, flat: int | None = None) -> "Inverse":
        """Invert, leaving out the flat directions, whose number may be known."""
        scale = np.sqrt(np.abs(np.diag(information)))
        scale[scale == 0] = 1
        values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
        vectors = vectors / scale[:, None]
        flat = int(np.sum(values < _FLAT)) if flat is None else flat
        return cls(vectors[:, flat:], 1 / values[flat:], vectors[:, :flat], scale)

    @cached_property
    def matrix(self) -> Floats:
        """The inverse itself."""
        return self.axes * self.variances @ self.axes.T

    def undetermined(self, jacobian: Floats) -> Flags:
        """Mark the functions of the estimates, one for each row, that a flat direction changes."""
        size = np.linalg.norm(jacobian / self.scale, axis=1)
        return np.asarray(np.linalg.norm(jacobian @ self.flat, axis=1) > 1e-6 * size)


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the objective is greatest. If it did not converge, the values mean nothing."""

    groups: Sequence[Group]
    estimate: Floats
    implied: list[Implied]
    objective: float
    converged: bool
    expected: Inverse
    """That of the expected information."""

    def observed(self) -> Inverse:
        """Return the inverse of the observed information."""
        information = derivatives(self.groups, self.estimate, observed=True)[2]
        return Inverse.of(information, self.expected.flat.shape[1])


def derivatives(groups: Sequence[Group], estimate: Floats, *, observed: bool) -> Derivatives:
    """Return the objective, its gradient, and the observed or the expected information."""
    size = len(estimate)
    total, gradient, information = 0.0, np.zeros(size), np.zeros((size, size))
    for group in groups:
        implied = group.implied(estimate)
        if not group.admits(implied):
            return -np.inf, gradient, information
        try:
            value, slopes, block = group.derivatives(implied, group.free_cells, observed=observed)
        except np.linalg.LinAlgError:
            return -np.inf, gradient, information
        total += value
        gradient += np.bincount(group.free, slopes, size)
        group.add_block(information, block)
    return total, gradient, information


def estimate_model(groups: Sequence[Group]) -> Solution:
    """Maximise from the principal axes, and from other starts if that leaves room for doubt."""
    # Complete data with the same moments lead close to the full-information estimates, cheaply.
    complete = [group.like_complete() for group in groups]
    with np.errstate(all="ignore"):
        found = _any_maximum(groups, complete)
        return _highest_maximum(found, complete) if found.converged else found


def _any_maximum(groups: Sequence[Group], complete: Sequence[Group]) -> Solution:
    first, reached = _solve(groups, complete, starting_values(complete), iterations=300)
    for start in () if first.converged else _other_starts(complete, first.estimate):
        if not np.isfinite(derivatives(complete, start, observed=False)[0]):
            continue
        other, _ = _solve(groups, complete, start, iterations=150)
        # A maximum below the point that was reached on the way to infinity is only local.
        if other.converged and other.objective > reached - 1e-6:
            return other
    return first


def _highest_maximum(best: Solution, complete: Sequence[Group]) -> Solution:
    """Look for a higher maximum, if the model fits worse than a true one would on average.

    A factor that joins two sets of indicators has a maximum at each, so it is started at the other.
    """
    if FIRST_OPTIMUM.get():
        return best
    chisq = sum(group.misfit(at) for group, at in zip(complete, best.implied, strict=True))
    df = degrees_of_freedom(complete, len(best.estimate))
    if not (len(best.estimate) and complete[0].variables.latent) or chisq <= df + 1e-6:
        return best
    # Blind starts are for a model that its test rejects, which leaves room for a far better fit.
    scattered = 0 if chdtrc(df, chisq) > 0.05 else _SCATTERED_STARTS
    divided = divided_factors(complete)[:_MOST_TURNED]
    if not (scattered or divided):
        return best
    best_loglik = derivatives(complete, best.estimate, observed=False)[0]
    margin, tried = 1e-6 + 1e-12 * abs(best_loglik), [best_loglik]
    improving: list[str] = []
    # A fixed marker cannot change sign, so a search that needs it to would run to infinity.
    freed = without_markers(complete)
    allowed = max(int(_RIVAL_WORK / len(best.estimate) ** 3), 1)
    for turned, rng in islice(_rivals(divided, improving, scattered), allowed):
        try:
            start = starting_values(freed or complete, rng, turned)
        except InputError:
            continue
        optimum = _approach(freed or complete, start, iterations=40)[1]
        if optimum.value <= best_loglik + margin:
            continue
        if optimum.converged and len(turned) == 1:
            improving += turned
        if all(abs(optimum.value - each) > margin for each in tried):
            tried.append(optimum.value)
            start = with_markers(complete, freed, optimum.estimate) if freed else optimum.estimate
            rival, _ = _solve(best.groups, complete, start, iterations=150)
            best = rival if rival.converged and rival.objective > best.objective + margin else best
    return best


def _rivals(
    divided: list[str], improving: list[str], scattered: int
) -> Iterator[tuple[list[str], np.random.Generator | None]]:
    """Turn each divided factor, then all that were found ``improving``, then scatter."""
    for factor in divided:
        yield [factor], None
    if len(improving) > 1:
        yield improving, None
    rng = np.random.default_rng(0)
    for _ in range(scattered):
        yield [], rng


def degrees_of_freedom(groups: Sequence[Group], parameters: int) -> int:
    """Return the number of moments less that of parameters."""
    return sum(group.moments for group in groups) - parameters


def _other_starts(groups: Sequence[Group], runaway: Floats) -> Iterator[Floats]:
    """Yield starts for a model whose estimates ran away, the most promising first.

    The maximum often lies beyond infinity: a marker has the other sign, or a variance is negative.
    """
    if freed := without_markers(groups):
        optimum = _maximise(
            freed, starting_values(freed), observed=False, tolerance=1e-3, iterations=80
        )
        yield with_markers(groups, freed, optimum.estimate)
    if isinstance(groups[0], NormalGroup):
        yield _beyond_infinity(groups, runaway)
    rng = np.random.default_rng(0)
    for _ in range(_SCATTERED_STARTS):
        yield starting_values(groups, rng)
    # A weak factor's maximum can have a negative variance, where no proper start leads.
    allowed = max(int(_RIVAL_WORK / len(runaway) ** 3), 1)
    factors = list(groups[0].variables.indicators) * _NEGATIVE_STARTS
    for factor in factors[: min(allowed, _MOST_NEGATIVE)]:
        start = starting_values(freed or groups, rng, negative=factor)
        optimum = _approach(freed or groups, start, iterations=40)[1]
        if optimum.converged:
            yield with_markers(groups, freed, optimum.estimate) if freed else optimum.estimate


def _beyond_infinity(groups: Sequence[Group], runaway: Floats) -> Floats:
    """Reverse the loadings that grew, and refit the covariances to the same implied moments."""
    size = len(runaway)
    matrix = np.zeros(size, dtype=np.int64)
    for group in groups:
        matrix[group.free] = group.free_cells.matrix
    first = starting_values(groups)
    growth = np.where((matrix == LOADING) & (first != 0), np.abs(runaway / first), 0.0)
    # Far out the valley is narrow and Newton's steps are short, so begin well inside it.
    start = np.where(growth > _GROWN, -runaway * _GROWN / growth.max(), runaway)
    gradient, information = np.zeros(size), np.zeros((size, size))
    for group in groups:
        target, implied = group.implied(runaway).moments, group.implied(start)
        gap = target.precision @ (target.cov - implied.moments.cov) @ target.precision
        slopes = Slopes(0.0, 0 * target.mean, group.sample.n / 2 * gap)
        directions = implied.directions(group.free_cells)
        gradient += np.bincount(group.free, slopes.along(directions), size)
        group.add_block(information, group.sample.information(target, directions, observed=False))
    # The moments are linear in these parameters, so one step is exact.
    linear = matrix == COVARIANCE
    start[linear] += ascent_step(gradient[linear], information[np.ix_(linear, linear)])
    return start


def _solve(
    groups: Sequence[Group], complete: Sequence[Group], start: Floats, iterations: int
) -> tuple[Solution, float]:
    """Return the solution, and the objective that was reached even if it is no maximum."""
    rough, optimum = _approach(complete, start, iterations)
    if isinstance(groups[0].sample, IncompleteSample):
        near = optimum if optimum.converged else rough
        optimum = _maximise(
            groups, near.estimate, observed=True, tolerance=1e-6, iterations=iterations
        )
    # From within 1e-6 standard errors, one more step reaches full precision.
    last_step = ascent_step(optimum.gradient, optimum.information) if optimum.converged else 0.0
    estimate = optimum.estimate + last_step
    loglik, _, information = derivatives(groups, estimate, observed=False)
    expected = Inverse.of(information)
    flat = expected.flat.shape[1]
    converged = optimum.converged and np.isfinite(loglik) and _curves_down(optimum.information)
    if converged and flat:
        # A direction that is flat here but not elsewhere is one along which estimates run off.
        elsewhere = _generic_information(complete, start)
        converged = flat <= Inverse.of(elsewhere).flat.shape[1]
    implied = [group.implied(estimate) for group in groups]
    return Solution(
        groups, estimate, implied, loglik if converged else NA, bool(converged), expected
    ), optimum.value


def _approach(groups: Sequence[Group], start: Floats, iterations: int) -> tuple[Optimum, Optimum]:
    """Return where Fisher scoring ends, which is safer from afar, and then Newton's method."""
    n = sum(group.sample.n for group in groups)
    rough = _maximise(groups, start, observed=False, tolerance=0.05 * np.sqrt(n), iterations=25)
    optimum = _maximise(
        groups, rough.estimate, observed=True, tolerance=1e-6, iterations=iterations
    )
    return rough, optimum


def _generic_information(groups: Sequence[Group], start: Floats) -> Floats:
    """Return the expected information at a point near the start that has no special structure."""
    information = derivatives(groups, start, observed=False)[2]
    error = np.diag(information).clip(min=0) ** -0.5
    jitter = np.random.default_rng(0).uniform(-1, 1, len(start)) * np.nan_to_num(error, posinf=0.1)
    return derivatives(groups, start + jitter, observed=False)[2]


def _maximise(
    groups: Sequence[Group], start: Floats, *, observed: bool, tolerance: float, iterations: int
) -> Optimum:
    return maximise(
        partial(_damped, groups, observed=observed),
        start,
        tolerance=tolerance,
        max_iterations=iterations,
    )


def _damped(groups: Sequence[Group], estimate: Floats, *, observed: bool) -> Derivatives:
    """Add a trace of curvature, so that rounding error does not steer an unidentified model."""
    loglik, gradient, information = derivatives(groups, estimate, observed=observed)
    information[np.diag_indices_from(information)] *= 1 + _FLAT
    return loglik, gradient, information


def _curves_down(information: Floats) -> bool:
    try:
        np.linalg.cholesky(information + np.diag(1e-6 * np.abs(np.diag(information)) + 1e-300))
    except np.linalg.LinAlgError:
        return False
    return True
