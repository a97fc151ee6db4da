"""The declaration of ``cfa``."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .. import properties as kinds
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, with_missing
from ..scales import (
    ESTIMATE,
    EXACT,
    LIKELIHOOD,
    OPTIMISED,
    OPTIMISED_P,
    N,
    one,
    p_value,
    spread,
    up_to_one,
)

_LABEL = re.compile(r"(.+?)(=~|~~|~1)(.*?)(\.g\d+)?")
_SIGNED = ("coef", "std_all", "std_lv", "epc")

Factor = tuple[str, str]
"""A factor's name, and its group's suffix."""


def _signed_by(label: str) -> list[Factor]:
    """Return the variables whose sign a parameter takes."""
    if not (match := _LABEL.fullmatch(label)):
        return []
    lhs, _, rhs, group = match.groups(default="")
    return [(lhs, group), (rhs, group)]


def _signs(labels: pd.Index, flipped: set[Factor]) -> Any:
    return np.array([(-1) ** sum(each in flipped for each in _signed_by(x)) for x in labels])


def _align(python: Values, r: Values) -> tuple[Values, list[str]]:
    """Reverse a factor only where the model is the same model afterwards."""
    names = ("coef", "std_all", "std_lv")
    anchor = next((n for n in names if isinstance(python.get(n), pd.Series) and n in r), None)
    if anchor is None or "std_all" not in r:
        return python, []
    products = python[anchor].reindex(r[anchor].index) * r[anchor]
    agreement = (np.sign(pd.to_numeric(products)) * r["std_all"] ** 2).dropna()
    loadings: dict[Factor, list[str]] = defaultdict(list)
    for label in agreement.index[agreement.index.str.contains("=~")]:
        loadings[_signed_by(label)[0]].append(label)
    flipped: set[Factor] = set()
    # A higher-order factor's loadings change with the signs of the factors below it.
    for _ in loadings:
        below = {f: _signs(pd.Index(own), flipped - {f}) for f, own in loadings.items()}
        found = {f for f, own in loadings.items() if agreement[own] @ below[f] < 0}
        if found == flipped:
            break
        flipped = found
    if not flipped or not _same_model(r, flipped):
        return python, []
    aligned = dict(python)
    for name in _SIGNED:
        if isinstance(value := python.get(name), pd.Series):
            aligned[name] = value * _signs(value.index, flipped)
    groups = {_signed_by(label)[0][1] for label in r["coef"].index}
    if isinstance(scores := python.get("scores"), pd.DataFrame):
        everywhere = [all((name, g) in flipped for g in groups) for name in scores.columns]
        aligned["scores"] = scores * np.where(everywhere, -1, 1)
    spelled = ", ".join(sorted(name + group for name, group in flipped))
    return aligned, [f"The sign of Python's {spelled} was reversed."]


def _same_model(r: Values, flipped: set[Factor]) -> bool:
    """Say whether reversing factors keeps every fixed value and equality in R's solution."""
    coef, fixed = r["coef"], r["std_all"].drop(r["coef"].index, errors="ignore")
    if (_signs(fixed.index[fixed != 0], flipped) < 0).any():
        return False
    signs = pd.Series(_signs(coef.index, flipped))
    return bool((signs.groupby([f"{value:.11e}" for value in coef]).nunique() == 1).all())


def _of_scores(value: Any, r: Values) -> Any:
    return [spread(scores, r) for _, scores in value.items()]


def _of_epc(value: Any, r: Values) -> Any:
    """An expected change is its own standard error times the root of its index."""
    return value.abs() / np.sqrt(r["mi"].reindex(value.index))


def _of_std_lv(value: Any, r: Values) -> Any:
    return r["se"].reindex(value.index) if "se" in r else 0.0


def _of_tail(suffix: str, prefix: str = "") -> Rule:
    """A chi-square's relative error moves its deviate about sqrt(df) times as far."""

    def scale(value: Any, r: Values) -> Any:
        return p_value(value, r) * np.sqrt(1 + abs(r["fit"].get(f"{prefix}df{suffix}", 0)))

    return Rule(Kind.OPTIMISED, scale, floor=1e-15, conclusion="p")


