"""A table or a vector of counts is the data where x is left out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rparity.harness import check, load_data
from rparity.methods import InputError, chisq, kappa, mcnemar
from rparity.reference import evaluate

_rng = np.random.default_rng(1)
PEOPLE = pd.DataFrame(_rng.choice(["high", "low", "mid"], (200, 2)), columns=["a", "b"])
CODES = pd.DataFrame(_rng.integers(3, size=(200, 2)), columns=["a", "b"])
TABLE = pd.crosstab(PEOPLE["a"], PEOPLE["b"])


@pytest.mark.parametrize(
    "data",
    [
        TABLE,
        TABLE.to_numpy(),
        TABLE.to_numpy().tolist(),
        TABLE.reset_index(),
        TABLE.iloc[:, ::-1],
        PEOPLE.groupby(["a", "b"]).size(),
        PEOPLE.value_counts().reset_index(),
    ],
)
def test_every_layout_gives_the_result_of_the_subjects(data):
    for method, name in ((chisq, "p"), (mcnemar, "p"), (kappa, "weighted_kappa")):
        expected = getattr(method(PEOPLE, x="a", y="b"), name)
        assert getattr(method(data), name) == pytest.approx(expected)


def test_a_crosstab_that_lacks_categories_is_matched_by_label():
    ratings = pd.DataFrame({"a": [1, 2, 2, 10, 10, 1], "b": [2.0, 2, 3, 10, 10, 3]})
    table = pd.crosstab(ratings["a"], ratings["b"])
    assert kappa(table).weighted_kappa == kappa(ratings, x="a", y="b").weighted_kappa


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ([20, 15, 25], {}),
        (np.array([[20, 15, 25]]), {}),
        (pd.Series({"A": 20, "B": 15, "C": 25}), {}),
        (pd.DataFrame({"kind": list("ABC"), "seen": [20, 15, 25]}), {"x": "seen"}),
    ],
)
def test_a_vector_is_tested_against_rescaled_probabilities(data, options):
    fit = chisq(data, p=[2, 1, 3], rescale_p=True, **options)
    assert fit.p == pytest.approx(stats.chisquare([20, 15, 25], [20, 10, 30]).pvalue)


@pytest.mark.parametrize(
    ("method", "data", "message"),
    [
        (chisq, PEOPLE, "hold no counts"),
        (chisq, CODES, "look like subjects"),
        (chisq, CODES["a"], "look like subjects"),
        (kappa, CODES.to_numpy()[:9], "look like subjects"),
        (chisq, PEOPLE.assign(age=range(200)), "labels repeat"),
        (chisq, pd.crosstab(PEOPLE["a"], PEOPLE["b"], margins=True), "margins=False"),
        (chisq, pd.crosstab(CODES["a"], PEOPLE["b"]).reset_index(), "categories or counts"),
        (chisq, CODES.value_counts().reset_index(), "categories or counts"),
        (chisq, TABLE / 7, "must be a whole number"),
        (chisq, np.arange(8).reshape(2, 2, 2), "1 or 2 dimensions"),
        (mcnemar, TABLE.to_numpy()[:2], "must be square"),
    ],
)
def test_what_may_not_be_a_table_gets_a_message(method, data, message):
    with pytest.raises(InputError, match=message):
        method(data)


def test_tables_load_from_files(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv")
    code = """function(data, to) {
      saveRDS(table(data), file.path(to, "t.rds"))
      saveRDS(unclass(table(data)), file.path(to, "m.rds"))
      saveRDS(c(table(data$a)), file.path(to, "v.rds")); 1
    }"""
    evaluate(code, PEOPLE, to=tmp_path)
    for name in ("t.csv", "t.rds", "m.rds"):
        assert chisq(load_data(tmp_path / name)).observed.equals(chisq(TABLE).observed)
    assert chisq(load_data(tmp_path / "v.rds")).observed.to_dict() == TABLE.sum(axis=1).to_dict()


@pytest.mark.parametrize(
    ("method", "data", "options"),
    [
        ("chisq", TABLE, {"python": "scipy"}),
        ("chisq", TABLE, {"python": lambda data: {"p": stats.chi2_contingency(data).pvalue}}),
        ("chisq", [89, 37, 30], {"python": "scipy", "p": [4, 2, 2], "rescale_p": True}),
        ("kappa", TABLE.iloc[:2, ::-1], {"python": "statsmodels"}),
        ("mcnemar", [[794, 150], [86, 570]], {}),
        ("fisher", [[3, 1], [1, 3]], {"alternative": "g"}),
        ("cmh", "r:datasets::UCBAdmissions", {"correct": False}),
    ],
)
def test_counts_agree_with_r(method, data, options):
    assert check(method, data, **options).verdict == "agree"


def test_r_is_given_the_table_in_its_own_orientation():
    counts = np.array([[[12, 5], [3, 9]], [[4, 7], [10, 6]]])
    direct = (
        "function(data, a) unname(c(fisher.test(a[, , 1])$p.value, mantelhaen.test(a)$estimate))"
    )
    p, odds = evaluate(direct, CODES, a=counts)
    assert check("fisher", counts[:, :, 0]).quantities["p"].r == pytest.approx(p)
    assert check("cmh", counts).quantities["odds_ratio"].r == pytest.approx(odds)
