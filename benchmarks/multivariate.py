"""Benchmarks of components, factors and clusters."""

from typing import Any

import numpy as np
import pandas as pd

from .benchmark import Benchmark, Workload
from .workloads import CLUSTERED, HALF, like_case, on_percentages, percentages


def _from_first_rows(seed: int, multiple: int) -> Workload:
    data = percentages(seed, multiple)
    return data, {"centers": data[:4].to_numpy().tolist(), "algorithm": "Lloyd", "iter_max": 15}


def _labelled(seed: int, multiple: int) -> Workload:
    data = percentages(seed, multiple)
    return data.assign(group=pd.qcut(data["fruit"], 4, labels=False) + 1), {"cluster": "group"}


def _scikit_learn_indices(data: pd.DataFrame, cluster: str) -> tuple[float, float]:
    from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

    x, labels = data.drop(columns=cluster).to_numpy(), data[cluster]
    return calinski_harabasz_score(x, labels), davies_bouldin_score(x, labels)


def _untied(seed: int, multiple: int) -> Workload:
    points = np.random.default_rng(seed).normal(size=(396 * multiple, 4))
    return pd.DataFrame(points, columns=list("abcd")), {"columns": list("abcd"), "k": 3}


def _scipy_ward(data: pd.DataFrame, columns: list[str], k: int) -> Any:
    from scipy.cluster.hierarchy import fcluster, linkage

    return fcluster(linkage(data[columns].to_numpy(), "ward"), k, "maxclust")


_WARD = 'function(data, columns, k) { cutree(hclust(dist(data[columns]), "ward.D2"), k); NULL }'
_EFA = "function(data, nfactors, fm) { psych::fa(data, nfactors, fm = fm); NULL }"

BENCHMARKS = [
    Benchmark(
        "kmeans",
        on_percentages(centers=4, seed=1),
        "function(data, centers, seed) { set.seed(seed); kmeans(data, centers); NULL }",
    ),
    Benchmark(
        "kmeans",
        _from_first_rows,
        """function(data, centers, algorithm, iter_max) {
          kmeans(data, do.call(rbind, centers), iter_max, algorithm = algorithm)
          NULL
        }""",
        variant="Lloyd",
    ),
    Benchmark(
        "cluster_stability",
        on_percentages(k=4, bootstraps=100, seed=1),
        # The data themselves cost as much as one and a half resamples.
        """function(data, k, bootstraps, seed) {
          done <- min(bootstraps, 15)
          fpc::clusterboot(data, B = done, clustermethod = fpc::kmeansCBI, krange = k, seed = seed,
                           count = FALSE)
          list(share = (done + 1.5) / (bootstraps + 1.5))
        }""",
        when_larger={"bootstraps": 4},
        r_rows=10 * HALF,
    ),
    Benchmark(
        "cluster_indices",
        _labelled,
        # clusterCrit's time grows with the square of the rows.
        """function(data, cluster) {
          some <- data[1:4000, ]
          clusterCrit::intCriteria(as.matrix(some[names(some) != cluster]),
                                   as.integer(some[[cluster]]),
                                   c("Calinski_Harabasz", "Davies_Bouldin"))
          list(share = (4000 / nrow(data))^2)
        }""",
        peers={"scikit-learn": _scikit_learn_indices},
    ),
    # On tied data scipy gives another partition, so there R is the only peer.
    Benchmark("ward", like_case("clusters"), _WARD, r_rows=CLUSTERED, variant="tied counts"),
    # Without ties every side needs all the distances.
    Benchmark("ward", _untied, _WARD, {"scipy": _scipy_ward}, multiples=(1, 25), variant="no ties"),
    Benchmark(
        "pca",
        on_percentages(nfactors=4),
        "function(data, nfactors) { psych::principal(data, nfactors); NULL }",
    ),
    *(
        Benchmark("efa", on_percentages(nfactors=4, fm=fm), _EFA, r_rows=10 * HALF, variant=fm)
        for fm in ("minres", "ml", "pa")
    ),
    Benchmark(
        "retention",
        on_percentages(iterations=100),
        # Horn's analysis as R's packages do it, by simulating every row.
        """function(data, iterations) {
          eigenvalues <- function(x) eigen(cor(x), TRUE, TRUE)$values
          eigenvalues(data)
          replicate(4, eigenvalues(matrix(rnorm(prod(dim(data))), nrow(data))))
          list(share = 5 / (iterations + 1))
        }""",
    ),
]
