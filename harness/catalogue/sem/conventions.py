"""Known ways in which other programs differ from lavaan."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from ....methods.core.errors import InputError
from ....methods.sem.syntax import parse_model
from ....methods.sem.table import Variables, model_variables
from ..declaration import Context, Convention, Values
from .signs import signed_by


def _discrepancy_as_loglik(context: Context) -> Values | None:
    """semopy reports the discrepancy F as its log-likelihood, and builds AIC and BIC from that."""
    if "loglik" not in context.r or "fit" not in context.r:
        return None
    fit = context.r["fit"].copy()
    discrepancy, npar, n = fit["chisq"] / fit["ntotal"], fit["npar"], fit["ntotal"]
    fit["logl"] = discrepancy
    fit["aic"], fit["bic"] = 2 * npar - 2 * discrepancy, np.log(n) * npar - 2 * discrepancy
    return {"fit": fit, "loglik": discrepancy}


def _rmsea_with_n_minus_one(context: Context) -> Values | None:
    fit = context.r["fit"].copy()
    fit["rmsea"] *= np.sqrt(context.r["n"] / (context.r["n"] - 1))
    return {"fit": fit}


def _variables(context: Context) -> Variables | None:
    try:
        return model_variables(parse_model(context.options["model"]).statements)
    except InputError:
        return None


def _as_semopy(context: Context) -> Values | None:
    if (first := _discrepancy_as_loglik(context)) is None:
        return None
    fit, variables, n = first["fit"], _variables(context), context.r["n"]
    if variables and (given := variables.exogenous) and context.options["fixed_x"]:
        # It counts the predictors' moments as data, and its baseline has no covariances at all.
        std = context.r["std_all"]
        correlation = [[std.get(f"{a}~~{b}", std.get(f"{b}~~{a}")) for a in given] for b in given]
        fit["baseline.chisq"] -= n * np.linalg.slogdet(np.array(correlation))[1]
        fit[["df", "baseline.df"]] += len(given) * (len(given) + 1) // 2
        chisq, df, worst = fit["chisq"], fit["df"], fit["baseline.chisq"]
        fit["pvalue"], fit["nfi"] = chdtrc(df, chisq), 1 - chisq / worst
        fit["tli"] = 1 - (chisq / df - 1) / (worst / fit["baseline.df"] - 1)
        fit["rmsea"] = np.sqrt(max(chisq / df - 1, 0) / n)
    fit["rmsea"] *= np.sqrt(n / (n - 1))
    fit["cfi"] = 1 - (fit["chisq"] - fit["df"]) / (fit["baseline.chisq"] - fit["baseline.df"])
    return {"fit": fit}


def _uncorrelated_outcomes(context: Context) -> dict[str, str] | None:
    if (variables := _variables(context)) is None:
        return None
    model = context.options["model"]
    stated = [{x.lhs, x.rhs} for x in parse_model(model).statements if x.op == "~~"]
    pairs = [pair for pair in combinations(variables.outcomes, 2) if set(pair) not in stated]
    return {"model": model + "".join(f"\n{a} ~~ 0*{b}" for a, b in pairs)} if pairs else None


def _tails_by_subtraction(context: Context) -> Values | None:
    r = context.r
    return {"p": 2 * (1 - ndtr(abs(r["coef"] / r["se"])))} if {"se", "p"} <= r.keys() else None


def _covariances_over_total_sds(context: Context) -> Values | None:
    if "std_all" not in context.r:
        return None
    std = context.r["std_all"].copy()
    for label in std.index[std.index.str.contains("~~")]:
        variances = [f"{name}~~{name}{group}" for name, group in signed_by(label)]
        if label not in variances:
            std[label] *= np.sqrt(std.reindex(variances).prod())
    return {"std_all": std}


def _criteria_from_chisq(context: Context) -> Values | None:
    if "loglik" not in context.r:
        return None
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
        variances = theirs[[x for x in theirs.index if len(set(signed_by(x))) == 1]]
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

CONVENTIONS = (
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
        "in AIC and BIC, N - 1 in the RMSEA, a CFI that may exceed 1, and the moments of observed "
        "predictors counted as degrees of freedom",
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
        "default-option",
        "with no covariances between the outcomes' residuals; by default lavaan frees them",
        "add those covariances to the model, as in 'y1 ~~ y2'.",
        options=_uncorrelated_outcomes,
        name="uncorrelated_outcomes",
    ),
    Convention(
        "default-option",
        "with the ordinal variables treated as continuous",
        "fit the polychoric correlations by weighted least squares, or leave out 'ordered'.",
        options=lambda context: {"ordered": False} if context.options["ordered"] else None,
    ),
    Convention(
        "divisor",
        "with sample.cov.rescale = FALSE; by default it multiplies a matrix by (N - 1) / N",
        "multiply the matrix by (N - 1) / N.",
        options=lambda context: {"sample_cov_rescale": False} if context.options["n_obs"] else None,
    ),
    Convention(
        "rows-used",
        "with the other treatment of missing values: listwise deletion, or FIML",
        "treat incomplete rows alike on both sides; lavaan drops them by default.",
        options=_other_missing,
    ),
)
