"""Faults in count, logistic, multinomial and Cox regressions."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import gammaln
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.preprocessing import StandardScaler

from rparity import methods

from .data import cohort, incomplete
from .fault import fault, quantities

POISSON = sm.families.Poisson()
COUNT, ILL = "count ~ x + z + g", "ill ~ x + z"
COX = "Surv(time, status) ~ x + z"
EARLY = ("python-stopped-early",)


def table(fit):
    return {"coef": fit.params, "se": fit.bse, "p": fit.pvalues, "loglik": fit.llf}


def glm(formula, data, **options):
    return smf.glm(formula, data, family=POISSON, **options).fit()


def coefficients(estimator):
    return {"coef": np.r_[estimator.intercept_, np.ravel(estimator.coef_)]}


@fault("rows-used", "poisson", cohort, formula=COUNT)
def last_row_sliced_off(data, formula):
    return table(glm(formula, data[:-1]))


@fault("rows-used", "poisson", cohort, formula=COUNT)
def one_row_in_the_middle_lost(data, formula):
    return table(glm(formula, data.drop(index=87)))


@fault("rows-used", "poisson", incomplete, formula=COUNT)
def dropna_on_every_column(data, formula):
    return table(glm(formula, data.dropna()))


@fault("default-option", "poisson", cohort, formula=COUNT, weights="w")
def weights_ignored(data, formula, weights):
    return table(glm(formula, data))


@fault("default-option", "poisson", cohort, formula="count ~ x + offset(log(years))")
def offset_ignored(data, formula):
    return table(glm("count ~ x", data))


@fault("coding", "poisson", cohort, formula="count ~ x + offset(log(years))")
def offset_not_logged(data, formula):
    return table(glm("count ~ x", data, offset=data.years))


@fault("reference-level", "poisson", cohort, formula=COUNT)
def last_level_as_reference(data, formula):
    return table(glm("count ~ x + z + C(g, Treatment('mid'))", data))


@fault("coding", "poisson", cohort, formula="count ~ dose + I(dose^2)")
def caret_for_a_power(data, formula):
    return table(glm(formula, data))


@fault("coding", "poisson", cohort, formula=COUNT)
def inputs_rounded_to_two_decimals(data, formula):
    return table(glm(formula, data.round(2)))


@fault("coding", "poisson", cohort, formula=COUNT)
def factor_entered_as_its_codes(data, formula):
    return table(glm(formula, data.assign(g=data.g.astype("category").cat.codes)))


@fault("specification", "poisson", cohort, formula="count ~ x + z")
def constant_not_added(data, formula):
    return table(sm.GLM(data["count"], data[["x", "z"]], family=POISSON).fit())


@fault("penalty", "poisson", cohort, also=EARLY, formula="count ~ x + z")
def poisson_regressor_at_its_default(data, formula):
    return coefficients(PoissonRegressor().fit(data[["x", "z"]], data["count"]))


@fault("information", "poisson", cohort, formula=COUNT)
def sandwich_errors(data, formula):
    return table(smf.glm(formula, data, family=POISSON).fit(cov_type="HC0"))


@fault("parameterisation", "poisson", cohort, formula=COUNT)
def factorials_left_out(data, formula):
    return {"loglik": glm(formula, data).llf + gammaln(data["count"] + 1).sum()}


@fault("parameterisation", "poisson", cohort, formula=COUNT)
def intercept_not_counted_in_aic(data, formula):
    fit = glm(formula, data)
    return {"loglik": fit.llf, "aic": 2 * fit.df_model - 2 * fit.llf}


@fault("python-stopped-early", "poisson", cohort, formula=COUNT)
def too_few_iterations(data, formula):
    return table(smf.poisson(formula, data).fit(method="bfgs", maxiter=4, disp=0))


@fault("divisor", "poisson", cohort, formula="count ~ scale(x) + z")
def scale_with_divisor_n(data, formula):
    return table(glm(formula, data))


@fault("parameterisation", "negbin", cohort, formula="spread ~ x + z")
def alpha_reported_as_theta(data, formula):
    fit = methods.negbin(formula, data)
    return {"coef": fit.coef, "theta": 1 / fit.theta}


@fault("parameterisation", "negbin", cohort, formula="spread ~ x + z")
def theta_not_counted_in_aic(data, formula):
    fit = methods.negbin(formula, data)
    return {"coef": fit.coef, "aic": 2 * len(fit.coef) - 2 * fit.loglik}


@fault("default-option", "negbin", cohort, formula="spread ~ x + z")
def dispersion_left_at_one(data, formula):
    return table(
        smf.glm(formula, data, family=sm.families.NegativeBinomial(alpha=1)).fit(tol=1e-12)
    )


@fault("default-option", "zeroinfl", cohort, formula="inflated ~ x")
def zero_part_without_predictors(data, formula):
    return quantities(methods.zeroinfl("inflated ~ x | 1", data), "coef", "loglik")


@fault("default-option", "zeroinfl", cohort, formula="inflated ~ x", weights="w")
def weights_ignored_in_a_mixture(data, formula, weights):
    return quantities(methods.zeroinfl(formula, data), "coef", "se")


@fault("parameterisation", "hurdle", cohort, formula="inflated ~ x")
def hurdle_models_the_zeros(data, formula):
    coef = methods.hurdle(formula, data).coef
    return {"coef": coef * np.where(coef.index.str.startswith("zero"), -1, 1)}


@fault("specification", "hurdle", cohort, formula="spread ~ x", dist="negbin")
def distribution_not_passed_on(data, formula, dist):
    return quantities(methods.hurdle(formula, data), "coef", "se", "loglik")


@fault("penalty", "logistic", cohort, also=EARLY, formula=ILL)
def logistic_regression_at_its_default(data, formula):
    return coefficients(LogisticRegression().fit(data[["x", "z"]], data.ill))


@fault("penalty", "logistic", cohort, formula=ILL)
def ridge_of_another_strength(data, formula):
    return coefficients(LogisticRegression(C=0.2, tol=1e-10).fit(data[["x", "z"]], data.ill))


@fault("penalty", "logistic", cohort, formula=ILL)
def lasso(data, formula):
    fit = smf.logit(formula, data).fit_regularized(alpha=[0, 2, 2], disp=0, acc=1e-12)
    return {"coef": fit.params, "loglik": fit.llf}


@fault("reference-level", "logistic", cohort, formula=ILL)
def outcome_the_wrong_way_round(data, formula):
    return table(smf.logit(formula, data.assign(ill=1 - data.ill)).fit(disp=0))


@fault("coding", "logistic", cohort, formula=ILL)
def predictors_left_standardised(data, formula):
    scaled = StandardScaler().fit_transform(data[["x", "z"]])
    return coefficients(LogisticRegression(C=np.inf, tol=1e-10).fit(scaled, data.ill))


@fault("coding", "logistic", cohort, formula=ILL)
def names_attached_in_the_wrong_order(data, formula):
    fit = sm.Logit(data.ill, sm.add_constant(data[["z", "x"]].to_numpy())).fit(disp=0)
    return {"coef": pd.Series(fit.params.to_numpy(), ["Intercept", "x", "z"])}


@fault("specification", "logistic", cohort, formula=ILL)
def probit_for_logit(data, formula):
    return {"coef": smf.probit(formula, data).fit(disp=0).params}


@fault("rows-used", "logistic", incomplete, formula=ILL)
def gaps_filled_with_the_mean(data, formula):
    return table(smf.logit(formula, data.fillna({"x": data.x.mean()})).fit(disp=0))


@fault("default-option", "logistic", cohort, formula=ILL)
def p_values_from_students_t(data, formula):
    fit = smf.logit(formula, data).fit(disp=0)
    return {"coef": fit.params, "p": 2 * stats.t.sf(abs(fit.tvalues), fit.df_resid)}


@fault("parameterisation", "logistic", cohort, formula=ILL)
def variances_for_standard_errors(data, formula):
    fit = smf.logit(formula, data).fit(disp=0)
    return {"coef": fit.params, "se": np.diag(fit.cov_params())}


@fault("specification", "logistic", cohort, formula=ILL)
def a_term_left_out(data, formula):
    return table(smf.logit("ill ~ x", data).fit(disp=0))


@fault("penalty", "multinom", cohort, also=EARLY, formula="kind ~ x + z")
def multinomial_ridge(data, formula):
    fit = LogisticRegression().fit(data[["x", "z"]], data.kind)
    coef = np.c_[fit.intercept_, fit.coef_]
    return {"coef": coef[1:] - coef[0]}


@fault("reference-level", "multinom", cohort, formula="kind ~ x + z")
def last_class_as_reference(data, formula):
    kind = pd.Categorical(data.kind, ["c", "a", "b"])
    return quantities(methods.multinom(formula, data.assign(kind=kind)), "coef", "se", "loglik")


@fault("parameterisation", "multinom", cohort, formula="kind ~ x + z")
def intercepts_not_counted(data, formula):
    fit = methods.multinom(formula, data)
    return {"loglik": fit.loglik, "aic": fit.aic - 2 * len(fit.coef)}


MODELS = {
    "short": {"method": "poisson", "formula": "count ~ x"},
    "long": {"method": "poisson", "formula": "count ~ x + z"},
}


@fault("parameterisation", "aic_table", cohort, models=MODELS)
def slopes_alone_counted_in_a_table(data, models):
    fits = {name: glm(model["formula"], data) for name, model in models.items()}
    return {"aic": {name: 2 * fit.df_model - 2 * fit.llf for name, fit in fits.items()}}


@fault("ties", "coxph", cohort, formula="Surv(month, status) ~ x + z")
def breslow_ties(data, formula):
    fit = smf.phreg("month ~ x + z", data, status="status").fit()
    return {"coef": fit.params, "se": fit.bse}


@fault("default-option", "coxph", cohort, formula=COX, weights="w")
def weights_ignored_in_cox(data, formula, weights):
    return quantities(methods.coxph(formula, data), "coef", "se")


@fault("reference-level", "coxph", cohort, formula=COX)
def censoring_flag_as_the_event(data, formula):
    return quantities(methods.coxph(formula, data.assign(status=1 - data.status)), "coef", "se")


@fault("coding", "coxph", cohort, formula=COX)
def times_rounded(data, formula):
    return quantities(methods.coxph(formula, data.round({"time": 1})), "coef", "se", "loglik")


@fault("divisor", "coxph", cohort, formula=COX)
def rows_for_events_in_bic(data, formula):
    fit = methods.coxph(formula, data)
    return {"coef": fit.coef, "bic": np.log(len(data)) * fit.df - 2 * fit.loglik}


@fault("default-option", "coxph", cohort, formula=f"{COX} + strata(g)")
def strata_ignored(data, formula):
    return quantities(methods.coxph(COX, data), "coef", "se", "loglik")


@fault("rows-used", "coxph", cohort, formula=COX)
def first_row_taken_for_a_header(data, formula):
    return quantities(methods.coxph(formula, data[1:]), "n", "coef", "se")
