"""scipy's Kolmogorov-Smirnov tests."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...htest_data import answered, dashed, has_ties, number, of_columns, of_groups, sample, side
from ...samples import write_samples
from ...script import Script, call, literal
from .results import STATS, read_test, statistic_and_p

_Conversion = Callable[..., Sequence[float]]
# By R's name: scipy's, then R's parameters as scipy's shapes, loc and scale, and the reverse.
_DISTRIBUTIONS: dict[str, tuple[str, _Conversion, _Conversion]] = {
    "norm": ("norm", lambda mean=0, sd=1: (mean, sd), lambda loc, scale: (loc, scale)),
    "lnorm": (
        "lognorm",
        lambda mean=0, sd=1: (sd, 0, math.exp(mean)),
        lambda s, loc, scale: (math.log(scale), s),
    ),
    "exp": ("expon", lambda rate=1: (0, 1 / rate), lambda loc, scale: (1 / scale,)),
    "gamma": (
        "gamma",
        lambda shape, rate=1: (shape, 0, 1 / rate),
        lambda a, loc, scale: (a, 1 / scale),
    ),
    "unif": (
        "uniform",
        lambda low=0, high=1: (low, high - low),
        lambda loc, scale: (loc, loc + scale),
    ),
    "t": ("t", lambda df: (df, 0, 1), lambda df, loc, scale: (df,)),
    "chisq": ("chi2", lambda df: (df, 0, 1), lambda df, loc, scale: (df,)),
}
_MOST_FOR_EXACT = 10_000


def _write(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    distribution: str = "norm",
    parameters: Sequence[float] = (),
    alternative: str | None = None,
    exact: bool | None = None,
    lilliefors: bool = False,
) -> None:
    if lilliefors:
        script.refuse("lilliefors = True", 'Use python = "statsmodels".')
    how = {
        "alternative": dashed(alternative),
        "method": {None: None, True: "exact", False: "asymp"}[exact],
    }
    if write_samples(script, formula, x, y, paired=False):
        test = call("ks_2samp", "x", "y", **how)
    else:
        name, as_scipys, _ = _DISTRIBUTIONS[distribution]
        try:
            arguments = as_scipys(*parameters)
        except (TypeError, ZeroDivisionError):
            script.refuse(
                f"parameters = {list(parameters)}", f"Give those of R's p{distribution}, in order."
            )
        test = call("kstest", "x", literal(name), args=arguments, **how)
    script.add(STATS, f"result = stats.{test}")


def _read(result: Any, given: Given) -> Reading:
    return Reading(read_test(result, given, "KstestResult"))


def _distribution(cdf: Any, args: Sequence[Any]) -> dict[str, Any]:
    """Return R's name and parameters for a name, or for a distribution's cdf, frozen or not."""
    from scipy import stats

    if not isinstance(cdf, str) and getattr(cdf, "__name__", "") != "cdf":
        raise Unsupported("R cannot be given a Python function as the distribution.")
    owner = getattr(stats, cdf) if isinstance(cdf, str) else getattr(cdf, "__self__", None)
    family: Any = getattr(owner, "dist", owner)
    for ours, (name, as_scipys, as_rs) in _DISTRIBUTIONS.items():
        if type(family) is type(getattr(stats, name)):
            names = [*filter(None, [family.shapes]), "loc", "scale"]
            given = dict(zip(names, getattr(owner, "args", args), strict=False))
            given = {"loc": 0, "scale": 1, **given, **getattr(owner, "kwds", {})}
            values = [number(given[each]) for each in names]
            if not np.allclose(as_scipys(*(parameters := as_rs(*values))), values, 1e-9, 0):
                raise Unsupported(f"R's p{ours} has no such loc or scale.")
            return {"distribution": ours, "parameters": list(parameters)}
    raise Unsupported("rparity does not know R's name for this distribution.")


def _one_sample(
    result: Any,
    x: Any,
    cdf: Any,
    args: Sequence[Any] = (),
    alternative: str | None = None,
    method: str = "auto",
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    values, tail = sample(x, axis), side(alternative)
    if method == "approx" and not tail:
        raise Unsupported("R has no method='approx'.")
    exact, n = method != "asymp" or bool(tail), values.count()  # One side is always exact.
    if exact and not tail and 200 < n * number(result.statistic) < math.sqrt(4.6 * n):
        raise Unsupported("R's exact test would take minutes. Pass method='asymp'.")
    stated = None if method == "auto" else exact
    question = of_columns(
        "ks", [values], **_distribution(cdf, args), alternative=tail, exact=stated
    )
    defaults = {"exact": True} if n >= 100 or has_ties(values) else {}
    return answered(question, statistic_and_p(result), defaults=defaults)


def _two_samples(
    result: Any,
    data1: Any,
    data2: Any,
    alternative: str | None = None,
    method: str = "auto",
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    samples = [sample(data1, axis), sample(data2, axis)]
    sizes = [each.count() for each in samples]
    if method == "asymp" or max(sizes) > _MOST_FOR_EXACT:
        raise Unsupported("its approximation for two large samples is one that R does not have.")
    return answered(
        of_groups("ks", samples, alternative=side(alternative)),
        statistic_and_p(result),
        defaults={"exact": True} if math.prod(sizes) >= 10_000 else {},
        definitions=["exact_despite_ties"] * has_ties(np.concatenate(samples)),
    )


def _kstest(
    result: Any,
    rvs: Any,
    cdf: Any,
    args: Sequence[Any] = (),
    alternative: str | None = None,
    method: str = "auto",
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    if isinstance(rvs, str) or callable(rvs):
        raise Unsupported("it draws its own sample, and does not keep it.")
    if isinstance(cdf, str) or callable(cdf):
        return _one_sample(result, rvs, cdf, args, alternative, method, axis)
    return _two_samples(result, rvs, cdf, alternative, method, axis)


ENTRIES = (
    Entry(
        "ks",
        _write,
        _read,
        ("KstestResult",),
        calls={
            "scipy.stats:kstest": _kstest,
            "scipy.stats:ks_1samp": _one_sample,
            "scipy.stats:ks_2samp": _two_samples,
        },
    ),
)
