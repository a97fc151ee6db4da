"""Faults in components, factors, clusters and item response models."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from statsmodels.multivariate.factor_rotation import rotate_factors

from rparity import methods

from .data import MODEL, answers, measures
from .fault import fault, quantities

UNROTATED = {"nfactors": 2, "rotate": "none"}
STARTS = [[2.0] * 6, [3.0, 4.0, 3.0, 2.0, 2.0, 3.0], [4.0] * 6]


def standardised(data):
    return (data - data.mean()) / data.std()


def in_three_groups(seed):
    data = measures(seed)
    return data.assign(group=np.digitize(data.v1, [2.5, 3.5]))


@fault("divisor", "pca", measures, **UNROTATED)
def standard_scaler_before_pca(data, **options):
    return {"values": PCA().fit(StandardScaler().fit_transform(data)).explained_variance_}


@fault("default-option", "pca", measures, **UNROTATED)
def covariances_for_correlations(data, **options):
    return {"values": PCA().fit(data).explained_variance_}


@fault("parameterisation", "pca", measures, **UNROTATED)
def eigenvectors_for_loadings(data, **options):
    return {"loadings": PCA(2).fit(standardised(data)).components_.T}


@fault("default-option", "pca", measures, nfactors=2)
def varimax_without_kaisers_normalisation(data, nfactors):
    loadings = methods.pca(data, **UNROTATED).loadings.to_numpy()
    return {"loadings": rotate_factors(loadings, "varimax", tol=1e-11, max_tries=5000)[0]}


@fault("rows-used", "pca", measures, **UNROTATED)
def last_row_missing_from_a_correlation(data, **options):
    return {"values": np.linalg.eigvalsh(data[:-1].corr())[::-1]}


@fault("default-option", "efa", measures, nfactors=2, rotate="varimax")
def likelihood_for_minimum_residuals(data, **options):
    return quantities(methods.efa(data, fm="ml", **options), "loadings", "uniquenesses")


@fault("parameterisation", "efa", measures, nfactors=2)
def structure_for_pattern(data, nfactors):
    return {"loadings": methods.efa(data, nfactors=nfactors).structure}


@fault("divisor", "cfa", measures, model=MODEL)
def sample_covariance_with_n_minus_one(data, model):
    stretched = data.mean() + (data - data.mean()) * np.sqrt(len(data) / (len(data) - 1))
    return {"coef": methods.cfa(stretched, model=model).coef}


@fault("default-option", "cfa", measures, model=MODEL)
def factors_left_uncorrelated(data, model):
    return quantities(methods.cfa(data, model=model, orthogonal=True), "coef", "loglik")


@fault("divisor", "cfa", measures, model="f =~ v1 + v2 + v3 + v4 + v5")
def rmsea_with_n_minus_one(data, model):
    fit = methods.cfa(data, model=model).fit
    return {"fit": {"rmsea": np.sqrt((fit["chisq"] / fit["df"] - 1) / (len(data) - 1))}}


@fault("default-option", "kmeans", measures, centers=3)
def columns_standardised_first(data, centers):
    return quantities(methods.kmeans(standardised(data), centers=centers), "centers", "size")


@fault("default-option", "kmeans", measures, centers=STARTS)
def lloyd_for_hartigan_wong(data, centers):
    fit = KMeans(3, init=np.array(centers), n_init=1, tol=0).fit(data)
    return {"cluster": fit.labels_, "tot_withinss": fit.inertia_}


@fault("coding", "ward", measures, k=3)
def tree_of_rounded_values(data, k):
    return {"height": linkage(data.round(2), "ward")[:, 2]}


@fault("default-option", "ward", measures, k=3)
def average_linkage_for_wards(data, k):
    return {"height": linkage(data, "average")[:, 2]}


@fault("rows-used", "cluster_indices", in_three_groups, cluster="group")
def first_row_missing_from_an_index(data, cluster):
    points, labels = data.drop(columns=cluster)[1:], data[cluster][1:]
    return {"calinski_harabasz": metrics.calinski_harabasz_score(points, labels)}


@fault("parameterisation", "grm", answers)
def intercepts_for_thresholds(data):
    fit = methods.grm(data)
    return {"discrimination": fit.discrimination, "thresholds": fit.intercepts.to_numpy()}


@fault("parameterisation", "grm", answers)
def slopes_on_the_normal_ogive(data):
    return {"discrimination": methods.grm(data).discrimination / 1.702}


@fault("rows-used", "grm", lambda seed: answers(seed).mask(lambda x: np.eye(*x.shape) == 1))
def people_with_a_gap_dropped(data):
    return quantities(methods.grm(data.dropna()), "discrimination", "thresholds")
