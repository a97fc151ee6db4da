import pandas as pd
import pytest
from scipy import stats
from scipy.stats.contingency import odds_ratio
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2

from rparity.harness import check

PAIR = {"x": "low", "y": "smoke"}


@pytest.fixture
def strata(births):
    return [pd.crosstab(rows.low, rows.smoke).to_numpy() for _, rows in births.groupby("race")]


def test_calls_agree(births, strata, agreeing):
    def analysis():
        stats.fisher_exact(pd.crosstab(births.low, births.ht))
        stats.fisher_exact([[5, 0], [1, 4]], "greater")
        odds_ratio([[75, 1], [2, 60]])
        odds_ratio([[5, 0], [1, 4]])
        Table2x2([[12, 5], [7, 9]])
        Table2x2([[12, 0], [7, 9]])
        tables = StratifiedTable(strata)
        tables.test_null_odds()
        tables.oddsratio_pooled_confint(0.1)
        balanced.test_null_odds(correction=True)

    balanced = StratifiedTable([[[5, 5], [5, 6]], [[3, 3], [4, 4]]])
    sample = agreeing(analysis, 10)[0]
    assert "sample odds ratio" in sample.causes[0].text


def test_a_table_keeps_its_data(strata):
    check(Table2x2(strata[0])).assert_ok()
    check(StratifiedTable(strata)).assert_ok()


def test_a_larger_table_has_an_exact_p_value_that_scipy_only_simulates(outcome):
    # By hand: of the 6 ways to split 4 subjects in halves, 2 keep the first category together.
    data = pd.DataFrame({"x": list("aabb"), "y": list("uuvw")})
    check("fisher", data, x="x", y="y", python={"p": 1 / 3}).assert_ok()
    assert "simulated" in outcome(lambda: stats.fisher_exact([[2, 0, 0], [0, 1, 1]]))


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("sample odds ratio", stats.fisher_exact),
        ("inverted", lambda table: odds_ratio(table[::-1])),
        ("No known", lambda table: odds_ratio(table + 1)),
    ],
)
def test_a_mistake_in_fishers_test_is_caught(births, caught, words, mistake):
    caught(words, "fisher", births, mistake(pd.crosstab(births.low, births.smoke)), **PAIR)


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("correct = FALSE", lambda tables: StratifiedTable(tables).test_null_odds()),
        ("inverted", lambda tables: StratifiedTable([each[::-1] for each in tables])),
        ("No known", lambda tables: StratifiedTable([each + 1 for each in tables])),
    ],
)
def test_a_mistake_in_strata_is_caught(births, strata, caught, words, mistake):
    caught(words, "cmh", births, mistake(strata), strata="race", **PAIR)


def test_strata_that_tell_nothing_are_diagnosed(births):
    report = check("cmh", births.assign(site=births.low), strata="site", **PAIR)
    assert report.verdict == "inconclusive", report
    assert "Too few strata" in report.causes[0].text