def _fit_rules() -> dict[str, Rule]:
    rules = dict.fromkeys(("npar", "ntotal"), EXACT)
    rules |= dict.fromkeys(("logl", "unrestricted.logl", "aic", "bic", "bic2"), LIKELIHOOD)
    for prefix, suffix in product(("", "baseline."), ("", ".scaled")):
        rules[f"{prefix}chisq{suffix}"] = Rule(Kind.OPTIMISED, one) if suffix else LIKELIHOOD
        rules[f"{prefix}df{suffix}"] = EXACT
        rules[f"{prefix}pvalue{suffix}"] = _of_tail(suffix, prefix)
    return rules


def _discrepancy_as_loglik(context: Context) -> Values | None:
    """semopy reports the discrepancy F as its log-likelihood, and builds AIC and BIC from that."""
    if "fit" not in context.r:
        return None
    fit = context.r["fit"].copy()
    discrepancy, npar, n = fit["chisq"] / fit["ntotal"], fit["npar"], fit["ntotal"]
    fit["logl"] = discrepancy
    fit["aic"], fit["bic"] = 2 * npar - 2 * discrepancy, np.log(n) * npar - 2 * discrepancy
    return {"fit": fit, "loglik": discrepancy}


def _rmsea_with_n_minus_one(context: Context) -> Values | None:
    fit = context.r["fit"].copy()
    fit["rmsea"] *= np.sqrt(fit["ntotal"] / (fit["ntotal"] - 1))
    return {"fit": fit}


def _as_semopy(context: Context) -> Values | None:
    if (first := _discrepancy_as_loglik(context)) is None:
        return None
    then = Context(context.data, context.options, context.python, {**context.r, **first})
    values = {**first, **(_rmsea_with_n_minus_one(then) or {})}
    fit = values["fit"]
    fit["cfi"] = 1 - (fit["chisq"] - fit["df"]) / (fit["baseline.chisq"] - fit["baseline.df"])
    return values


def _tails_by_subtraction(context: Context) -> Values | None:
    r = context.r
    return {"p": 2 * (1 - ndtr(abs(r["coef"] / r["se"])))} if {"se", "p"} <= r.keys() else None


def _covariances_over_total_sds(context: Context) -> Values | None:
    if "std_all" not in context.r:
        return None
    std = context.r["std_all"].copy()
    for label in std.index[std.index.str.contains("~~")]:
        variances = [f"{name}~~{name}{group}" for name, group in _signed_by(label)]
        if label not in variances:
            std[label] *= np.sqrt(std.reindex(variances).prod())
    return {"std_all": std}


def _criteria_from_chisq(context: Context) -> Values | None:
    fit = context.r["fit"].copy()
    fit["aic"] = fit["chisq"] + 2 * fit["npar"]
    fit["bic"] = fit["chisq"] + np.log(fit["ntotal"]) * fit["npar"]
    return {"fit": fit}


def _differs(context: Context, name: str) -> bool:
    """Say whether a quantity is far enough from R's to be worth another of lavaan's slow fits."""
    ours, theirs = context.python.get(name), context.r.get(name)
    if ours is None or theirs is None:
        return False
    if isinstance(ours, pd.Series) and set(ours.index) != set(theirs.index):
        return True
    return not np.all(abs(ours - theirs) <= 1e-6 * abs(theirs))


def _with_other_parameters(option: str) -> Any:
    """Try an option that changes which parameters exist, unless Python is seen to have R's."""

    def options(context: Context) -> dict[str, bool] | None:
        ours, theirs = context.python.get("coef"), context.r.get("coef")
        if (
            isinstance(ours, pd.Series)
            and theirs is not None
            and set(ours.index) == set(theirs.index)
        ):
            return None
        return {option: not context.options[option]}

    return options


