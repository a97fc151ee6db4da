import numpy as np
import pandas as pd
import pytest

from rparity.harness import check
from rparity.harness.strategies import AWKWARD
from rparity.methods import cfa
from rparity.reference import evaluate

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
ONE = "f =~ x1 + x2 + x3 + x9"


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        (
            "g =~ visual + textual + speed",
            {"std_lv": True, "meanstructure": True, "estimator": "MLM"},
        ),
        ("visual =~ x9\nage =~ ageyr", {"orthogonal": True}),
    ],
)
def test_second_order_and_orthogonal_models_agree(pupils, abilities, extra, options):
    check("cfa", pupils, model=f"{abilities}\n{extra}", **options).assert_ok()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"missing": "fiml", "estimator": "MLR"},
        {"missing": "fiml", "group": "school", "group_equal": ["loadings"], "std_lv": True},
    ],
)
def test_missing_values_agree(incomplete, options):
    check("cfa", incomplete, model=ONE, **options).assert_ok()


def test_a_saturated_model_with_missing_values_fits_perfectly(incomplete):
    report = check("cfa", incomplete, model="f =~ x1 + x2 + x3", missing="fiml")
    report.assert_ok()
    assert report.result.fit["cfi.robust"] == 1


def test_large_units_agree_although_lavaans_default_is_off(pupils):
    data = pupils.assign(x1=pupils["x1"] * 40, x2=pupils["x2"] * 3000, x3=pupils["x3"] * 900)
    report = check("cfa", data, model="f =~ x1 + k*x2 + k*x3 + x9", estimator="MLR")
    report.assert_ok()
    assert report.quantities["se"].default_digits < 6
    assert "x1~~x2" not in report.quantities["mi"].r
    assert "x1~~x2" in report.result.all_modification_indices.index


def test_large_variances_leave_lavaans_indices_on_both_sides(pupils, abilities):
    tests = pupils.filter(regex=r"^x\d") * 25
    mi = check("cfa", tests, model=abilities).quantities["mi"]
    assert (len(mi.python), len(mi.r), len(mi.r_default)) == (22, 22, 22)
    assert mi.verdict == "agree"


def test_modification_indices_are_those_that_lavaan_lists(pupils, abilities):
    listed = evaluate(
        """function(data, model) {
          fit <- lavaan::cfa(model, data, group = "school", group.equal = "loadings")
          with(suppressWarnings(lavaan::modindices(fit)),
               setNames(mi, paste0(lhs, op, rhs, c("", ".g2")[group])))
        }""",
        pupils,
        model=abilities,
    )
    fit = cfa(pupils, model=abilities, group="school", group_equal="loadings")
    assert fit.mi.to_dict() == pytest.approx(listed.to_dict(), abs=1e-3)


def test_a_heywood_case_is_determined_and_agrees(pupils):
    report = check("cfa", pupils, model="a =~ x1 + x4\nb =~ x3 + x5")
    assert report.verdict == "agree"
    assert report.quantities["std_all"].r["a~~b"] > 1


@pytest.mark.parametrize("std_lv", [True, False])
def test_the_higher_of_two_optima_is_found_and_lavaans_is_named(std_lv):
    # The first axis follows seven weak indicators, but the likelihood prefers three strong ones.
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(300, 2))[:, [0] * 7 + [1] * 3]
    values = factors * np.repeat([1.0, 3.0], [7, 3]) + rng.normal(size=factors.shape)
    data = pd.DataFrame(values).add_prefix("x")
    options = {"model": f"f =~ {' + '.join(data)}", "std_lv": std_lv}
    assert cfa(data, **options).loadings["f"].abs().gt(0.9).to_list() == [False] * 7 + [True] * 3
    report = check("cfa", data, **options)
    assert (report.verdict, [cause.code for cause in report.causes]) == ("agree", ["other-optimum"])


