"""A user's R function may return R's own objects."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from rparity.harness import check, load_data

GLM = "glm(y ~ x + w, poisson, data, epsilon = 1e-13)"
TEST = "t.test(data$x, data$w)"


def fit(data):
    return smf.glm("y ~ x + w", data, family=sm.families.Poisson()).fit(tol=1e-12)


def several(data):
    test = stats.ttest_ind(data.x, data.w, equal_var=False)
    return {"model": fit(data), "test": {"p": test.pvalue}, "mean": data.x.mean()}


SEVERAL = f"function(data) list(model = {GLM}, test = {TEST}, mean = mean(data$x))"


@pytest.mark.parametrize("method", [None, "poisson"])
def test_two_fits_are_judged_by_their_methods_declaration(counts, method):
    report = check(method, counts, python=fit, r=f"function(data) {GLM}")
    assert (report.verdict, report.method) == ("agree", "poisson"), report
    assert {"coef", "se", "p", "aic", "fitted"} <= report.quantities.keys()
    assert report.quantities["fitted"].quantity.row_level


def test_a_wrong_fit_differs(counts):
    report = check(data=counts, python=lambda data: fit(data[1:]), r=f"function(data) {GLM}")
    assert report.quantities["coef"].verdict == "differ"
    assert [cause.code for cause in report.causes] == ["rows-used"]


def test_the_users_names_and_the_readers_never_meet(counts):
    code = f"""quantities <- quantities.glm <- coefficient_quantities <- function(...) stop("mine")
    summary <- function(...) stop("mine too")
    function(data) {{ stopifnot(!exists("likelihood_quantities")); {GLM} }}"""
    assert check(data=counts, python=fit, r=code).verdict == "agree"


def test_an_object_that_names_no_method_is_compared_as_plain_quantities(counts):
    p = sm.stats.acorr_ljungbox(counts.x, lags=1).lb_pvalue.item()
    r = 'function(data) Box.test(data$x, type = "Ljung-Box")'
    report = check(data=counts, python={"p": p}, r=r)
    assert (report.verdict, list(report.quantities)) == ("agree", ["p"])
    assert "statistic" in report.unchecked
    assert check(data=counts, python={"p": p, "typo": 1.5}, r=r).verdict == "differ"


def test_several_objects_and_values_record_and_replay(counts, tmp_path):
    given = {"data": counts, "python": several, "r": SEVERAL, "recording": tmp_path / "r.json"}
    live, replayed = (check(**given, mode=mode) for mode in ("record", "replay"))
    assert live.verdict == "agree", live
    assert {"model.coef", "test.p", "mean"} <= live.quantities.keys()
    assert live.quantities["model.coef"].quantity.rule.conclusion == "sign"
    assert replayed.to_dict()["quantities"] == live.to_dict()["quantities"]


@pytest.mark.parametrize(("left_out", "verdict"), [("test", "error"), ("mean", "differ")])
def test_python_cannot_leave_out_one_of_several(counts, left_out, verdict):
    python = {name: each for name, each in several(counts).items() if name != left_out}
    assert check(data=counts, python=python, r=SEVERAL).verdict == verdict


def test_with_a_method_a_value_beside_the_object_takes_its_quantitys_place(counts):
    report = check("poisson", counts, python=fit, r=f"function(data) list({GLM}, aic = 1.5)")
    differing = [name for name, each in report.quantities.items() if each.verdict == "differ"]
    assert differing == ["aic"]


@pytest.mark.parametrize(
    ("returned", "said"),
    [
        ("loess(y ~ x, data)", "class 'loess', which rparity cannot read"),
        ("list(m = 1, smooth = loess(y ~ x, data))", "class 'loess' as 'smooth'"),
        (f"list({GLM}, {TEST})", "Give each a name"),
    ],
)
def test_what_cannot_be_read_gets_a_clear_error(counts, returned, said):
    assert said in check(data=counts, python={"m": 1}, r=f"function(data) {returned}").error


def test_an_interval_is_not_computed_for_python_at_rs_level(counts):
    test = stats.ttest_ind(counts.x, counts.w, equal_var=False)
    r = "function(data) t.test(data$x, data$w, conf.level = 0.9)"
    report = check(data=counts, python=test, r=r)
    assert (report.verdict, "conf_int" in report.unchecked) == ("agree", True)


def test_a_one_sided_test_is_not_taken_for_a_change_of_scale(counts):
    r = 'function(data) cor.test(data$x, data$w, alternative = "less")'
    cause = check(data=counts, python=stats.pearsonr(counts.x, counts.w), r=r).causes[0]
    assert (cause.code, "two-sided" in cause.text) == ("default-option", True)


def test_each_of_several_objects_gets_its_cause(counts):
    def fits(data):
        return {name: smf.ols(f"y ~ {name}", data).fit() for name in ("x", "w")}

    r = "function(data) list(x = lm(y ~ x, data), w = lm(y ~ w, data))"
    causes = check(data=counts, python=fits, r=r).causes
    assert [(x.code, x.text[:4]) for x in causes] == [("parameterisation", f"In {x}") for x in "xw"]


def test_polr_is_read_from_its_own_data_and_credited_with_no_p_value():
    cars = load_data("r:datasets::mtcars")
    few = cars[cars.hp < 200]
    fit = OrderedModel(few.gear, few[["wt"]], distr="logit").fit(method="newton", disp=0)
    r = "function(data) { mtcars <- data[data$hp < 200, ]; MASS::polr(factor(gear) ~ wt, mtcars) }"
    judged = check(data=cars, python=fit, r=r).quantities
    assert (judged["se"].verdict, judged["se"].r_source) == ("agree", "package")
    assert judged["p"].r_source == "formula"


def test_an_aov_is_compared_by_its_summary(counts):
    table = sm.stats.anova_lm(smf.ols("y ~ g + x", counts).fit())
    r = "function(data) {}(aov(y ~ g + x, data))".format
    assert check("anova", counts, python=table, r=r("summary")).verdict == "agree"
    assert "return summary(fit)" in check("anova", counts, python=table, r=r("identity")).error