def _wishart(context: Context) -> dict[str, str] | None:
    """It raises each variance by one part in N - 1. Where they show otherwise it is not tried."""
    ours, theirs = context.python.get("coef"), context.r.get("coef")
    if isinstance(ours, pd.Series) and theirs is not None and not context.options["group"]:
        variances = theirs[[x for x in theirs.index if len(set(_signed_by(x))) == 1]]
        parts = (ours / variances - 1).dropna().abs() * context.r["n"]
        if len(parts) and parts.median() > 2:
            return None
    return {"likelihood": "wishart"}


def _other_missing(context: Context) -> dict[str, str] | None:
    same_rows = "n" in context.python and not _differs(context, "n")
    if same_rows or not context.data.isna().to_numpy().any():
        return None
    return {"missing": "fiml" if context.options["missing"] == "listwise" else "listwise"}


def _other_information(context: Context) -> dict[str, str] | None:
    if not any(_differs(context, name) for name in ("se", "p", "se_std_all")):
        return None
    observed = context.options["missing"] != "listwise" or context.options["estimator"] == "MLR"
    return {"information": "expected" if observed else "observed"}


_FROM_LOGLIK = "compute AIC and BIC from the normal log-likelihood, with its constants."

_CONVENTIONS = (
    Convention(
        "parameterisation",
        "with the discrepancy F = chisq / N in place of the log-likelihood in AIC and BIC",
        _FROM_LOGLIK,
        transform=_discrepancy_as_loglik,
    ),
    Convention(
        "divisor",
        "with N - 1 in the RMSEA; lavaan has N",
        "divide by N in the RMSEA.",
        transform=_rmsea_with_n_minus_one,
    ),
    Convention(
        "parameterisation",
        "with semopy's definitions: the discrepancy F = chisq / N in place of the log-likelihood "
        "in AIC and BIC, N - 1 in the RMSEA, and a CFI that may exceed 1",
        f"{_FROM_LOGLIK[:-1]}, and divide by N in the RMSEA.",
        transform=_as_semopy,
        name="semopy",
    ),
    Convention(
        "parameterisation",
        "with p computed as 1 - cdf, which has no digits below 1e-16",
        "use the survival function, as in 2 * norm.sf(abs(z)).",
        transform=_tails_by_subtraction,
        name="subtracted_tails",
        rounding=True,
    ),
    Convention(
        "parameterisation",
        "with residual covariances standardised by the total SDs; lavaan takes the residual SDs",
        "divide each residual covariance by the root of the product of its residual variances.",
        transform=_covariances_over_total_sds,
        name="total_sds",
    ),
    Convention(
        "parameterisation",
        "with the chi-square in place of -2 log-likelihood in AIC and BIC, as Amos has it",
        _FROM_LOGLIK,
        transform=_criteria_from_chisq,
    ),
    Convention(
        "divisor",
        'with likelihood = "wishart", which divides by N - 1; its default divides by N',
        "compute the sample covariance with ddof=0, and multiply the discrepancy by N.",
        options=_wishart,
    ),
    Convention(
        "information",
        "with the other information matrix: its default is the expected, but the observed with "
        "FIML or MLR",
        "take standard errors from the same information matrix as lavaan.",
        options=_other_information,
    ),
    Convention(
        "parameterisation",
        "with std_lv reversed, which scales each factor by its variance or by its first loading",
        "scale the factors in the same way on both sides.",
        options=_with_other_parameters("std_lv"),
    ),
    Convention(
        "default-option",
        "with orthogonal reversed; by default lavaan lets factors correlate",
        "free the covariances between factors, or fix them on both sides.",
        options=_with_other_parameters("orthogonal"),
    ),
    Convention(
        "default-option",
        "with meanstructure = TRUE, which counts the intercepts as parameters",
        "leave the means out of the model, or pass meanstructure=True.",
        options=_with_other_parameters("meanstructure"),
    ),
    Convention(
        "rows-used",
        "with the other treatment of missing values: listwise deletion, or FIML",
        "treat incomplete rows alike on both sides; lavaan drops them by default.",
        options=_other_missing,
    ),
)

_STANDARDISED = Rule(Kind.OPTIMISED, one, conclusion="sign")