def test_errors_that_lavaan_cannot_compute_are_inconclusive_but_estimates_agree():
    rng = np.random.default_rng(2)
    values = rng.normal(size=(200, 1)) + rng.normal(size=(200, 4))
    data = pd.DataFrame(values, columns=["x1", "x2", "x3", "x9"])
    data["x3"] = 2 * data["x2"] + data["x1"] + 0.1 * data["x3"]
    report = check("cfa", data, model=ONE, estimator="MLR")
    assert (report.verdict, report.quantities["coef"].verdict) == ("inconclusive", "agree")
    assert "nearly singular" in report.causes[0].text
    assert report.quantities["mi"].verdict == "agree"


def test_an_unidentified_model_is_inconclusive_but_still_checked(pupils):
    model = "a =~ NA*x1 + x2 + x3\nb =~ x4 + x5 + x6"
    assert check("cfa", pupils, model=model).verdict == "inconclusive"
    wrong = cfa(pupils, model=model).coef * 1.01
    assert (
        check("cfa", pupils, model=model, python=lambda *_, **__: {"coef": wrong}).verdict
        == "differ"
    )


def test_estimates_that_run_off_are_inconclusive(pupils):
    report = check("cfa", pupils, model="a =~ x2 + x7 + x9", std_lv=True)
    assert report.verdict == "inconclusive"
    assert "no maximum" in report.causes[0].text


def test_a_pair_never_observed_together_leaves_only_the_fit_open(pupils):
    even = pupils.index % 2 == 0
    data = pupils.assign(x2=pupils["x2"].where(even), x9=pupils["x9"].mask(even))
    report = check("cfa", data, model=ONE, missing="fiml")
    assert [name for name, each in report.quantities.items() if each.verdict != "agree"] == ["fit"]


def test_a_singular_matrix_is_inconclusive(pupils):
    report = check("cfa", pupils.assign(x3=pupils["x1"] + pupils["x2"]), model=ONE)
    assert report.verdict == "inconclusive"
    assert "singular" in report.causes[0].text


def test_a_factor_may_be_reversed_but_one_loading_may_not(pupils):
    coef = cfa(pupils, model=ONE, std_lv=True).coef

    def reversing(pattern):
        values = {"coef": coef * np.where(coef.index.str.contains(pattern), -1, 1)}
        return check("cfa", pupils, model=ONE, std_lv=True, python=lambda *_, **__: values)

    whole = reversing("=~")
    assert whole.verdict == "agree"
    assert "sign of Python's f was reversed" in whole.alignments[0]
    assert reversing("=~x2").verdict == "differ"


def test_a_factor_with_a_marker_may_not_be_reversed(pupils):
    coef = cfa(pupils, model=ONE).coef
    values = {"coef": coef * np.where(coef.index.str.contains("=~"), -1, 1)}
    report = check("cfa", pupils, model=ONE, python=lambda *_, **__: values)
    assert (report.verdict, list(report.alignments)) == ("differ", [])


def test_semopys_criteria_are_explained(field):
    data, expect = field("cfa-aic-definition")
    stats = expect["peer"]["stats"]
    names = {"logl": "LogLik", "aic": "AIC", "bic": "BIC", "rmsea": "RMSEA"}
    values = {"fit": pd.Series({name: stats[theirs] for name, theirs in names.items()})}
    report = check("cfa", data, model=expect["formula"], python=lambda *_, **__: values)
    assert report.verdict == "differ"
    assert "parameterisation" in [cause.code for cause in report.causes]


def test_incomplete_rounded_problems_never_differ(never_differs):
    never_differs("cfa", ["missing", "ties"], 3)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_problems_never_differ(never_differs, kind):
    never_differs("cfa", [kind], 3)


def test_a_weak_factor_whose_maximum_has_a_negative_variance_is_fitted():
    rng = np.random.default_rng(16)
    n = int(rng.choice([50, 80, 150]))
    factors = rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], n)[:, [0, 0, 0, 1, 1, 1]]
    loadings = rng.uniform(0.3, 0.8, 6)
    items = 3 + factors * loadings + rng.normal(size=(n, 6)) * np.sqrt(1 - loadings**2)
    data = pd.DataFrame(items.round().clip(1, 5)).add_prefix("x")
    report = check("cfa", data, model="f =~ x0 + x1 + x2\ng =~ x3 + x4 + x5")
    assert report.verdict == "agree"
    assert report.result.coef["f~~f"] < 0
