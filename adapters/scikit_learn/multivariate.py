"""Components, factors and clusters in scikit-learn."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Entry, Given, Reading
from ..components import component_reading, partition
from ..script import Script, call, column, literal
from .fits import TIGHTER, unpack


def _read_pca(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "PCA")
    model = fit.estimator
    variances, others, said = model.explained_variance_, {"n": model.n_samples_}, []
    if fit.inputs is not None:
        scores = np.asarray(fit.whole.transform(fit.inputs))
        if not model.whiten:
            scores = scores / np.sqrt(variances)
            said.append("Scores were divided by their components' SDs.")
        kept = given.options.get("nfactors", 1)
        others["scores"] = pd.DataFrame(scores[:, :kept], fit.inputs.index)
    vectors = pd.DataFrame(model.components_.T, fit.names)
    return component_reading(given, variances, vectors, others, *said)


def _read_efa(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "FactorAnalysis")
    model = fit.estimator
    values = {
        "loadings": pd.DataFrame(model.components_.T, fit.names),
        "uniquenesses": pd.Series(model.noise_variance_, fit.names),
    }
    # Its default tol stops it while its own record of the log-likelihood is still rising.
    converged = bool(np.ptp(model.loglike_[-2:]) < 1e-6)
    return Reading(values, converged=converged, penalised=False, fixes=TIGHTER)


def _read_kmeans(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "KMeans")
    model = fit.estimator
    centres = pd.DataFrame(model.cluster_centers_, columns=fit.names)
    values = partition(model.labels_, given) | {"centers": centres, "tot_withinss": model.inertia_}
    return Reading(values, converged=model.n_iter_ < model.max_iter)


def _read_ward(fitted: Any, given: Given) -> Reading:
    model = unpack(fitted, given, "AgglomerativeClustering").estimator
    if model.linkage != "ward":
        given.refuse(f"a tree of {model.linkage} linkage", 'one with linkage="ward"')
    values = partition(model.labels_, given) if "k" in given.options else {"n": model.n_leaves_}
    if len(getattr(model, "distances_", ())) == model.n_leaves_ - 1:
        values["height"] = model.distances_
    return Reading(values)


Columns = Sequence[str] | None

_PIPELINE = (
    "from sklearn.pipeline import make_pipeline",
    "from sklearn.preprocessing import StandardScaler",
)


def _write_pca(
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


def _write_efa(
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


def _write_kmeans(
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


def _write_ward(script: Script, columns: Columns = None, k: int | None = None) -> None:
    script.points(columns)
    model = call("AgglomerativeClustering", n_clusters=k, compute_distances=True)
    script.add("from sklearn.cluster import AgglomerativeClustering", f"result = {model}.fit(X)")


def _write_cluster_indices(script: Script, cluster: Any, columns: Columns = None) -> None:
    named = isinstance(cluster, str)
    script.points(script.data.columns.drop(cluster) if named and columns is None else columns)
    script.add(
        "from sklearn import metrics",
        f"labels = {column(cluster) if named else literal(cluster)}",
        "result = {'calinski_harabasz': metrics.calinski_harabasz_score(X, labels), "
        "'davies_bouldin': metrics.davies_bouldin_score(X, labels)}",
    )


ENTRIES = (
    Entry("pca", write=_write_pca, read=_read_pca),
    Entry("efa", write=_write_efa, read=_read_efa),
    Entry("kmeans", write=_write_kmeans, read=_read_kmeans),
    Entry("ward", write=_write_ward, read=_read_ward),
    Entry("cluster_indices", write=_write_cluster_indices),
)
