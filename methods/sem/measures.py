"""Measures of fit, under the names that ``lavaan::fitMeasures`` gives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.special import chdtrc, chndtr, chndtrinc

from ..core.na import NA
from .estimate import Solution, degrees_of_freedom
from .moments import Moments
from .robust import Traces, complete_data_traces
from .samples import CompleteSample, Sample

_CLOSE, _NOT_CLOSE = 0.05, 0.08
Measures = dict[str, float]


@dataclass(frozen=True)
class Test:
    """A chi-square statistic, and its scaling factor."""

    chisq: float
    df: float
    scaling: float = 1.0

    @property
    def excess(self) -> float:
        """How far the statistic exceeds its mean under the model."""
        return self.chisq - self.scaling * self.df

    @property
    def scaled(self) -> "Test":
        """The test of the statistic divided by its scaling factor."""
        return Test(self.chisq / self.scaling if self.df else self.chisq, self.df)

    def with_trace(self, trace: float) -> "Test":
        """Return the test with the scaling factor that gives its statistic this mean."""
        return Test(self.chisq, self.df, trace / self.df if self.df > 0 and trace > 0 else NA)

    def measures(self) -> Measures:
        """Return the statistic, its degrees of freedom and its p-value."""
        p = chdtrc(self.df, self.chisq) if self.df > 0 else NA
        return {"chisq": self.chisq, "df": self.df, "pvalue": p}


def fit_measures(
    solution: Solution, traces: Traces | None, *, fiml: bool, usable: bool
) -> Measures:
    """Return the measures of fit. Unless the saturated model is ``usable``, most are NA."""
    groups, size = solution.groups, len(solution.groups[0].variables.observed)
    samples = [group.sample for group in groups]
    fitted = [implied.moments for implied in solution.implied]
    exogenous, given = groups[0].variables.exogenous_at, groups[0].variables.given_at
    independent = [sample.independent(exogenous) for sample in samples]
    n, npar, loglik = sum(each.n for each in samples), len(solution.estimate), solution.objective
    df = degrees_of_freedom(groups, npar)
    baseline_df = len(groups) * (comb(size, 2) - comb(len(exogenous), 2))
    unrestricted = _loglik(samples, [each.saturated for each in samples]) if usable else NA
    model = Test(_statistic(unrestricted, loglik) if df >= 0 else NA, df)
    baseline = Test(_statistic(unrestricted, _loglik(samples, independent)), baseline_df)
    per_group = n / len(groups)
    # The likelihood that is reported is conditional on the given variables.
    marginal = sum(_marginal_loglik(sample, given) for sample in samples)
    loglik, unrestricted = loglik - marginal, unrestricted - marginal
    measures = {
        "npar": npar,
        **standard_measures(model, baseline, per_group),
        "logl": loglik,
        "unrestricted.logl": unrestricted,
        "aic": 2 * npar - 2 * loglik,
        "bic": np.log(n) * npar - 2 * loglik,
        "bic2": np.log((n + 2) / 24) * npar - 2 * loglik,
        "ntotal": n,
        **_residuals(samples, fitted, groups[0].has_means),
    }
    if not solution.converged or (fiml and not usable):
        measures |= {"rmr": NA, "srmr": NA}
    robust = None
    if traces:
        robust = model.with_trace(traces.model), baseline.with_trace(traces.baseline)
        for test, prefix in zip(robust, ("", "baseline."), strict=True):
            measures |= renamed(test.scaled.measures(), prefix + "{}.scaled")
            measures[prefix + "chisq.scaling.factor"] = test.scaling
        scaled = incremental(robust[0].scaled, robust[1].scaled)
        scaled |= rmsea(Test(model.chisq, robust[0].scaling * df), per_group)
        measures |= renamed(scaled, "{}.scaled")
    if fiml:
        robust = (Test(NA, df), Test(NA, baseline_df))
        if usable and solution.converged:
            complete, traces = (
                [CompleteSample.like(s) for s in samples],
                complete_data_traces(solution, robust=traces is not None),
            )
            saturated = _loglik(complete, [each.saturated for each in complete])
            statistics = [
                _statistic(saturated, _loglik(complete, at)) for at in (fitted, independent)
            ]
            robust = (
                Test(statistics[0], df).with_trace(traces.model) if df else Test(0, 0),
                Test(statistics[1], baseline_df).with_trace(traces.baseline),
            )
    if robust:
        measures |= renamed(incremental(*robust) | rmsea(robust[0], per_group), "{}.robust")
    return finished(measures)


def standard_measures(model: Test, baseline: Test, per_group: float) -> Measures:
    """Return the two tests, and the indices that follow from them."""
    tests = model.measures() | renamed(baseline.measures(), "baseline.{}")
    return tests | incremental(model, baseline) | _normed(model, baseline) | rmsea(model, per_group)


def finished(measures: Measures) -> Measures:
    """Return plain numbers, with NA for those that do not exist."""
    return {name: NA if np.isnan(value) else float(value) for name, value in measures.items()}


def _loglik(samples: Sequence[Sample], moments: Sequence[Moments]) -> float:
    return sum(sample.slopes(at).loglik for sample, at in zip(samples, moments, strict=True))


def _marginal_loglik(sample: Sample, given: Sequence[int]) -> float:
    log_determinant = np.linalg.slogdet(sample.saturated.cov[np.ix_(given, given)])[1]
    return float(-sample.n / 2 * (len(given) * (np.log(2 * np.pi) + 1) + log_determinant))


def _statistic(unrestricted: float, loglik: float) -> float:
    return float(np.maximum(2 * (unrestricted - loglik), 0))


def renamed(measures: Measures, pattern: str) -> Measures:
    """Put each name in the pattern's braces."""
    return {pattern.format(name): value for name, value in measures.items()}


