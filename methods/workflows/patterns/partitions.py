"""Cluster both halves and the whole, and measure how stable and reproducible the clusters are."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.na import with_na
from ...core.numerics.matching import best_pairing
from ...multivariate.cluster_indices import ClusterIndices, cluster_indices
from ...multivariate.cluster_stability import ITER_MAX, cluster_stability
from ...multivariate.kmeans import kmeans
from .intakes import pattern_names


@dataclass(frozen=True, eq=False)
class ClusterSolution:
    """One number of clusters, lettered from the derivation half's largest to its smallest."""

    means: pd.DataFrame
    size: pd.Series
    jaccard: pd.Series
    deviation: pd.DataFrame
    indices: ClusterIndices
    membership: pd.Series
    """In the whole sample's clusters, with 1 for A."""
    diagnoses: tuple[str, ...]


def cluster_solution(
    samples: Mapping[str, pd.DataFrame],
    k: int,
    *,
    bootstraps: int,
    nstart: int,
    runs: int,
    seed: int,
    jobs: int | None,
) -> ClusterSolution:
    """Find ``k`` clusters in each sample, and match them to the derivation half's."""
    derivation, names = samples["derivation"], pattern_names(k)
    stable = cluster_stability(
        derivation, k=k, bootstraps=bootstraps, runs=runs, nstart=nstart, seed=seed, jobs=jobs
    )
    by_size = np.argsort(-stable.size.to_numpy(), kind="stable")
    means = stable.centers.to_numpy()[by_size]
    deviation, diagnoses = {}, [f"{k} clusters, derivation sample: {d}" for d in stable.diagnoses]
    for name in ("replication", "whole"):
        fit = kmeans(
            samples[name], centers=k, nstart=nstart, iter_max=ITER_MAX, seed=seed, jobs=jobs
        )
        centres = fit.centers.to_numpy()
        order = best_pairing(((means[:, None] - centres) ** 2).sum(axis=2))
        # A food group that nobody in a cluster eats has no relative deviation.
        ratios = centres[order] / np.where(means == 0, np.nan, means)
        deviation[name] = with_na(100 * pd.DataFrame(np.abs(1 - ratios)).mean(axis=1))
        diagnoses += [f"{k} clusters, {name} sample: {text}" for text in fit.diagnoses]
    return ClusterSolution(
        pd.DataFrame(means.T, derivation.columns, names),
        stable.size.iloc[by_size].set_axis(names),
        stable.jaccard.iloc[by_size].set_axis(names),
        pd.DataFrame(deviation, names),
        cluster_indices(derivation, cluster=stable.cluster.to_numpy()),
        pd.Series(np.argsort(order)[fit.cluster.to_numpy() - 1] + 1, fit.cluster.index),
        tuple(diagnoses),
    )
