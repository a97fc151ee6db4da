import numpy as np
import pytest
from scipy import stats


@pytest.fixture
def weights(births):
    return [group.bwt for _, group in births.groupby("smoke")]


def test_scipys_t_tests_agree(births, weights, agreeing):
    a, b = weights

    def analysis():
        stats.ttest_ind(a, b)
        stats.ttest_ind(list(a), b.to_numpy(), equal_var=False, alternative="less")
        stats.ttest_ind(a.to_frame(), b.to_frame())
        stats.ttest_rel(births.age.mask(births.ht == 1), births.lwt / 5, nan_policy="omit")
        stats.ttest_1samp(np.ma.masked_less(a.to_numpy(), 2000), 3000)
        stats.shapiro(a)

    pooled, welch, *_ = agreeing(analysis, 6)
    assert "var.equal = TRUE" in pooled.causes[0].text
    assert not welch.causes


def test_scipys_rank_tests_agree_by_each_of_its_methods(cars, weights, agreeing):
    a, b = weights
    x, y = np.random.default_rng(1).normal(size=(2, 50))

    def analysis():
        stats.mannwhitneyu(a, b)
        stats.mannwhitneyu(x[:20], y[:20], use_continuity=False)
        stats.mannwhitneyu(x[:6], y, alternative="greater")
        stats.mannwhitneyu(cars.carb[:9], cars.gear[:12], method="exact")
        stats.wilcoxon(x, y)
        stats.wilcoxon(cars.gear, cars.carb)
        stats.wilcoxon(cars.gear[:12], cars.carb[:12])
        stats.wilcoxon(cars.gear - cars.carb, method="exact", alternative="less")
        stats.ranksums(a, b, alternative="less")

    agreeing(analysis, 9)


def test_a_call_on_a_table_is_checked_column_by_column(cars, agreeing):
    a, b = (group[["mpg", "wt"]] for _, group in cars.groupby("am"))

    def analysis():
        stats.ttest_ind(a, b)
        stats.kruskal(a.T.to_numpy(), b.T.to_numpy(), axis=1)
        stats.pearsonr(a[:9], b[:9])
        stats.f_oneway(a, b)
        stats.mannwhitneyu(a, b, keepdims=False)

    first, second, *_ = agreeing(analysis, 10)
    assert [each.case.options["formula"] for each in (first, second)] == [
        "mpg ~ sample",
        "wt ~ sample",
    ]


def test_a_missing_value_that_spoils_scipys_result_differs(weights, outcome):
    a, b = weights
    assert outcome(lambda: stats.ttest_ind([*a, np.nan], b)).verdict == "differ"


@pytest.mark.parametrize(
    ("analysis", "words"),
    [
        (lambda d: stats.ttest_ind(d.mpg, d.qsec, trim=0.2), "trim"),
        (lambda d: stats.wilcoxon(d.gear, d.carb, zero_method="pratt"), "zero_method"),
    ],
)
def test_what_r_cannot_be_asked_is_unchecked(cars, outcome, analysis, words):
    assert words in outcome(lambda: analysis(cars))


@pytest.mark.parametrize(
    "call",
    [
        lambda: stats.chisquare([5, 7, 8], [[4, 8, 8], [6, 6, 8]], axis=1),
        lambda: stats.ttest_ind([5, 7, 8], [[4, 8, 9], [6, 6, 8]], axis=1),
        lambda: stats.ttest_1samp([[[5, 7], [4, 8]], [[1, 2], [6, 9]]], 0, axis=(0, 1)),
    ],
)
def test_a_broadcast_call_is_listed_as_several_tests(outcome, call):
    assert "several tests" in outcome(call)