def incremental(model: Test, baseline: Test) -> Measures:
    """Return Bentler's comparative fit index, and Tucker and Lewis's."""
    if np.isnan(model.excess + baseline.excess):
        return {"cfi": NA, "tli": NA}
    worst = max(model.excess, baseline.excess, 0)
    per_df = baseline.excess * model.df
    return {
        "cfi": 1 - max(model.excess, 0) / worst if worst > 1e-8 else 1.0,
        "tli": 1 - model.excess * baseline.df / per_df if per_df else 1.0,
    }


def _normed(model: Test, baseline: Test) -> Measures:
    gain = np.float64(baseline.chisq - model.chisq)
    nfi = gain / baseline.chisq if model.df <= baseline.df else NA
    return {"nfi": nfi, "ifi": gain / (baseline.chisq - model.df)}


def rmsea(test: Test, n: float) -> Measures:
    """Return the RMSEA, its 90% interval, and the tests of close and of not-close fit."""
    names = "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "rmsea.pvalue", "rmsea.notclose.pvalue"
    if test.df == 0 and not np.isnan(test.chisq):
        return dict(zip(names, (0.0, 0.0, 0.0, NA, NA), strict=True))
    if np.isnan(test.excess):
        return dict.fromkeys(names, NA)
    chisq, df, unit = test.scaled.chisq, test.df, n * test.df / test.scaling
    ends = [chndtrinc(chisq, df, p) if chndtr(chisq, df, 0) > p else 0.0 for p in (0.95, 0.05)]
    estimates = np.sqrt(np.array([max(chisq - df, 0), *ends]) / unit)
    close, not_close = (chndtr(chisq, df, unit * limit**2) for limit in (_CLOSE, _NOT_CLOSE))
    return dict(zip(names, (*estimates, 1 - close, not_close), strict=True))


def _residuals(samples: Sequence[Sample], fitted: Sequence[Moments], means: bool) -> Measures:
    """Return the root mean square residual, raw and standardised as Bentler (1995) does."""
    roots = []
    for sample, at in zip(samples, fitted, strict=True):
        seen = sample.saturated
        i, j = np.triu_indices(len(seen.mean))
        raw, scale = (seen.cov - at.cov)[i, j], seen.sd[i] * seen.sd[j]
        if means:
            raw, scale = np.r_[raw, seen.mean - at.mean], np.r_[scale, seen.sd]
        roots.append(np.sqrt([np.mean(raw**2), np.mean((raw / scale) ** 2)]))
    rmr, srmr = np.average(roots, axis=0, weights=[sample.n for sample in samples])
    return {"rmr": rmr, "srmr": srmr}
