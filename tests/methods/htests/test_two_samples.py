"""ttest, wilcox and shapiro."""

import math

import numpy as np
import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.methods import InputError, StatisticalWarning, shapiro, ttest, wilcox
from rparity.reference import evaluate

PAIRED = {"x": "a", "y": "b", "paired": True}


@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("ttest-welch-vs-pooled", ttest, {"formula": "y ~ g"}),
        ("wilcox-ranksums-ignores-ties", wilcox, {"formula": "y ~ g"}),
        ("wilcox-paired-continuity", wilcox, PAIRED),
        ("wilcox-float-noise-breaks-ties", wilcox, PAIRED),
        ("wilcox-float-noise-breaks-ties", wilcox, PAIRED | {"digits_rank": 7}),
    ],
)
def test_reported_disagreements_get_the_right_values(field, agrees, name, method, options):
    data, expect = field(name)
    result = method(data, **options)
    assert [result.statistic] == pytest.approx(list(expect["r"]["statistic"].values()), rel=1e-10)
    assert result.p == pytest.approx(expect["r"]["p.value"], rel=1e-10)
    agrees(method.__name__, data, **options)


def test_rs_default_is_shown_beside_the_right_value_when_rounding_splits_ties(field, agrees):
    data, expect = field("wilcox-float-noise-breaks-ties")
    report = agrees("wilcox", data, **PAIRED)
    statistic = report.quantities["statistic"]
    assert (statistic.python, statistic.r, statistic.r_default) == (220.5, 220.5, 221.5)
    assert [cause.code for cause in report.causes] == ["ties"]
    unrounded = wilcox(data, **PAIRED, digits_rank=math.inf)
    assert unrounded.p == pytest.approx(expect["r_default"]["p.value"], rel=1e-10)


@pytest.mark.parametrize("origin", [0, 100, 1e6])
def test_decimals_rank_as_the_whole_numbers_behind_them(origin):
    tenths = pd.DataFrame(np.random.default_rng(1).integers(0, 9, (60, 2)), columns=["a", "b"])
    exact = wilcox(tenths, **PAIRED, mu=1)
    decimal = wilcox(origin + tenths / 10, **PAIRED, mu=0.1)
    assert (decimal.statistic, decimal.p) == (exact.statistic, exact.p)


def test_a_column_of_changes_keeps_its_ties():
    before, after = np.random.default_rng(2).integers(1200, 1210, (2, 60))
    data = pd.DataFrame({"exact": after - before, "change": after / 10 - before / 10})
    data["g"] = np.arange(60) % 2
    assert data["change"].nunique() > data["exact"].nunique()
    assert wilcox(data, formula="change ~ g").p == wilcox(data, formula="exact ~ g").p


def test_close_values_on_a_far_origin_are_not_tied():
    times = pd.DataFrame({"a": 1.7e9 + np.arange(5) / 1000, "b": 1.7e9 + np.arange(5, 10) / 1000})
    assert wilcox(times, x="a", y="b").p == pytest.approx(2 / math.comb(10, 5))


def test_exact_signed_rank_p_counts_sign_patterns():
    # Of the 16 patterns of four signs, two have a positive sum of 9 or more.
    result = wilcox(pd.DataFrame({"a": [-1, 2, 3, 4]}), x="a", alternative="greater")
    assert (result.statistic, result.p) == (9, 2 / 16)


def test_exact_rank_sum_p_keeps_its_digits_far_in_the_tail():
    data = pd.DataFrame({"a": np.arange(49.0), "b": np.arange(49.0) + 100})
    assert wilcox(data, x="a", y="b").p == pytest.approx(2 / math.comb(98, 49), rel=1e-13, abs=0)


def test_a_one_sample_t_test_by_hand():
    result = ttest(pd.DataFrame({"a": [1, 3]}), x="a")
    # With one degree of freedom, t is Cauchy.
    assert (result.statistic, result.df, result.se) == (2, 1, 1)
    assert result.p == pytest.approx(1 - 2 * math.atan(2) / math.pi)


