import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.stats import norm

from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError, StatisticalWarning, cfa
from rparity.methods.sem.estimate import derivatives
from rparity.reference import evaluate

TWO = "a =~ x1 + x2 + x3\nb =~ x4 + x5 + x6"
ONE = "f =~ x1 + x2 + x3 + x4"
SIX = [f"x{i}" for i in range(1, 7)]
INVARIANT = {"group": "school", "group_equal": ["loadings", "thresholds", "intercepts"]}
quiet = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")


@pytest.fixture(scope="module")
def items(pupils):
    """Holzinger and Swineford's first six tests, cut into five categories or into two."""
    cut = {x: pd.qcut(pupils[x], 2 if x in ("x3", "x6") else 5, labels=False) + 1 for x in SIX}
    return pupils.assign(**cut)


def test_median_splits_have_sheppards_correlation():
    z = np.random.default_rng(0).normal(size=(400, 3)) @ np.triu(np.ones((3, 3)))
    data = pd.DataFrame(z > np.median(z, axis=0), columns=["a", "b", "c"])
    fit = cfa(data, model="a ~~ b + c\nb ~~ c", ordered=True)
    assert fit.coef["a~~b"] == pytest.approx(-np.cos(np.pi * (data["a"] == data["b"]).mean()))
    assert fit.se["a|t1"] == pytest.approx(0.5 / np.sqrt(399) / norm.pdf(0))


@quiet
@pytest.mark.parametrize("parameterization", ["delta", "theta"])
def test_the_information_is_minus_the_hessian_away_from_the_optimum(items, parameterization):
    model = "a =~ x1 + k*x2 + l*x3 + x9\nb =~ x4 + x5 + x6\nb ~ a\nk == 2*l"
    fit = cfa(items, model=model, ordered=SIX, parameterization=parameterization, **INVARIANT)
    solution, rng = fit._solution, np.random.default_rng(0)
    at = solution.estimate * rng.uniform(0.9, 1.1, len(solution.estimate))
    step = 1e-6 * rng.normal(size=len(at))
    ahead, here, behind = (
        derivatives(solution.groups, at + k * step, observed=True) for k in (1, 0, -1)
    )
    assert (ahead[0] - behind[0]) / 2 == pytest.approx(here[1] @ step, rel=1e-6)
    assert (behind[1] - ahead[1]) / 2 == pytest.approx(here[2] @ step, rel=1e-5, abs=1e-10)


def test_an_ordered_categorical_is_ordinal_in_the_order_of_its_levels(items):
    words = ["never", "rarely", "sometimes", "often", "always"]
    named = items.assign(x1=pd.Categorical.from_codes(items["x1"] - 1, words, ordered=True))
    fit = cfa(named, model=ONE)
    assert fit.estimator == "WLSMV"
    pd.testing.assert_series_equal(fit.coef, cfa(items, model=ONE, ordered="x1").coef)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"x1": lambda d: d["x1"].replace(3, 2)}, "No row has the category '3' of 'x1'"),
        ({"x1": lambda d: np.r_[0, 0, d["x1"][2:]]}, r"category '0' of 'x1' \(2\)"),
        ({"x4": lambda d: (d["x3"] > 1) & (d["x4"] > 2)}, "'x3' with 'x4' has an empty cell"),
        ({"x4": lambda d: d["x1"] > 2}, "'x1' with 'x4' is that of a perfect correlation"),
    ],
)
def test_rare_and_empty_categories_are_diagnosed(items, change, words):
    with pytest.warns(StatisticalWarning) as caught:
        cfa(items.assign(**change), model=ONE, ordered=True)
    assert pd.Series([str(each.message) for each in caught]).str.contains(words).any()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (
            {"x1": lambda d: d["x1"].mask((d["x1"] == 5) & (d["sex"] == 2), 4)},
            {"group": "sex"},
            "in group '2' has 'x1' in the category '5'.*Merge",
        ),
        ({"x1": lambda d: d["x1"].map(dict(enumerate("abcdef")))}, {}, "order of 'b'.*not known"),
        ({"x1": lambda d: d["x9"]}, {}, "treat it as continuous"),
        ({}, {"estimator": "MLR"}, 'need estimator="WLSMV"'),
        ({}, {"missing": "fiml"}, '"pairwise"'),
        ({}, {"ordered": ["x1", "xx2"]}, "no column 'xx2'"),
        ({}, {"ordered": False, "missing": "pairwise"}, "are for ordinal variables"),
        ({}, {"model": f"{ONE}\nf ~ ageyr"}, "conditional.x.*'ageyr ~~ ageyr'"),
        ({}, {"model": f"{ONE}\nx5 ~ x4"}, 'parameterization="theta"'),
        ({}, {"model": f"{ONE}\nx3 | t2"}, "thresholds t1 to t1"),
    ],
)
def test_bad_input_is_refused(items, change, options, words):
    with pytest.raises(InputError, match=words):
        cfa(items.assign(**change), **{"model": ONE, "ordered": True, **options})


