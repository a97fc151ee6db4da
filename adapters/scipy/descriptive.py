"""Descriptive statistics in scipy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..adapter import Entry, Given, Question, Reading, Unsupported
from ..arrays import numbers, table
from ..script import Script, call, literal

_QUANTILE_METHODS = (
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
)
"""In the order of R's types."""
_NORMAL_MAD = float(ndtri(0.75))


def _write(
    script: Script,
    columns: Sequence[str] | None = None,
    by: str | None = None,
    statistics: Sequence[str] | None = None,
    trim: float = 0.1,
    quantile_type: int = 7,
    skew_type: int = 1,
    mad_constant: float | None = None,
) -> None:
    # It has no type 3, so R's default is met by its own.
    bias = script.choose("skew_type", skew_type, {1: None, 2: False, 3: None})
    method = None if quantile_type == 7 else _QUANTILE_METHODS[quantile_type - 1]
    q1, q3 = (call("np.quantile", "x", q=q, method=method) for q in (0.25, 0.75))
    code = {
        "n": "len(x)",
        "mean": "np.mean(x)",
        "sd": "np.sqrt(stats.describe(x).variance)",
        "var": "stats.describe(x).variance",
        "se": "stats.sem(x)",
        "cv": "stats.variation(x)",
        "min": "np.min(x)",
        "q1": q1,
        "median": "np.median(x)",
        "q3": q3,
        "max": "np.max(x)",
        "iqr": f"{q3} - {q1}" if method else "stats.iqr(x)",
        "mad": call("stats.median_abs_deviation", "x", scale=mad_constant and 1 / mad_constant),
        "trimmed_mean": call("stats.trim_mean", "x", literal(trim)),
        "skewness": call("stats.skew", "x", bias=bias),
        "kurtosis": call("stats.kurtosis", "x", bias=bias),
    }
    names = [name for name in script.data if name != by] if columns is None else columns
    grouped = "X" if by is None else f"X.groupby(data[{literal(by)}], observed=True)"
    script.add(
        "import numpy as np",
        "from scipy import stats",
        f"X = data[{literal(names)}].astype(float)",
        "def each(statistic):",
        f"    return {grouped}.agg(lambda x: statistic(x.dropna()) if x.count() else np.nan)",
        "result = {",
        *(f"    {literal(name)}: each(lambda x: {code[name]})," for name in statistics or code),
        "}",
    )
    if "n" in (statistics or code):
        script.add("result['n'] = result['n'].fillna(0)")


def _question(sample: Any, axis: int | None, values: Mapping[str, Any], **fields: Any) -> Question:
    """A NaN that spreads is meant by nobody, so R leaves missing values out under any policy."""
    data = table(numbers(sample).ravel() if axis is None and np.ndim(sample) > 1 else sample)
    if axis is not None and not isinstance(axis, int | np.integer):
        raise Unsupported("R is asked for one axis at a time.")
    of_rows = np.ndim(sample) == 2 and axis in (1, -1)
    size = data.shape[0 if of_rows else 1]
    found: dict[str, Any] = {
        name: np.broadcast_to(numbers(value).ravel(), size).copy() for name, value in values.items()
    }
    options = {"statistics": list(values), "margin": 1 if of_rows else None}
    reading = Reading({"by_row": pd.DataFrame(found)} if of_rows else found)
    return Question(
        "describe", data, options | fields.pop("options", {}), reading=reading, **fields
    )


def _divisor(ddof: int) -> list[str]:
    if ddof not in (0, 1):
        raise Unsupported(f"R's variance divides by N - 1, and it has ddof={ddof!r}.")
    return [] if ddof else ["divisor_n"]


def _skew_type(bias: bool) -> dict[str, int]:
    return {"skew_type": 1 if bias else 2}


def _scale(scale: Any, normal: float) -> float:
    if np.ndim(scale):
        raise Unsupported("R is asked for one scale, and it has several.")
    return normal if isinstance(scale, str) else float(scale)


