"""Components, factors and clusters in statsmodels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.matrices import moment_matrix
from ..adapter import Entry, Given, Question, Reading, Unsupported
from ..arrays import table
from ..components import component_reading, factor_question, prcomp_values
from ..script import Script, call

_ROTATIONS = {name: name for name in ("varimax", "quartimax", "promax", "oblimin")}


def _write_pca(
    script: Script,
    columns: Sequence[str] | None = None,
    nfactors: int | None = None,
    rotate: str = "none",
) -> None:
    # It has no rotation, so R's default is met by none.
    script.choose("rotate", rotate, dict.fromkeys(("none", "varimax")))
    script.points(columns)
    script.add("import statsmodels.api as sm", "result = sm.PCA(X)")


def _write_efa(
    script: Script,
    columns: Sequence[str] | None = None,
    nfactors: int | None = None,
    rotate: str = "none",
    fm: str = "minres",
    n_obs: int | None = None,
) -> None:
    if matrix := moment_matrix(script.data, columns):
        scaled = "data / np.sqrt(np.outer(np.diag(data), np.diag(data)))"
        script.add("import numpy as np", f"R = {scaled}")
    else:
        script.points(columns)
    # It has no minres, but its default of principal axes converges to the same solution.
    method = script.choose("fm", fm, {"minres": None, "pa": "pa", "ml": "ml"})
    model = call(
        "sm.Factor", "corr=R" if matrix else "X", n_factor=nfactors, method=method, nobs=n_obs
    )
    script.add("import statsmodels.api as sm", f"result = {model}.fit()")
    if rotate != "none":
        script.add(f"result.rotate({script.choose('rotate', rotate, _ROTATIONS)!r})")


def _read_pca(fit: Any, given: Given) -> Reading:
    given.require(fit, "PCA")
    rows = len(fit.scores)
    return component_reading(
        given,
        np.asarray(fit.eigenvals) / rows,
        pd.DataFrame(fit.loadings),
        {"n": rows},
        "eigenvals are sums of squares, so were divided by the number of rows.",
    )


def _read_efa(fit: Any, given: Given) -> Reading:
    given.require(fit, "FactorResults")
    names = _factor_names(fit)
    values = {
        "loadings": pd.DataFrame(np.asarray(fit.loadings), names),
        "communality": pd.Series(fit.communality, names),
        "uniquenesses": pd.Series(fit.uniqueness, names),
    }
    return Reading(
        values | ({"n": fit.nobs} if fit.nobs else {}),
        penalised=False,
        fixes={"python-stopped-early": "pass a larger maxiter and a smaller tol to fit."},
    )


def _describe_efa(fit: Any) -> Question:
    model = fit.model
    cells = model.endog
    if cells is None:
        # R knows a matrix by its exact symmetry. Factor has required it within rounding.
        cells = np.tril(model.corr, -1) + np.tril(model.corr, -1).T + np.eye(model.k_endog)
    data = table(pd.DataFrame(cells, columns=_factor_names(fit)))
    question = factor_question(data, model.n_factor, model.method.lower(), fit.rotation_method)
    n_obs = model.nobs if model.endog is None else None
    return replace(question, options={**question.options, "n_obs": n_obs})


def _write_prcomp(
    script: Script,
    columns: Sequence[str] | None = None,
    center: bool | None = None,
    scale: bool | None = None,
    rank: int | None = None,
) -> None:
    if center is False and scale is not False:
        script.refuse("center = false", "It centres whatever it scales, so set scale to false.")
    script.points(columns)
    fit = call("sm.PCA", "X", ncomp=rank, standardize=scale, demean=center, normalize=False)
    script.conversions.append("normalize=False asks for scores on the scale of prcomp's.")
    script.add("import statsmodels.api as sm", f"result = {fit}")


def _read_prcomp(fit: Any, given: Given) -> Reading:
    given.require(fit, "PCA")
    squares, n = np.asarray(fit.eigenvals), len(fit.transformed_data)
    rotation = pd.DataFrame(
        np.asarray(fit.loadings), _text_or_none(pd.DataFrame(fit.loadings).index)
    )
    proportion = np.diff(np.asarray(fit.rsquare))
    return Reading(
        prcomp_values(given, n, squares / (n - 1), proportion, rotation, fit.factors),
        conversions=("eigenvals are sums of squares, so were divided by N - 1.",),
    )


def _describe_prcomp(fit: Any) -> Question:
    if fit._gls or np.ptp(fit.weights):
        raise Unsupported("prcomp has no weights for the columns.")
    if fit._missing == "fill-em" and np.isnan(fit.data).any():
        raise Unsupported("prcomp does not fill in missing values.")
    if fit._method == "nipals":
        raise Unsupported("prcomp has no NIPALS, which only approximates the components.")
    names = _text_or_none(pd.DataFrame(fit.loadings).index)
    data = table(pd.DataFrame(fit._adjusted_data, columns=names))
    if isinstance(fit.factors, pd.DataFrame):
        data.index = fit.factors.index
    return Question(
        "prcomp",
        data,
        {"rank": len(fit.eigenvals), "center": None if fit._demean or fit._standardize else False},
        {"scale": True} if fit._standardize else {},
        ["scaled_by_n"] * fit._standardize + ["normalised"] * fit._normalize,
    )


def _constructed_prcomp(
    fit: Any,
    data: Any,
    ncomp: Any = None,
    standardize: Any = None,
    demean: Any = None,
    normalize: Any = None,
    gls: Any = None,
    weights: Any = None,
    method: Any = None,
    missing: Any = None,
    svd_full_matrices: Any = None,
) -> Question:
    """The object keeps each of these arguments."""
    return _describe_prcomp(fit)


def _factor_names(fit: Any) -> list[str] | None:
    endog = getattr(getattr(fit.model, "data", None), "orig_endog", None)
    return _text_or_none(getattr(endog, "columns", [None]))


def _text_or_none(labels: Any) -> list[str] | None:
    """Columns that have no distinct names are matched by position."""
    names = {label for label in labels if isinstance(label, str) and label}
    return list(labels) if len(names) == len(labels) else None


ENTRIES = (
    Entry("pca", write=_write_pca, read=_read_pca),
    Entry(
        "prcomp",
        write=_write_prcomp,
        read=_read_prcomp,
        classes=("PCA",),
        describe=_describe_prcomp,
        calls={"statsmodels.multivariate.pca:PCA": _constructed_prcomp},
    ),
    Entry(
        "efa",
        write=_write_efa,
        read=_read_efa,
        classes=("FactorResults",),
        describe=_describe_efa,
    ),
)
