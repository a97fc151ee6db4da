"""Each fix that is printed for a known difference closes the gap when a user follows it."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import linear_model, metrics
from sklearn.decomposition import PCA
from statsmodels.discrete.truncated_model import TruncatedLFPoisson
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.weightstats import ttest_ind
from statsmodels.tools.numdiff import approx_fprime

from rparity import methods
from rparity.adapters import adapter_for
from rparity.cases import BUILTIN_CASES
from rparity.harness import load_case, run_case
from rparity.harness.model.case import Expectation

FOLDER = BUILTIN_CASES / "known-differences"
HESSIAN = "approx_fprime(fit.params, fit.model.score, centered=True)"


def poisson(formula, data):
    return smf.glm(formula, data, family=sm.families.Poisson()).fit()


def read(fit, method, data, options):
    return dict(adapter_for(fit).read(fit, method, data, options).values)


def with_errors(values, se):
    se = pd.Series(np.asarray(se), values["coef"].index)
    kept = {name: x for name, x in values.items() if name not in ("conf_int", "rate_ratio_ci")}
    return kept | {
        "se": se,
        "p": pd.Series(2 * stats.norm.sf(abs(values["coef"] / se)), se.index),
    }


def groups(data, response, by):
    return [values for _, values in data.groupby(by, observed=True)[response]]


def curve_of_repeated_rows(data, **options):
    rows = data.loc[data.index.repeat(data.trt)]
    values = read(sm.SurvfuncRight(rows.time, rows.status), "survfit", data, options)
    return values | {"n": len(data)}


def logit_hurdle(data, formula):
    zero = smf.logit("crossed ~ kid5 + fem", data.assign(crossed=1 * (data.art > 0))).fit(disp=0)
    count = TruncatedLFPoisson(data.art, zero.model.exog).fit(method="newton", disp=0)
    names = [
        f"{part}_{x}" for part in ("count", "zero") for x in ("(Intercept)", "femWomen", "kid5")
    ]
    coef, se = np.r_[count.params, zero.params], np.r_[count.bse, zero.bse]
    return with_errors({"coef": pd.Series(coef, names), "loglik": count.llf + zero.llf}, se)


def negbin_errors(data, **options):
    model = smf.negativebinomial(options["formula"], data)
    fit = model.fit(model.fit(disp=0).params, method="newton", disp=0)
    values = read(fit, "negbin", data, options)
    family = sm.families.NegativeBinomial(alpha=1 / values["theta"])
    refit = smf.glm(options["formula"], data, family=family).fit()
    alone = -approx_fprime(fit.params.to_numpy(), model.score, centered=True)[-1, -1]
    return with_errors(values, refit.bse) | {"se_theta": values["theta"] ** 2 / np.sqrt(alone)}


def whole_hessian(*inflated):
    def python(data, **options):
        exog, infl = (sm.add_constant(data[list(x)]) for x in (("kid5", "ment"), inflated))
        model = sm.ZeroInflatedPoisson(data.art, exog, exog_infl=infl)
        fit = model.fit(maxiter=500, gtol=1e-8, disp=0)
        hessian = approx_fprime(fit.params.to_numpy(), fit.model.score, centered=True)
        se = np.roll(np.sqrt(np.diag(np.linalg.inv(-hessian))), exog.shape[1])
        return with_errors(read(fit, "zeroinfl", data, options), se)

    return python


def vif_from_covariance(data, formula, family):
    covariance = smf.logit(formula, data).fit(disp=0).cov_params().iloc[1:, 1:]
    return {"vif": np.diag(covariance) * np.diag(np.linalg.inv(covariance))}


def reread(data, formula):
    text = io.StringIO(data.to_csv(index=False))
    return poisson(formula, pd.read_csv(text, keep_default_na=False, na_values=["", "NA"]))


def estimator(model, response, *columns):
    return lambda data, formula: model.fit(data[list(columns)], data[response])


def welch_by_statsmodels(data, formula):
    values = ttest_ind(*groups(data, "mpg", "am"), usevar="unequal")
    return dict(zip(("statistic", "p", "df"), values, strict=True))


def semopy_criteria(data, model):
    import semopy

    fit = semopy.Model(model)
    fit.fit(data, options={"ftol": 1e-14})
    values = read(fit, "cfa", data, {})
    observed = data[fit.vars["observed"]]
    loglik = stats.multivariate_normal(observed.mean(), fit.calc_sigma()[0]).logpdf(observed).sum()
    size, measures = len(fit.param_vals), values["fit"].copy()
    measures["logl"], measures["aic"] = loglik, 2 * size - 2 * loglik
    measures["bic"] = np.log(len(data)) * size - 2 * loglik
    measures["baseline.chisq"] = -len(data) * np.linalg.slogdet(observed.corr())[1]
    measures["rmsea"] *= np.sqrt(1 - 1 / len(data))
    return with_errors(values, values["se"]) | {"fit": measures}


def baseline_at_zero(data, formula, basehaz_centered):
    from lifelines import CoxPHFitter

    fit = CoxPHFitter().fit(data, "days", "died", formula="age")
    baseline = methods.coxph(formula, data, basehaz_centered=True).baseline_hazard
    moved = baseline.hazard / np.exp(data.age.mean() * fit.params_["age"])
    return {"coef": fit.params_, "baseline_hazard": baseline.assign(hazard=moved)}


def fix(case, *words, python=None, marks=(), **options):
    """Follow the fix that has these words, by other Python code or by other options in the case."""
    return pytest.param(case, words, python, options, marks=marks, id=f"{case}: {words[0]}")


UNPENALISED = {"C": np.inf, "tol": 1e-10, "max_iter": 1000}
FIXES = [
    fix("statsmodels-breslow-ties", 'ties="efron"', python=lambda data, **_: smf.phreg(
        "time ~ karno + age", data, status="status", ties="efron").fit()),
    fix("statsmodels-caret", "I(x**2)",
        python=lambda data, **_: poisson("visits ~ age + I(age**2)", data)),
    fix("statsmodels-entry-times", "add a little to the entry times", python=lambda data, **_:
        smf.phreg("stop ~ age + surgery", data, status="event", entry=data.start + 0.01,
                  ties="efron").fit()),
    fix("statsmodels-hc3", 'vcov = "HC0"', vcov="HC0"),
    fix("statsmodels-hurdle-link", "a logistic regression of y > 0", python=logit_hurdle),
    fix("statsmodels-hurdle-link", 'zero_dist = "poisson"', zero_dist="poisson"),
    fix("statsmodels-level-order", "pd.Categorical(x, categories=['control', 'Drug', 'placebo'])",
        python=lambda data, formula: poisson(formula, data.assign(
            arm=pd.Categorical(data.arm, categories=["control", "Drug", "placebo"])))),
    fix("statsmodels-anova-nested", "two models at a time", reduced=["after ~ age"]),
    fix("statsmodels-anova-order", "typ=2", type=2),
    fix("statsmodels-anova-order", "write the factors first", formula="after ~ arm + before"),
    fix("statsmodels-anova-weights", "typ=2", type=2),
    fix("statsmodels-anova-weights", "pass nested fits", reduced=["after ~ arm"]),
    fix("statsmodels-mcnemar", "exact=False",
        python=lambda data, x, y: mcnemar(pd.crosstab(data[x], data[y]), exact=False)),
    fix("statsmodels-mcnemar", "set exact to true", exact=True),
    fix("statsmodels-negbin-errors", "NegativeBinomial(alpha=1 / theta)", python=negbin_errors),
    fix("statsmodels-ordered-factor", "C(tobgp, Poly)",
        python=lambda data, **_: poisson("ncases ~ C(tobgp, Poly)", data)),
    fix("statsmodels-ordered-factor", "make tobgp unordered",
        formula="ncases ~ factor(tobgp, ordered = FALSE)",
        python=lambda data, **_: {"coef": poisson("ncases ~ tobgp", data).params.to_numpy()}),
    fix("statsmodels-scale", "scale(x, ddof=1)",
        python=lambda data, **_: poisson("visits ~ scale(age, ddof=1)", data)),
    fix("statsmodels-varimax", "rparity.methods.efa", python="native"),
    fix("statsmodels-vif", "from the fit's covariance", python=vif_from_covariance),
    fix("statsmodels-vif", "set family to 'gaussian'", family="gaussian"),
    fix("statsmodels-weighted-curve", "repeat each row", python=curve_of_repeated_rows),
    fix("statsmodels-yates", "chi2_contingency",
        python=lambda data, x, y: stats.chi2_contingency(pd.crosstab(data[x], data[y]))),
    fix("statsmodels-yates", "set correct to false", correct=False),
    fix("statsmodels-zero-part", "exog_infl", HESSIAN, python=whole_hessian("kid5", "ment")),
    fix("statsmodels-zip-errors", HESSIAN, python=whole_hessian("ment")),
    fix("pandas-none-label", 'keep_default_na=False and na_values=["", "NA"]', python=reread),
    fix("scikit-learn-lloyd", "rparity.methods.kmeans", python="native"),
    fix("scikit-learn-lloyd", 'algorithm="Lloyd"', algorithm="Lloyd"),
    fix("scikit-learn-logistic-penalty", "LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000)",
        python=estimator(
            linear_model.LogisticRegression(**UNPENALISED), "case", "spontaneous", "induced")),
    fix("scikit-learn-multinomial-penalty",
        "LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000)",
        python=lambda data, **_: linear_model.LogisticRegression(**UNPENALISED).fit(
            pd.get_dummies(data[["screen", "retest"]], drop_first=True), data.pain)),
    fix("scikit-learn-pca-divisor", "(x - x.mean()) / x.std(ddof=1)",
        python=lambda data, **_: PCA().fit((data - data.mean()) / data.std(ddof=1))),
    fix("scikit-learn-poisson-penalty", "PoissonRegressor(alpha=0, tol=1e-10, max_iter=1000)",
        python=estimator(linear_model.PoissonRegressor(alpha=0, tol=1e-10, max_iter=1000),
                         "art", "kid5", "phd")),
    fix("scikit-learn-roc-direction", "negate a score",
        python=lambda data, **_: {"auc": metrics.roc_auc_score(data.am, -data.wt)}),
    fix("scikit-learn-roc-direction", 'set direction to "<"', direction="<"),
    fix("scipy-pooled-variance", "equal_var=False",
        python=lambda data, **_: stats.ttest_ind(*groups(data, "mpg", "am"), equal_var=False)),
    fix("scipy-pooled-variance", "usevar='unequal'", python=welch_by_statsmodels),
    fix("scipy-ranksums", "mannwhitneyu",
        python=lambda data, **_: stats.mannwhitneyu(*groups(data, "visits", "screen"))),
    fix("scipy-rounding-splits-ties", "(x - y).round(7)", python=lambda data, x, y, **_:
        stats.wilcoxon((data[x] - data[y]).round(7), correction=True)),
    fix("scipy-signed-rank", "turn on the continuity correction",
        python=lambda data, x, y, **_: stats.wilcoxon(data[x], data[y], correction=True)),
    fix("scipy-signed-rank", "set correct to false", correct=False),
    fix("scipy-ward-ties", "rparity.methods.ward", python="native"),
    fix("semopy-aic", "from the normal log-likelihood", "2 * norm.sf(abs(z))",
        "divide by N in the RMSEA", python=semopy_criteria),
    fix("lifelines-baseline", "exp(means @ coef)", "as rparity.methods.coxph does",
        python=baseline_at_zero, marks=pytest.mark.lifelines),
    fix("lifelines-proportionality", "as rparity.methods.coxph does", python="native"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "words", "python", "options"), FIXES)
def test_the_fix_closes_the_gap(name, words, python, options):
    case = load_case(FOLDER / f"{name}.toml")
    changes = {"python": python or case.python, "options": {**case.options, **options}}
    report = run_case(replace(case, expect=Expectation(), **changes), find_causes=False)
    assert report.verdict == "agree", str(report)


def test_the_fixes_that_are_followed_are_those_that_are_printed(request):
    # Another test holds this page to what the check prints.
    page = (request.config.rootpath / "docs" / "known-differences.md").read_text()
    for entry in " ".join(page.replace("\\", "").split()).split("### ")[1:]:
        name = re.search(r"known-differences/([\w-]+)", entry)[1]
        printed = [item.partition("Fix: ")[2] for item in entry.split("- **") if "Fix: " in item]
        followed = [x for each in FIXES if each.values[0] == name for x in each.values[1]]
        assert [x for x in printed if not any(words in x for words in followed)] == []
        assert [words for words in followed if not any(words in x for x in printed)] == []
