"""Random mistakes that no convention describes, so that any cause named for one is false."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression

from rparity.harness import check
from rparity.harness.catalogue import find_method
from rparity.harness.report.report import Report

from .data import MODEL, cohort, measures

_ROWS = 80


def _noise(x, rng):
    return x + rng.normal(size=len(x)) * x.std() * 10 ** rng.uniform(-2, 0)


def _typing_error(x, rng):
    return x.mask(x.index == rng.choice(x.dropna().index), x * 10)


def _partly_shuffled(x, rng):
    return pd.concat([x[:8].sample(frac=1, random_state=rng), x[8:]]).set_axis(x.index)


def _in_column(change):
    return lambda data, name, rng: data.assign(**{name: change(data[name], rng)})


_OF_GAPS = {
    "forward fill": _in_column(lambda x, rng: x.ffill()),
    "backward fill": _in_column(lambda x, rng: x.bfill()),
    "interpolation": _in_column(lambda x, rng: x.interpolate()),
    "hot deck": _in_column(lambda x, rng: x.mask(x.isna(), rng.choice(x.dropna(), len(x)))),
}
MISTAKES = {
    **_OF_GAPS,
    "noise": _in_column(_noise),
    "a typing error": _in_column(_typing_error),
    "a partial shuffle": _in_column(_partly_shuffled),
    "winsorising": _in_column(lambda x, rng: x.clip(*x.quantile([0.05, 0.95]))),
    "a lag": _in_column(lambda x, rng: x.shift(fill_value=x.iloc[-1])),
    "smoothing": _in_column(lambda x, rng: x.ewm(alpha=rng.uniform(0.7, 0.98)).mean()),
    "a drift": _in_column(lambda x, rng: x + np.linspace(0, rng.uniform(0.05, 1), len(x))),
    "another unit": _in_column(lambda x, rng: x * rng.uniform(1.1, 1.9)),
    "several rows lost": lambda data, name, rng: data.drop(rng.choice(len(data), 6, replace=False)),
    "a resample": lambda data, name, rng: data.sample(frac=1, replace=True, random_state=rng),
}


@dataclass(frozen=True)
class Analysis:
    """An analysis, a column that it depends on, and the quantities that code might return."""

    method: str | None
    column: str
    quantities: str
    options: dict[str, Any]
    simulate: Callable[[int, int], pd.DataFrame] = cohort
    python: Callable[[pd.DataFrame], Any] | None = None
    """By default rparity's own method. With no ``quantities``, its result is checked whole."""


def _summaries(data):
    x, z = data.dropna(subset="x")[["x", "z"]].to_numpy().T
    return {"mean": x.mean(), "sd": x.std(ddof=1), "median": np.median(x), "high": np.mean(x > z)}


def _least_squares(data):
    fit = smf.ols("before ~ x + z", data).fit()
    return {"coef": fit.params, "se": fit.bse, "r2": fit.rsquared}


def _scikit_learn(data):
    data = data.dropna(subset="x")
    return LogisticRegression(C=np.inf, tol=1e-10).fit(data[["x", "z"]], data.ill)


_OWN_R = {
    _summaries: "with(data[!is.na(data$x), ], "
    "list(mean = mean(x), sd = sd(x), median = median(x), high = mean(x > z)))",
    _least_squares: "with(summary(lm(before ~ x + z, data)), "
    "list(coef = coefficients[, 1], se = coefficients[, 2], r2 = r.squared))",
}
_FIT, _TEST = "coef se p loglik aic n", "statistic p n"
_ILL = {"formula": "ill ~ x + z"}
ANALYSES = (
    Analysis("poisson", "x", _FIT, {"formula": "count ~ x + g"}),
    Analysis("ttest", "before", f"{_TEST} se estimate", {"formula": "before ~ arm"}),
    Analysis(None, "x", "mean sd median high", {}, python=_summaries),
    Analysis("wilcox", "before", _TEST, {"formula": "before ~ arm"}),
    Analysis("roc", "x", "auc auc_se n", {"formula": "ill ~ x"}),
    Analysis("logistic", "x", _FIT, {"formula": "ill ~ x"}),
    Analysis("logistic", "x", "", _ILL, python=lambda d: smf.logit(**_ILL, data=d).fit(disp=0)),
    Analysis("logistic", "x", "", _ILL, python=_scikit_learn),
    Analysis(None, "x", "coef se r2", {}, python=_least_squares),
    Analysis("coxph", "x", f"{_FIT} concordance", {"formula": "Surv(month, status) ~ x + z"}),
    Analysis("wilcox", "after", _TEST, {"x": "before", "y": "after", "paired": True}),
    Analysis("shapiro", "before", _TEST, {"x": "before"}),
    Analysis("negbin", "x", f"{_FIT} theta", {"formula": "spread ~ x"}),
    Analysis("hurdle", "x", _FIT, {"formula": "inflated ~ x"}),
    Analysis("zeroinfl", "x", _FIT, {"formula": "inflated ~ x"}),
    Analysis("multinom", "x", _FIT, {"formula": "kind ~ x"}),
    Analysis("vif", "x", "vif n", _ILL),
    Analysis("roc_test", "x", f"{_TEST} auc", {"formula": "ill ~ x + z"}),
    Analysis("pca", "v1", "values loadings communality n", {"nfactors": 2}, measures),
    Analysis("efa", "v1", "loadings uniquenesses n", {"nfactors": 1}, measures),
    Analysis("cfa", "v1", "coef se loglik n", {"model": MODEL}, measures),
    Analysis("ward", "v1", "height n", {"k": 3}, measures),
)


def plant(seed: int) -> Report:
    """Check some of the quantities of one analysis, computed after one mistake."""
    rng, analysis = np.random.default_rng(seed), ANALYSES[seed % len(ANALYSES)]
    mistake = rng.choice(list(MISTAKES))
    data, column = analysis.simulate(seed, _ROWS), analysis.column
    # Columns that the analysis does not use would only lengthen the search.
    if analysis.simulate is cohort:
        words = repr(analysis.options) if analysis.method else "x z before"
        data = data[[name for name in data if name in re.findall(r"\w+", words)]]
    if mistake in _OF_GAPS:
        data.loc[rng.choice(range(1, _ROWS - 1), 6, replace=False), column] = np.nan
    wrong = MISTAKES[mistake](data, column, rng).reset_index(drop=True)
    if analysis.python:
        result = analysis.python(wrong)
    else:
        native = find_method(analysis.method).native_function()
        result = native(data=wrong, **analysis.options)
    names = analysis.quantities.split()
    # The fewer the numbers, the likelier a coincidence.
    names = [name for name in names if rng.random() < 0.4 and name != "n"] or names[:1]
    names += ["n"] * ("n" in analysis.quantities.split() and rng.random() < 0.5)
    read = dict.get if isinstance(result, dict) else getattr
    python = {name: read(result, name) for name in names} if names else result
    own = _OWN_R.get(analysis.python)
    r = own and f"function(data) {own}[c({str(names)[1:-1]})]"
    name = f"seed {seed}, {mistake} in {column}"
    return check(analysis.method, data, python=python, r=r, name=name, **analysis.options)
