"""Robust errors, the scaled and shifted test, and the measures of fit of a least squares model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..core.arrays import Floats
from ..core.na import NA
from .estimate import Solution, degrees_of_freedom
from .least_squares import OrdinalGroup
from .measures import Measures, Test, finished, incremental, renamed, rmsea, standard_measures
from .moments import Moments
from .structure import THRESHOLD


@dataclass(frozen=True, eq=False)
class _Sandwich:
    """Each group's Jacobian, in standard errors of its statistics, and what follows from them."""

    jacobians: list[Floats]
    spread: list[Floats]
    """Each Jacobian, multiplied by the correlations between the statistics."""
    bread: Floats
    meat: Floats

    @property
    def covariance(self) -> Floats:
        return self.bread @ self.meat @ self.bread


def covariance_and_measures(solution: Solution) -> tuple[Floats, Measures]:
    """Return the covariance of the estimates, and the measures that ``lavaan`` gives for WLSMV."""
    groups = cast(Sequence[OrdinalGroup], solution.groups)
    samples, npar = [group.sample for group in groups], len(solution.estimate)
    n, df = sum(each.n for each in samples), degrees_of_freedom(groups, npar)
    sandwich = _sandwich(groups, solution)
    chisq = -2 * solution.objective if df >= 0 else NA
    model = Test(chisq, df)
    baseline = Test(
        sum(np.sum(each.misfit(0 * each.se)[each.is_pair] ** 2) for each in samples),
        sum(each.is_pair.sum() for each in samples),
    )
    per_group = (n - len(groups)) / len(groups)
    measures = {"npar": npar, **standard_measures(model, baseline, per_group)}
    # Unscaled, these statistics have no chi-square distribution.
    measures |= {"pvalue": NA, "baseline.pvalue": NA} | _residuals(groups, solution)

    explained = sandwich.bread @ sandwich.meat
    mean = sum(group.moments for group in groups) - np.trace(explained)
    squares = sum(np.sum(each.dependence**2) for each in samples) + np.sum(explained * explained.T)
    squares -= 2 * sum(np.sum(each @ sandwich.bread * each) for each in sandwich.spread)
    of_baseline = sum(np.sum(x.dependence[np.ix_(x.is_pair, x.is_pair)] ** 2) for x in samples)
    scaled = []
    for test, prefix, traces in (
        (model, "", (mean, squares) if solution.converged else (NA, NA)),
        (baseline, "baseline.", (baseline.df, of_baseline)),
    ):
        shifted, measures[f"{prefix}chisq.scaling.factor"] = _scaled_and_shifted(test, *traces)
        measures |= renamed(shifted.measures(), prefix + "{}.scaled")
        scaled.append(shifted)
    measures |= renamed(incremental(*scaled) | rmsea(scaled[0], per_group), "{}.scaled")
    if len(groups) == 1 and _has_own_thresholds(groups[0]):
        tests = _as_if_continuous(groups[0], solution, sandwich, df, baseline.df)
        measures |= renamed(incremental(*tests) | rmsea(tests[0], n), "{}.robust")
    return sandwich.covariance * n / (n - len(groups)), finished(measures)


def _sandwich(groups: Sequence[OrdinalGroup], solution: Solution) -> _Sandwich:
    selection = np.eye(len(solution.estimate))
    jacobians = [
        group.jacobian(implied) / group.sample.se[:, None] @ selection[group.free]
        for group, implied in zip(groups, solution.implied, strict=True)
    ]
    spread = [group.sample.dependence @ x for group, x in zip(groups, jacobians, strict=True)]
    meat = np.sum([a.T @ b for a, b in zip(jacobians, spread, strict=True)], axis=0)
    return _Sandwich(jacobians, spread, solution.expected.matrix, meat)


def _scaled_and_shifted(test: Test, mean: float, squares: float) -> tuple[Test, float]:
    """Give a statistic the mean and variance of its chi-square (Asparouhov and Muthén 2010)."""
    if test.df <= 0:
        return test, NA
    scaling = np.sqrt(squares / test.df)
    return Test((test.chisq - mean) / scaling + test.df, test.df), scaling


def _residuals(groups: Sequence[OrdinalGroup], solution: Solution) -> Measures:
    """Return the root mean square residual, raw with the thresholds and standardised without."""
    roots = []
    for group, implied in zip(groups, solution.implied, strict=True):
        sample = group.sample
        raw, sd = sample.statistics - group.fitted(implied)[0], sample.saturated.sd
        standard = raw * sample.of_cov / (sd[sample.first] * sd[sample.second])
        raw, cells = raw[sample.of_mean <= 0], len(sd) * (len(sd) + 1) / 2
        counts = cells + sample.is_threshold.sum(), cells
        roots.append(np.sqrt(np.array([raw @ raw, standard @ standard]) / counts))
    rmr, srmr = np.average(roots, axis=0, weights=[group.sample.n for group in groups])
    return {"rmr": rmr, "srmr": srmr} if solution.converged else {"rmr": NA, "srmr": NA}


def _has_own_thresholds(group: OrdinalGroup) -> bool:
    """Say whether every threshold is free, so that the model restricts the correlations alone."""
    is_threshold = group.free_cells.matrix == THRESHOLD
    alone = np.bincount(group.free)[group.free] == 1
    return bool(np.sum(is_threshold & alone) == len(group.thresholds))


def _as_if_continuous(
    group: OrdinalGroup, solution: Solution, sandwich: _Sandwich, df: float, baseline_df: float
) -> tuple[Test, Test]:
    """Return the likelihood ratio tests of the polychoric matrix, corrected as Savalei (2021) does.

    They estimate the fit that the variables would show before they were cut into categories.
    """
    sample, seen = group.sample, group.sample.saturated
    pairs, size = sample.is_pair, len(seen.mean)
    i, j, matrix = sample.first[pairs], sample.second[pairs], np.eye(size)
    matrix[i, j] = matrix[j, i] = group.fitted(solution.implied[0])[0][pairs]
    fitted = Moments(seen.mean, matrix)
    usable = solution.converged and np.isfinite(seen.log_determinant + fitted.log_determinant)
    if not usable or len(sample.ordinal) < size:
        return Test(NA, df), Test(NA, baseline_df)
    precision, se = fitted.precision, sample.se[pairs]
    discrepancy = fitted.log_determinant - seen.log_determinant + np.sum(precision * seen.cov)
    weight = precision[np.ix_(i, i)] * precision[np.ix_(j, j)]
    weight += precision[np.ix_(i, j)] * precision[np.ix_(j, i)]
    jacobian, spread = sandwich.jacobians[0][pairs], sandwich.spread[0][pairs]
    left = sample.dependence[np.ix_(pairs, pairs)]
    left += jacobian @ (sandwich.covariance @ jacobian.T - 2 * sandwich.bread @ spread.T)
    model = Test(sample.n * max(discrepancy - size, 0), df)
    return (
        model.with_trace(sample.n * se @ (weight * left) @ se) if df else Test(0, 0),
        Test(-sample.n * seen.log_determinant, baseline_df).with_trace(sample.n * se @ se),
    )