_INVARIANCE: tuple[list[str], ...] = (
    [],
    ["loadings"],
    ["loadings", "intercepts"],
    ["loadings", "intercepts", "residuals"],
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw correlated factors, perhaps with a cross-loading, a residual covariance or groups."""
    rng, n = draw.generator(), draw.integer(200, 500)
    sizes = [draw.integer(3, 4) for _ in range(draw.integer(1, 3))]
    factors, size = len(sizes), sum(sizes)
    loadings = np.repeat(np.eye(factors), sizes, axis=0) * rng.uniform(0.55, 0.85, (size, 1))
    if draw.flag():
        loadings[1] *= -1
    if factors > 1 and draw.flag():
        loadings[-1, 0] = 0.3
    if "near_separation" in awkward:
        loadings[0, 0] = 0.995
    latent = rng.normal(size=(n, factors)) * 0.8 + rng.normal(size=(n, 1)) * 0.6
    unique = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0.01))
    values = latent @ loadings.T + rng.standard_t(12, (n, size)) * unique
    names = np.array([f"x{i + 1}" for i in range(size)])
    lines = [
        f"f{j + 1} =~ {' + '.join(sorted(names[loadings[:, j] != 0], key=lambda x: int(x[1:])))}"
        for j in range(factors)
    ]
    if factors > 1 and draw.flag():
        values[:, [1, -2]] += 0.3 * rng.normal(size=(n, 1))
        lines.append(f"{names[1]} ~~ {names[-2]}")
    values = values * rng.uniform(0.7, 2, size) + rng.uniform(0, 5, size)
    data = pd.DataFrame(values.round(0 if "ties" in awkward else 3), columns=names)
    options: dict[str, Any] = {"model": "\n".join(lines), "std_lv": draw.flag()}
    options["estimator"] = draw.choice(["ML", "ML", "MLM", "MLR"])
    if "extreme_scales" in awkward:
        shift, factor = draw.choice([(2000, 1), (0, 300), (0, 0.003), (1e4, 100)])
        data["x2"] = shift + factor * data["x2"]
    if "collinearity" in awkward:
        data["x3"] = data["x1"] + data["x2"] + draw.choice([0, 0.3]) * rng.normal(size=n)
    if "missing" in awkward:
        data = with_missing(data, rng)
        if options["estimator"] != "MLM" and draw.flag():
            options["missing"] = "fiml"
    if draw.integer(0, 2) == 2 or "rare_levels" in awkward:
        smaller = 25 if "rare_levels" in awkward else n // 2
        data["site"] = np.where(rng.permutation(n) < smaller, "urban", "rural")
        options |= {"group": "site", "group_equal": draw.choice(_INVARIANCE)}
    return Problem(data, options)


METHOD = Method(
    name="cfa",
    family="sem",
    summary="Confirmatory factor analysis, in one or more groups",
    r_reference="lavaan::cfa",
    quantities=(
        N,
        Quantity("coef", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("p", OPTIMISED_P),
        Quantity("std_all", _STANDARDISED, separable=True),
        Quantity("se_std_all", Rule(Kind.OPTIMISED, up_to_one), separable=True),
        Quantity("std_lv", Rule(Kind.OPTIMISED, _of_std_lv), separable=True),
        Quantity("loglik", LIKELIHOOD),
        Quantity("fit", Rule(Kind.OPTIMISED, one), _fit_rules(), separable=True),
        Quantity("scores", Rule(Kind.OPTIMISED, _of_scores), row_level=True),
        Quantity("mi", Rule(Kind.OPTIMISED, one), separable=True),
        Quantity("epc", Rule(Kind.OPTIMISED, _of_epc), separable=True),
    ),
    align=_align,
    conventions=_CONVENTIONS,
    restarts=True,
    choices={
        "missing": ("listwise", "fiml"),
        "meanstructure": (False,),
        "std_lv": (),
        "orthogonal": (),
    },
    stands_in=True,
    reruns=60,
    properties=(kinds.row_order(groups="group"), kinds.common_rescaling("std_all", "p")),
    strategy=_problem,
)
