"""Faults in tests, ROC curves and diagnostics."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

from rparity import methods

from .data import cohort
from .fault import fault, quantities

GROUPS = {"formula": "before ~ arm"}
PAIRS = {"x": "before", "y": "after", "paired": True}


def arms(data, column="before"):
    return data[column][data.arm == "active"], data[column][data.arm == "sham"]


def outcome(result):
    return {"statistic": result.statistic, "p": result.pvalue}


@fault("default-option", "ttest", cohort, **GROUPS)
def variances_pooled(data, formula):
    return outcome(stats.ttest_ind(*arms(data)))


@fault("reference-level", "ttest", cohort, **GROUPS)
def groups_swapped(data, formula):
    return outcome(stats.ttest_ind(*arms(data)[::-1], equal_var=False))


@fault("divisor", "ttest", cohort, **GROUPS)
def numpy_variances_in_welchs_test(data, formula):
    a, b = (each.to_numpy() for each in arms(data))
    return {"statistic": (a.mean() - b.mean()) / np.sqrt(a.var() / len(a) + b.var() / len(b))}


@fault("divisor", "ttest", lambda seed: cohort(seed, 20_000), x="before")
def divisor_n_at_twenty_thousand_rows(data, x):
    return {"se": np.std(data[x].to_numpy()) / np.sqrt(len(data))}


@fault("default-option", "ttest", cohort, **PAIRS)
def pairing_ignored(data, x, y, paired):
    return outcome(stats.ttest_ind(data[x], data[y], equal_var=False))


@fault("default-option", "ttest", cohort, **PAIRS)
def one_sided_by_mistake(data, x, y, paired):
    return outcome(stats.ttest_rel(data[x], data[y], alternative="less"))


@fault("ties", "wilcox", cohort, formula="count ~ arm")
def rank_sums_uncorrected_for_ties(data, formula):
    return outcome(stats.ranksums(*arms(data, "count")))


@fault("default-option", "wilcox", cohort, **GROUPS)
def no_continuity_correction(data, formula):
    return outcome(stats.mannwhitneyu(*arms(data), use_continuity=False))


@fault("ties", "wilcox", cohort, formula="count ~ arm")
def ties_ranked_in_row_order(data, formula):
    ranks, active = data["count"].rank(method="first"), data.arm == "active"
    return {"statistic": ranks[active].sum() - active.sum() * (active.sum() + 1) / 2}


@fault("coding", "shapiro", cohort, x="before")
def normality_of_rounded_values(data, x):
    return quantities(methods.shapiro(data.round(1), x=x), "statistic", "p")


@fault("default-option", "chisq", cohort, x="first", y="ill")
def yates_correction_left_out(data, x, y):
    return outcome(stats.chi2_contingency(pd.crosstab(data[x], data[y]), correction=False))


@fault("default-option", "chisq", cohort, x="g", y="ill", weights="w")
def rows_counted_instead_of_weights(data, x, y, weights):
    return outcome(stats.chi2_contingency(pd.crosstab(data[x], data[y])))


@fault("default-option", "mcnemar", cohort, x="first", y="second")
def exact_test_for_the_chi_square(data, x, y):
    return outcome(mcnemar(pd.crosstab(data[x], data[y])))


@fault("default-option", "kappa", cohort, x="rater", y="other")
def linear_for_quadratic_weights(data, x, y):
    return {"weighted_kappa": metrics.cohen_kappa_score(data[x], data[y], weights="linear")}


@fault("default-option", "roc", cohort, formula="ill ~ z")
def higher_always_taken_as_ill(data, formula):
    return {"auc": metrics.roc_auc_score(data.ill, data.z)}


@fault("coding", "roc", cohort, formula="ill ~ x")
def scores_rounded(data, formula):
    # The area alone is a count of pairs, and rounding can leave it exactly as it was.
    return quantities(methods.roc(formula, data.round(1)), "auc", "auc_se")


@fault("reference-level", "roc", cohort, formula="ill ~ x")
def sensitivity_and_specificity_swapped(data, formula):
    curve = methods.roc(formula, data)
    return {"auc": curve.auc, "sensitivity": curve.specificity, "specificity": curve.sensitivity}


@fault("coding", "vif", cohort, formula="before ~ x + z + dose")
def inflation_without_an_intercept(data, formula):
    products = data[["x", "z", "dose"]].T @ data[["x", "z", "dose"]]
    return {"vif": np.diag(products) * np.diag(np.linalg.inv(products))}


@fault("rows-used", "loocv", lambda seed: cohort(seed, 60), formula="ill ~ x + z")
def nothing_held_out(data, formula):
    return {"predictions": methods.logistic(formula, data).fitted}


@fault("default-option", "hosmer_lemeshow", cohort, formula="ill ~ x + z")
def degrees_of_freedom_not_reduced(data, formula):
    statistic = methods.hosmer_lemeshow(formula, data).statistic
    return {"statistic": statistic, "p": stats.chi2.sf(statistic, 9)}
