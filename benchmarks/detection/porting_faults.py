"""Mistakes that people make when they port a model from R, each with a library's own fit."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression

from .data import cohort
from .fault import fault

POISSON = sm.families.Poisson()


def table(fit):
    return {"coef": fit.params, "se": fit.bse}


def poisson(formula, data, **options):
    return smf.glm(formula, data, family=POISSON, **options).fit()


@fault("coding", "poisson", cohort, formula="count ~ x + log(years)")
def common_logarithm(data, formula):
    return poisson("count ~ x + np.log10(years)", data)


@fault("coding", "lm", cohort, formula="before ~ x + log2(years)")
def natural_logarithm_in_an_array(data, formula):
    return LinearRegression().fit(np.c_[data.x, np.log(data.years)], data.before)


@fault("coding", "lm", cohort, formula="log(years) ~ x")
def response_in_another_base(data, formula):
    return table(smf.ols("np.log10(years) ~ x", data).fit())


@fault("coding", "poisson", cohort, formula="count ~ x + factor(rater)")
def integer_codes_as_a_number(data, formula):
    return poisson("count ~ x + rater", data)


@fault("coding", "poisson", cohort, formula="count ~ x + g")
def levels_mapped_to_numbers(data, formula):
    return poisson(formula, data.assign(g=data.g.map({"low": 1, "mid": 2, "high": 3})))


@fault("coding", "poisson", cohort, formula="count ~ poly(x, 2) + z")
def raw_powers_for_poly(data, formula):
    return poisson("count ~ x + I(x**2) + z", data)


@fault("specification", "poisson", cohort, formula="count ~ x * g")
def colon_for_a_star(data, formula):
    return poisson("count ~ x:g", data)


@fault("specification", "lm", cohort, formula="before ~ x * z")
def product_without_its_margins(data, formula):
    return table(smf.ols("before ~ x:z", data).fit())


@fault("specification", "poisson", cohort, formula="count ~ x")
def a_term_too_many(data, formula):
    return poisson("count ~ x + z", data)


@fault("specification", "poisson", cohort, formula="count ~ x + z")
def another_column_of_the_data(data, formula):
    return poisson("count ~ x + dose", data)


@fault("specification", "coxph", cohort, formula="Surv(time, status) ~ x + z")
def status_not_passed(data, formula):
    return table(smf.phreg("time ~ x + z", data, ties="efron").fit())


@fault("default-option", "poisson", cohort, formula="count ~ x + z", weights="w")
def weights_normalised(data, formula, weights):
    return table(poisson(formula, data, var_weights=data.w / data.w.sum()))


@fault("default-option", "lm", cohort, formula="before ~ x", weights="w")
def weights_inverted(data, formula, weights):
    return table(smf.wls(formula, data, weights=1 / data.w).fit())


@fault("specification", "poisson", cohort, formula="count ~ x + z")
def family_left_gaussian(data, formula):
    return smf.glm(formula, data).fit()


@fault("reference-level", "logistic", cohort, formula="cbind(count, w) ~ x", link="cloglog")
def count_columns_swapped(data, formula, link):
    family = sm.families.Binomial(sm.families.links.CLogLog())
    return table(smf.glm("w + count ~ x", data, family=family).fit())


@fault("rows-used", "poisson", cohort, formula="count ~ x + z")
def a_filter_left_on(data, formula):
    return table(poisson(formula, data[data.dose > 1]))


@fault("specification", "ttest", cohort, formula="before ~ first", var_equal=True)
def group_codes_as_a_sample(data, formula, var_equal):
    return stats.ttest_ind(data["first"], data.before)