def test_invariance_of_mixed_items_with_missing_values_agrees(items, incomplete):
    data = items.mask(incomplete.isna() & items.notna()).assign(x9=items["x9"] * 50)
    options = {"ordered": SIX, "missing": "pairwise", **INVARIANT}
    report = check("cfa", data, model="f =~ x1 + x2 + x3 + x9", **options)
    assert report.verdict == "agree"
    assert {"x1~*~x1.g2", "f~1.g2"} <= set(report.quantities["coef"].r.index)


@quiet
def test_a_perfect_correlation_is_inconclusive(items):
    report = check("cfa", items.assign(x4=items["x1"] > 2), model=ONE, ordered=True)
    assert report.verdict == "inconclusive"
    assert "perfect correlation" in report.causes[0].text


@quiet
@pytest.mark.sweep
def test_an_all_but_impossible_answer_is_diagnosed_and_inconclusive():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 1)) + 0.2 * rng.normal(size=(3000, 4))
    data = pd.DataFrame(np.digitize(values, [-0.9, -0.3, 0.3, 0.9]), columns=SIX[:4])
    data.iloc[0, :2] = 0, 4
    report = check("cfa", data, model=ONE, ordered=True)
    assert report.verdict == "inconclusive"
    assert "'x1' with 'x2' are all but impossible" in report.result.diagnoses[0]


@quiet
@pytest.mark.sweep
@pytest.mark.parametrize(
    ("data", "model"),
    [
        ("r:psych::bfi", "a =~ A2 + A3 + A4 + A5\nn =~ N1 + N2 + N3 + N4"),
        ("r:carData::BEPS", "f =~ economic.cond.national + Blair + Hague + Kennedy"),
        ("r:carData::Rossi", "f =~ wexp + mar + emp1 + emp9"),
    ],
)
def test_real_six_point_five_point_and_binary_items_agree(data, model):
    assert check("cfa", load_data(data), model=model, ordered=True).verdict == "agree"


@quiet
@pytest.mark.sweep
@pytest.mark.parametrize(
    ("extra", "options"),
    [
        ("x1 | k*t1\nx2 | k*t1", {}),
        ("x9 ~ q*b\nb ~ p*a\ni := p*q", {"parameterization": "theta"}),
        ("", {**INVARIANT, "group_partial": "x2|t1", "parameterization": "theta"}),
    ],
)
def test_constraints_and_regressions_agree(items, extra, options):
    assert check("sem", items, model=f"{TWO}\n{extra}", ordered=SIX, **options).verdict == "agree"


@quiet
@pytest.mark.sweep
@pytest.mark.parametrize("kind", AWKWARD)
def test_generated_ordinal_problems_never_differ(kind):
    @settings(max_examples=3)
    @given(problems("cfa", [kind]).filter(lambda problem: "ordered" in problem.options))
    def judge(problem):
        report = check("cfa", problem.data, options=problem.options)
        assert report.verdict in ("agree", "inconclusive"), report

    judge()


@pytest.mark.sweep
def test_lavaans_robust_baseline_doubles_when_a_sample_is_two_groups(items):
    """This is why the robust indices of several groups are left out."""
    scaling = evaluate(
        """function(data, model) sapply(list(NULL, "copy"), function(group) {
          fit <- lavaan::cfa(model, data, ordered = TRUE, group = group)
          asNamespace("lavaan")$lav_fit_catml_dwls(fit)$c.hat3.null
        })""",
        pd.concat([items.assign(copy=1), items.assign(copy=2)], ignore_index=True),
        model=ONE,
    )
    assert np.divide(*np.asarray(scaling)) == pytest.approx(0.5, rel=1e-4)
