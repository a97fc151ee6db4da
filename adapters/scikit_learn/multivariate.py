"""Components, factors and clusters in scikit-learn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Entry, Given, Question, Reading, Unsupported
from ..arrays import table, unused_name
from ..components import component_reading, factor_question, partition, prcomp_values, ward_question
from ..script import Script, call, column, literal
from .fits import TIGHTER, unpack

_FROM_FINAL_CENTRES = (
    "R cannot repeat Python's random starts, so it started from Python's final centres. That "
    "checks that they are a local optimum, with its clusters and sum of squares, and R's own "
    "starts look for a better one. How Python chose its starts was not checked."
)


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


def _read_prcomp(fitted: Any, given: Given, scores: Any = None) -> Reading:
    fit = unpack(fitted, given, "PCA")
    model = fit.estimator
    if scores is None and fit.inputs is not None:
        named = hasattr(fit.whole, "feature_names_in_")
        scores = fit.whole.transform(fit.inputs if named else fit.inputs.to_numpy())
        scores = pd.DataFrame(np.asarray(scores), fit.inputs.index)
    variances = model.explained_variance_, model.explained_variance_ratio_
    rotation = pd.DataFrame(model.components_.T, fit.names)
    return Reading(prcomp_values(given, model.n_samples_, *variances, rotation, scores))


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
_STANDARDISED = (
    _PIPELINE[1],
    "X = StandardScaler().set_output(transform='pandas').fit_transform(X)",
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


def _write_prcomp(
    script: Script, columns: Columns = None, scale: bool = False, rank: int | None = None
) -> None:
    script.points(columns)
    script.add(
        *(_STANDARDISED if scale else ()),
        "from sklearn.decomposition import PCA",
        f"result = {call('PCA', n_components=rank)}.fit(X)",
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
        *_STANDARDISED,
        "from sklearn.decomposition import FactorAnalysis",
        f"result = {model}.fit(X)",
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


def _fit_prcomp(result: Any, self: Any, X: Any, y: Any = None) -> Question:
    data, options = table(X), {"rank": int(self.n_components_)}
    scores = None if result is self else np.asarray(result)
    reading = _read_prcomp(self, Given("prcomp", data, options, data), scores)
    notes = []
    if not isinstance(self.n_components, Integral | None):
        notes.append("R was given the number of components that Python chose.")
    if self._fit_svd_solver == "randomized":
        notes.append("scikit-learn's randomized solver approximates. svd_solver='full' does not.")
    definitions = ["whitened"] if self.whiten else []
    return Question("prcomp", data, options, definitions=definitions, notes=notes, reading=reading)


def _fit_efa(result: Any, self: Any, X: Any, y: Any = None) -> Question:
    data = table(X)
    sd = data.std(ddof=0).to_numpy()
    if not sd.all():
        raise Unsupported("one of its columns is constant, so has no correlations.")
    if self.rotation and not np.allclose(sd, sd[0], 1e-9, 0):
        raise Unsupported("it rotates loadings in the data's units, and psych standardised ones.")
    reading = _read_efa(self, Given("efa", data, {}))
    values = {
        "loadings": reading.values["loadings"].div(sd, axis=0),
        "uniquenesses": reading.values["uniquenesses"] / sd**2,
    }
    said = ("Loadings and uniquenesses were standardised by their columns' SDs, with divisor N.",)
    reading = replace(reading, values=values, conversions=said)
    return factor_question(data, len(self.components_), "ml", self.rotation, reading=reading)


def _fit_kmeans(result: Any, self: Any, X: Any, y: Any = None) -> Question:
    data, is_random = table(X), isinstance(self.init, str) or callable(self.init)
    start = np.asarray(self.cluster_centers_ if is_random else self.init, dtype=float)
    if len(np.unique(start, axis=0)) < len(start) or start.size == 1:
        raise Unsupported("R's kmeans cannot start from equal centres, or from a single number.")
    return Question(
        "kmeans",
        data,
        {"centers": start.tolist(), "iter_max": int(self.max_iter)},
        {"algorithm": "Lloyd"},
        ["final_centres"] * is_random,
        notes=[_FROM_FINAL_CENTRES] * is_random,
        reading=_read_kmeans(self, Given("kmeans", data, {})),
    )


def _fit_ward(result: Any, self: Any, X: Any, y: Any = None) -> Question:
    if self.connectivity is not None:
        raise Unsupported("hclust has no connectivity constraints.")
    question = ward_question(X, self.linkage, int(self.n_clusters_))
    notes = ["R was given the number of clusters at Python's threshold."] * (not self.n_clusters)
    reading = _read_ward(self, Given("ward", question.data, question.asked))
    return replace(question, notes=notes, reading=reading)


def _index(name: str, result: Any, X: Any, labels: Any) -> Question:
    data = table(X)
    cluster = unused_name("cluster", data)
    data[cluster] = pd.factorize(np.ravel(labels))[0] + 1
    return Question("cluster_indices", data, {"cluster": cluster}, reading=Reading({name: result}))


def _fits(path: str, describer: Callable[..., Question], *others: str) -> dict[str, Any]:
    """Return an estimator's fields of ``Entry``, for ``fit`` and the other methods that fit."""
    calls = {f"sklearn.{path}.{name}": describer for name in ("fit", *others)}
    return {"classes": (path.partition(":")[2],), "calls": calls}


ENTRIES = (
    Entry("pca", write=_write_pca, read=_read_pca),
    Entry(
        "prcomp",
        write=_write_prcomp,
        read=_read_prcomp,
        **_fits("decomposition:PCA", _fit_prcomp, "fit_transform"),
    ),
    Entry(
        "efa",
        write=_write_efa,
        read=_read_efa,
        **_fits("decomposition:FactorAnalysis", _fit_efa, "fit_transform"),
    ),
    Entry(
        "kmeans",
        write=_write_kmeans,
        read=_read_kmeans,
        **_fits("cluster:KMeans", _fit_kmeans, "fit_predict", "fit_transform"),
    ),
    Entry(
        "ward",
        write=_write_ward,
        read=_read_ward,
        **_fits("cluster:AgglomerativeClustering", _fit_ward, "fit_predict"),
    ),
    Entry(
        "cluster_indices",
        write=_write_cluster_indices,
        calls={
            f"sklearn.metrics:{name}_score": partial(_index, name)
            for name in ("calinski_harabasz", "davies_bouldin")
        },
    ),
)
