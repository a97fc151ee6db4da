import numpy as np
import pytest
from scipy import stats

from rparity.harness import check, load_data
from rparity.methods import InputError

PAIR = {"x": "mpg", "y": "qsec"}


def values(result):
    return {"estimate": result.statistic, "p": result.pvalue}


def test_scipys_calls_agree(cars, agreeing):
    x, noise = np.random.default_rng(2).normal(size=(2, 40))

    def analysis():
        stats.pearsonr(cars.mpg, cars.wt, alternative="less")
        stats.pointbiserialr(cars.am == 1, cars.mpg)
        stats.spearmanr(x, x + noise)
        stats.spearmanr(cars[["mpg", "cyl"]])
        stats.kendalltau(cars.mpg, cars.cyl)
        stats.kendalltau(x, x + noise)
        stats.kendalltau(x[:30], (x + noise / 20)[:30])

    spearman = agreeing(analysis, 7)[2]
    assert "exact = FALSE" in spearman.causes[0].text


def test_another_kendalls_tau_is_unchecked(cars, outcome):
    assert "variant" in outcome(lambda: stats.kendalltau(cars.mpg, cars.cyl, variant="c"))


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("Spearman's", lambda d: stats.spearmanr(d.mpg, d.qsec)),
        ("Kendall's", lambda d: stats.kendalltau(d.mpg, d.qsec)),
        ("No known", lambda d: stats.pearsonr(d.mpg, np.log(d.qsec))),
    ],
)
def test_a_mistake_is_caught(cars, caught, words, mistake):
    caught(words, "cor", cars, values(mistake(cars)), **PAIR)


def test_pairwise_deletion_is_named(caught):
    air, columns = load_data("r:datasets::airquality"), ["Ozone", "Solar.R", "Wind"]
    caught("pairwise", "cor", air, "scipy", columns=columns, use="everything")
    check(
        "cor", air, columns=columns, use="complete.obs", options={"method": "spearman"}
    ).assert_ok()


def test_a_constant_is_diagnosed(cars):
    report = check("cor", cars.assign(qsec=1.0), **PAIR)
    assert report.verdict == "inconclusive", report
    assert "constant" in report.causes[0].text


def test_a_lone_column_is_refused(cars):
    with pytest.raises(InputError, match="either x and y"):
        check("cor", cars, x="mpg")
