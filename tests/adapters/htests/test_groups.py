import numpy as np
import pytest
from scipy import stats

from rparity.harness import check
from rparity.methods import InputError

BY_RACE = {"formula": "age ~ race"}


@pytest.fixture
def ages(births):
    return [rows.age.astype(float) for _, rows in births.groupby("race")]


def test_scipys_calls_agree(ages, cars, agreeing):
    def analysis():
        stats.kruskal(*ages)
        stats.kruskal([*ages[0], np.nan], ages[1], nan_policy="omit")
        stats.friedmanchisquare(cars.gear, cars.carb, cars.cyl)
        stats.levene(*ages)
        stats.levene(*ages, center="mean")
        stats.bartlett(*ages)
        stats.fligner(*ages)

    agreeing(analysis, 7)


def test_a_centre_that_r_lacks_is_unchecked(ages, outcome):
    assert "center" in outcome(lambda: stats.fligner(*ages, center="mean"))


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("group's mean", lambda ages: stats.levene(*ages, center="mean")),
        ("Bartlett's", lambda ages: stats.bartlett(*ages)),
        ("No known", lambda ages: stats.levene(*map(np.log, ages))),
    ],
)
def test_a_mistake_in_variances_is_caught(births, ages, caught, words, mistake):
    caught(words, "variances", births, mistake(ages), **BY_RACE)


def test_kruskals_statistic_without_its_correction_is_named(births, caught):
    ranks, n = births.age.rank().groupby(births.race), len(births)
    plain = 12 / (n * (n + 1)) * (ranks.sum() ** 2 / ranks.size()).sum() - 3 * (n + 1)
    caught("correction for ties", "kruskal", births, {"statistic": plain}, **BY_RACE)


def test_friedmans_statistic_without_its_correction_is_named(cars, caught):
    columns = ["gear", "carb", "cyl"]
    plain = (cars[columns].rank(axis=1).sum() ** 2).sum() / len(cars) - 12 * len(cars)
    caught("correction for ties", "friedman", cars, {"statistic": plain}, columns=columns)


@pytest.mark.parametrize("method", ["kruskal", "variances"])
def test_a_constant_is_diagnosed_and_one_group_is_refused(births, method):
    assert check(method, births.assign(age=20), **BY_RACE).verdict == "inconclusive"
    with pytest.raises(InputError, match="fewer than two groups"):
        check(method, births.assign(race=1), **BY_RACE)
