"""Scripts for scikit-learn."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ....methods.prediction.scores import read_scores
from ...formulas import Formula
from ...library import Writer
from ...script import Script, call, column, keyword, literal

Columns = Sequence[str] | None
_PIPELINE = (
    "from sklearn.pipeline import make_pipeline",
    "from sklearn.preprocessing import StandardScaler",
)


def _estimator(script: Script, kind: str, formula: str, weights: str | None) -> tuple[Formula, str]:
    """Leave the predictors in ``X``, and return the code that makes the estimator."""
    model = Formula(script, formula, also=[weights])
    model.no_offset()
    if model.response.calls("cbind"):
        script.refuse(model.response.label, "Give a row for each trial.")
    intercept = model.parts[0].intercept
    dropped = ".drop(columns='Intercept')" if intercept else ""
    script.add(f"from sklearn.linear_model import {kind}", f"X = {model.matrix()}{dropped}")
    return model, call(kind, fit_intercept=None if intercept else False)


def _regression(kind: str, *, binary: bool = False) -> Writer:
    def write(script: Script, formula: str, weights: str | None = None) -> None:
        model, estimator = _estimator(script, kind, formula, weights)
        y = column(model.events()) if binary else model.value(model.response)
        fit = call("fit", "X", y, keyword("sample_weight", column(weights)))
        script.add(f"result = {estimator}.{fit}")

    return write


def _loocv(script: Script, formula: str) -> None:
    model, estimator = _estimator(script, "LogisticRegression", formula, None)
    script.add(
        "from sklearn import metrics",
        "from sklearn.model_selection import LeaveOneOut, cross_val_predict",
        f"y = {column(model.events())}",
        f"p = cross_val_predict({estimator}, X, y, cv=LeaveOneOut(), method='predict_proba')[:, 1]",
        "result = {'predictions': p, 'auc': metrics.roc_auc_score(y, p), "
        "'brier': metrics.brier_score_loss(y, p)}",
    )


def _roc(script: Script, formula: str, direction: str = "auto") -> None:
    read_scores(formula, script.data, None, 1)
    model = Formula(script, formula)
    score = model.value(model.parts[0].variables[model.parts[0].terms[0][0]])
    if direction == ">":
        script.conversions.append("The score was negated, since cases score lower.")
        score = f"-({score})"
    script.add(
        "from sklearn.metrics import roc_auc_score",
        f"result = {{'auc': roc_auc_score({column(model.events())}, {score})}}",
    )


def _kappa(
    script: Script,
    x: str,
    y: str,
    w_exp: float = 2,
    levels: Sequence[Any] | None = None,
    weights: str | None = None,
) -> None:
    script.complete_rows([x, y, weights])
    arguments = column(x), column(y), keyword("sample_weight", column(weights))
    scheme = script.choose("w_exp", w_exp, {1: "linear", 2: "quadratic"})
    plain = call("cohen_kappa_score", *arguments, labels=levels)
    weighted = call("cohen_kappa_score", *arguments, labels=levels, weights=scheme)
    script.add(
        "from sklearn.metrics import cohen_kappa_score",
        f"result = {{'kappa': {plain}, 'weighted_kappa': {weighted}}}",
    )


def _pca(
    script: Script, columns: Columns = None, nfactors: int | None = None, rotate: str = "none"
) -> None:
    # It has no rotation, so R's default is met by none.
    script.choose("rotate", rotate, dict.fromkeys(("none", "varimax")))
    script.points(columns)
    script.add(
        *_PIPELINE,
        "from sklearn.decomposition import PCA",
        "result = make_pipeline(StandardScaler(), PCA()).fit(X)",
    )


def _efa(
    script: Script,
    columns: Columns = None,
    nfactors: int = 1,
    rotate: str = "none",
    fm: str = "ml",
) -> None:
    # It has only maximum likelihood, so R's default is met by that.
    script.choose("fm", fm, dict.fromkeys(("ml", "minres")))
    rotations = {"none": None, "varimax": "varimax", "quartimax": "quartimax"}
    rotation = script.choose("rotate", rotate, rotations)
    model = call("FactorAnalysis", n_components=nfactors, rotation=rotation)
    script.points(columns)
    script.add(
        *_PIPELINE,
        "from sklearn.decomposition import FactorAnalysis",
        f"result = make_pipeline(StandardScaler(), {model}).fit(X)",
    )


def _kmeans(
    script: Script,
    centers: Any,
    columns: Columns = None,
    nstart: int | None = None,
    iter_max: int | None = None,
    algorithm: str = "Lloyd",
    seed: int = 1,
) -> None:
    # It has only Lloyd's algorithm, so R's default is met by that.
    script.choose("algorithm", algorithm, dict.fromkeys(("Lloyd", "Hartigan-Wong")))
    start = None if isinstance(centers, Integral) else np.asarray(centers, dtype=float)
    model = call(
        "KMeans",
        n_clusters=centers if start is None else len(start),
        init=start,
        n_init=nstart,
        max_iter=iter_max,
        random_state=seed,
    )
    script.points(columns)
    script.add("from sklearn.cluster import KMeans", f"result = {model}.fit(X)")


def _ward(script: Script, columns: Columns = None, k: int | None = None) -> None:
    script.points(columns)
    model = call("AgglomerativeClustering", n_clusters=k, compute_distances=True)
    script.add("from sklearn.cluster import AgglomerativeClustering", f"result = {model}.fit(X)")


def _cluster_indices(script: Script, cluster: Any, columns: Columns = None) -> None:
    named = isinstance(cluster, str)
    script.points(script.data.columns.drop(cluster) if named and columns is None else columns)
    script.add(
        "from sklearn import metrics",
        f"labels = {column(cluster) if named else literal(cluster)}",
        "result = {'calinski_harabasz': metrics.calinski_harabasz_score(X, labels), "
        "'davies_bouldin': metrics.davies_bouldin_score(X, labels)}",
    )


WRITERS: dict[str, Writer] = {
    "poisson": _regression("PoissonRegressor"),
    "logistic": _regression("LogisticRegression", binary=True),
    "multinom": _regression("LogisticRegression"),
    "loocv": _loocv,
    "roc": _roc,
    "kappa": _kappa,
    "pca": _pca,
    "efa": _efa,
    "kmeans": _kmeans,
    "ward": _ward,
    "cluster_indices": _cluster_indices,
}
