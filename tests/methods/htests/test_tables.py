"""chisq, mcnemar and kappa."""

import math

import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.methods import InputError, StatisticalWarning, chisq, kappa, mcnemar
from rparity.reference import evaluate

COUNTED = {"x": "a", "y": "b", "weights": "n"}


def counted(*rows):
    return pd.DataFrame(rows, columns=["a", "b", "n"])


TWO_BY_TWO = counted(("no", "no", 20), ("no", "yes", 5), ("yes", "no", 10), ("yes", "yes", 15))


def test_a_two_by_two_table_by_hand():
    assert chisq(TWO_BY_TWO, **COUNTED, correct=False).statistic == pytest.approx(25 / 3)
    assert chisq(TWO_BY_TWO, **COUNTED).statistic == pytest.approx(6.75)
    assert mcnemar(TWO_BY_TWO, **COUNTED).statistic == pytest.approx(16 / 15)
    # Agreement is 0.7, against 0.5 by chance.
    assert kappa(TWO_BY_TWO, **COUNTED).kappa == pytest.approx(0.4)


def test_mcnemar_is_corrected_by_default_and_exact_on_request(field, agrees):
    data, expect = field("mcnemar-exact-default")
    result, exact = (mcnemar(data, x="a", y="b", exact=each) for each in (False, True))
    assert [result.statistic] == pytest.approx(list(expect["r"]["statistic"].values()), rel=1e-10)
    assert result.p == pytest.approx(expect["r"]["p.value"], rel=1e-10)
    assert (exact.statistic, exact.p) == pytest.approx((4, expect["peer"]["pvalue"]), rel=1e-10)
    agrees("mcnemar", data, x="a", y="b")


@pytest.mark.parametrize(
    ("method", "source", "options"),
    [
        ("chisq", "MASS::survey", {"x": "Smoke", "y": "Exer"}),
        ("chisq", "MASS::survey", {"x": "W.Hnd", "p": {"Right": 0.9, "Left": 0.1}}),
        ("mcnemar", "MASS::housing", {"x": "Sat", "y": "Infl", "weights": "Freq"}),
        ("kappa", "MASS::housing", {"x": "Sat", "y": "Infl", "weights": "Freq", "w_exp": 1}),
    ],
)
def test_real_data_agree(agrees, method, source, options):
    agrees(method, load_data(f"r:{source}"), **options)


@pytest.mark.parametrize("labels", [(1, 2, 10, 11), ("a", "B", "c", "D")])
def test_ratings_that_use_different_categories_are_matched_by_label(agrees, labels):
    first, second, third, fourth = labels
    data = pd.DataFrame(
        {
            "a": [first, first, third, third, fourth] * 3,
            "b": [first, second, third, first, third] * 3,
        }
    )
    agrees("kappa", data, x="a", y="b")
    result = kappa(data, x="a", y="b")
    assert list(result.observed.columns) == list(map(str, labels))
    plain = "function(data) psych::cohen.kappa(cbind(as.character(data$a), as.character(data$b)))"
    assert result.kappa == pytest.approx(evaluate(f"{plain}$kappa", data))


def test_levels_set_the_order_of_the_weights(agrees):
    data = counted(("low", "low", 9), ("low", "mid", 3), ("mid", "high", 2), ("high", "high", 8))
    numbered = data.assign(**{k: data[k].map({"low": 1, "mid": 2, "high": 3}) for k in "ab"})
    report = agrees("kappa", data, **COUNTED, levels=["low", "mid", "high"])
    assert report.quantities["weighted_kappa"].python == kappa(numbered, **COUNTED).weighted_kappa


def test_an_empty_category_is_diagnosed(agrees):
    data = TWO_BY_TWO.assign(a=pd.Categorical(TWO_BY_TWO["a"], ["no", "unsure", "yes"]))
    for method in (chisq, mcnemar):
        with pytest.warns(StatisticalWarning, match="empty category .'unsure'."):
            assert method(data, **COUNTED).p == method(TWO_BY_TWO, **COUNTED).p
        agrees(method.__name__, data, **COUNTED)


def test_perfect_agreement_leaves_mcnemar_undefined_and_kappa_certain(agrees):
    data = counted(("no", "no", 7), ("yes", "yes", 3))
    with pytest.warns(StatisticalWarning, match="no discordant pairs"):
        assert math.isnan(mcnemar(data, **COUNTED).p)
    agrees("mcnemar", data, "inconclusive", **COUNTED)
    assert list(agrees("kappa", data, **COUNTED).quantities["kappa_ci"].python) == [1, 1]


def test_a_single_category_leaves_kappa_undefined(agrees):
    data = counted(("no", "no", 7))
    with pytest.warns(StatisticalWarning, match="single category"):
        assert math.isnan(kappa(data, **COUNTED).kappa)
    agrees("kappa", data, "inconclusive", **COUNTED)


def test_small_expected_counts_are_diagnosed():
    with pytest.warns(StatisticalWarning, match="smallest expected count is 2"):
        chisq(TWO_BY_TWO.assign(n=TWO_BY_TWO["n"] // 5), **COUNTED)


@pytest.mark.parametrize(
    ("method", "data", "options", "message"),
    [
        (chisq, TWO_BY_TWO.head(2), COUNTED, "'a' has a single category"),
        (chisq, TWO_BY_TWO, {"x": "a", "p": [0.5, 0.6]}, "sum to 1"),
        (chisq, TWO_BY_TWO, {"x": "a", "p": {"no": 0.5, "Yes": 0.5}}, "each of 'no', 'yes'"),
        (chisq, TWO_BY_TWO.assign(n=0.5), COUNTED, "row 1: the weight"),
        (chisq, TWO_BY_TWO.assign(a=None), COUNTED, "no usable rows"),
        (mcnemar, TWO_BY_TWO.assign(b=[0, 1, 0, 1]), COUNTED, "share no category"),
        (kappa, TWO_BY_TWO, COUNTED | {"levels": ["no"]}, "leaves out 'yes'"),
        (kappa, pd.DataFrame({"a": range(3000)}), {"x": "a", "y": "a"}, "3,000 categories"),
    ],
)
def test_bad_input_is_named(method, data, options, message):
    with pytest.raises(InputError, match=message):
        method(data, **options)


@pytest.mark.parametrize("method", ["chisq", "kappa", "mcnemar"])
def test_a_row_without_a_weight_is_left_out(agrees, method):
    data = pd.DataFrame({"a": list("uuvvu"), "b": list("uvuvv"), "w": [9, 4, 7, 12, None]})
    assert agrees(method, data, x="a", y="b", weights="w").quantities["n"].r == 32