@pytest.mark.parametrize(
    ("method", "source", "options"),
    [
        ("ttest", "sleep", {"formula": "extra ~ group"}),
        ("ttest", "ToothGrowth", {"formula": "log(len) ~ supp", "var_equal": True}),
        ("ttest", "airquality", {"x": "Ozone", "y": "Temp", "paired": True, "alternative": "less"}),
        ("wilcox", "ToothGrowth", {"formula": "len ~ supp", "conf_int": True}),
        ("wilcox", "LifeCycleSavings", {"x": "dpi", "mu": 900, "exact": True, "conf_int": True}),
        ("wilcox", "airquality", {"x": "Ozone", "y": "Temp", "correct": False}),
        ("shapiro", "airquality", {"x": "Ozone"}),
    ],
)
def test_real_data_agree(agrees, method, source, options):
    agrees(method, load_data(f"r:datasets::{source}"), **options)


def test_shapiro_agrees_on_each_side_of_every_change_of_formula():
    data = pd.DataFrame({"a": np.random.default_rng(3).normal(size=5000)})
    sizes = [3, 4, 5, 6, 11, 12, 5000]
    code = "function(data, sizes) sapply(sizes, function(n) shapiro.test(head(data$a, n))$p.value)"
    ours = [shapiro(data.head(n), x="a").p for n in sizes]
    assert ours == pytest.approx(evaluate(code, data, sizes=sizes), rel=1e-9)


def test_all_tied_values_are_diagnosed(agrees):
    data = pd.DataFrame({"a": [0.3, 1.3], "b": [0.2, 1.2]})
    with pytest.warns(StatisticalWarning, match="every difference is zero"):
        assert math.isnan(wilcox(data, **PAIRED, mu=0.1).p)
    agrees("wilcox", data, "inconclusive", **PAIRED, mu=0.1)


def test_too_few_values_give_an_unbounded_interval():
    result = wilcox(pd.DataFrame({"a": [1.0, 2.5, 3.7]}), x="a", conf_int=True)
    assert list(result.conf_int) == [-math.inf, math.inf]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (ttest, {}, "either a formula"),
        (ttest, {"formula": "x ~ g"}, "'g' has 3 groups"),
        (ttest, {"formula": "x ~ y + g"}, "one grouping variable"),
        (ttest, {"formula": "x ~ y", "paired": True}, "which rows are pairs"),
        (ttest, {"x": "x", "y": "plus", "paired": True}, "differences of x and plus are constant"),
        (ttest, {"x": "x", "conf_level": 95}, "write 0.95"),
        (ttest, {"x": "lone"}, "only one usable value"),
        (wilcox, {"x": "g"}, "must hold numbers"),
        (wilcox, {"x": "x", "paired": True}, "give y"),
        (wilcox, {"x": "x", "mu": math.nan}, "finite"),
        (shapiro, {"x": "lone"}, "defined for 3 to 5000"),
        (shapiro, {"x": "same"}, "constant"),
    ],
)
def test_bad_input_is_named(patients, method, options, message):
    data = patients.assign(plus=patients["x"] + 0.1, lone=patients["x"].head(1), same=1.0)
    with pytest.raises(InputError, match=message):
        method(data, **options)


@pytest.mark.parametrize("option", ["exact", "conf_int"])
def test_a_computation_that_is_too_large_is_refused(option):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(8000, 2)), columns=["a", "b"])
    with pytest.raises(InputError, match=f"Set {option} to false"):
        wilcox(data, x="a", y="b", **{option: True})


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("wilcox", {"formula": "I(age > 25) ~ low"}),
        ("wilcox", {"x": "old"}),
        ("shapiro", {"x": "old"}),
    ],
)
def test_logical_values_count_as_numbers(agrees, births, method, options):
    agrees(method, births.assign(old=births["age"] > 25), **options)
