"""Components, factors and clusters in statsmodels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Entry, Given, Reading
from ..components import component_reading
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
) -> None:
    script.points(columns)
    # It has no minres, but its default of principal axes converges to the same solution.
    method = script.choose("fm", fm, {"minres": None, "pa": "pa", "ml": "ml"})
    model = call("sm.Factor", "X", n_factor=nfactors, method=method)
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
    names = getattr(getattr(getattr(fit.model, "data", None), "orig_endog", None), "columns", None)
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


ENTRIES = (
    Entry("pca", write=_write_pca, read=_read_pca),
    Entry("efa", write=_write_efa, read=_read_efa),
)