def _summary(result: Any) -> dict[str, Any]:
    n, (lowest, highest), mean, variance, skewness, kurtosis = result
    moments = {"mean": mean, "var": variance, "skewness": skewness, "kurtosis": kurtosis}
    return {"n": n, "min": lowest, "max": highest, **moments}


def _read(result: Any, given: Given) -> Reading:
    given.require(result, "DescribeResult")
    size = np.size(result.mean)
    return Reading({k: np.resize(numbers(v), size) for k, v in _summary(result).items()})


def _describe(
    result: Any, a: Any, axis: Any = 0, ddof: int = 1, bias: bool = True, nan_policy: str = ""
) -> Question:
    return _question(
        a, axis, _summary(result), defaults=_skew_type(bias), definitions=_divisor(ddof)
    )


def _sem(
    result: Any, a: Any, axis: Any = 0, ddof: int = 1, nan_policy: str = "", keepdims: bool = False
) -> Question:
    return _question(a, axis, {"se": result}, definitions=_divisor(ddof))


def _variation(
    result: Any, a: Any, axis: Any = 0, nan_policy: str = "", ddof: int = 0, keepdims: bool = False
) -> Question:
    return _question(a, axis, {"cv": result}, definitions=_divisor(ddof))


def _skew(
    result: Any,
    a: Any,
    axis: Any = 0,
    bias: bool = True,
    nan_policy: str = "",
    keepdims: bool = False,
) -> Question:
    return _question(a, axis, {"skewness": result}, defaults=_skew_type(bias))


def _kurtosis(
    result: Any,
    a: Any,
    axis: Any = 0,
    fisher: bool = True,
    bias: bool = True,
    nan_policy: str = "",
    keepdims: bool = False,
) -> Question:
    question = _question(a, axis, {"kurtosis": result}, defaults=_skew_type(bias))
    return question if fisher else replace(question, definitions=["pearson_kurtosis"])


def _trim_mean(
    result: Any,
    a: Any,
    proportiontocut: float,
    axis: Any = 0,
    nan_policy: str = "",
    keepdims: bool = False,
) -> Question:
    return _question(a, axis, {"trimmed_mean": result}, options={"trim": float(proportiontocut)})


def _iqr(
    result: Any,
    x: Any,
    axis: Any = None,
    rng: Sequence[float] = (25, 75),
    scale: Any = 1.0,
    nan_policy: str = "",
    interpolation: str = "linear",
    keepdims: bool = False,
) -> Question:
    if sorted(rng) != [25, 75]:
        raise Unsupported(f"R's IQR is between the quartiles, and it has rng={rng!r}.")
    if interpolation not in _QUANTILE_METHODS:
        raise Unsupported(f"none of R's quantile types is interpolation={interpolation!r}.")
    kind, divisor = _QUANTILE_METHODS.index(interpolation) + 1, _scale(scale, 2 * _NORMAL_MAD)
    return _question(
        x,
        axis,
        {"iqr": result * divisor},
        options={"quantile_type": None if kind == 7 else kind},
        notes=[f"Python's IQR was multiplied by its scale, {divisor:.7g}."] * (divisor != 1),
    )


def _mad(
    result: Any,
    x: Any,
    axis: Any = 0,
    center: Any = None,
    scale: Any = 1.0,
    nan_policy: str = "",
    keepdims: bool = False,
) -> Question:
    if center not in (None, np.median, np.nanmedian):
        raise Unsupported("R is asked for deviations from the median, and it has another center.")
    constant = 1 / _scale(scale, _NORMAL_MAD)
    return _question(x, axis, {"mad": result}, defaults={"mad_constant": constant})


ENTRIES = (
    Entry(
        "describe",
        write=_write,
        read=_read,
        classes=("DescribeResult",),
        calls={
            "scipy.stats:describe": _describe,
            "scipy.stats:sem": _sem,
            "scipy.stats:variation": _variation,
            "scipy.stats:skew": _skew,
            "scipy.stats:kurtosis": _kurtosis,
            "scipy.stats:trim_mean": _trim_mean,
            "scipy.stats:iqr": _iqr,
            "scipy.stats:median_abs_deviation": _mad,
        },
    ),
)
