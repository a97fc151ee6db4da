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
        PEOPLE.groupby(["a", "b"]).size(),
        PEOPLE.value_counts().reset_index(),
    ],
)
def test_every_layout_gives_the_result_of_the_subjects(data):
    for method, name in ((chisq, "p"), (mcnemar, "p"), (kappa, "weighted_kappa")):
        expected = getattr(method(PEOPLE, x="a", y="b"), name)
        assert getattr(method(data), name) == pytest.approx(expected)


def layouts(rows, columns):
    """The table of mcnemar.test's help page: as typed, and as an R table loads."""
    counts = np.array([[794, 150], [86, 570]])
    sides = [pd.CategoricalIndex(labels, labels) for labels in (rows, columns)]
    cells = pd.Series(counts.ravel(), pd.MultiIndex.from_product(sides, names=["a", "b"]))
    return pd.DataFrame(counts, pd.Index(rows, name="a"), columns), cells.reset_index(name="Freq")


@pytest.mark.parametrize(
    "table", [*layouts(["Yes", "No"], ["yes", "No"]), *layouts(["Yes", "No"], ["For", "Against"])]
)
def test_a_table_is_paired_by_position_as_in_r(table):
    assert mcnemar(table).statistic == pytest.approx(63**2 / 236)
    assert kappa(table).kappa == kappa([[794, 150], [86, 570]]).kappa


@pytest.mark.parametrize(
    "table",
    [
        *layouts([0, 1], [1, 2]),
        *layouts(["Yes", "No"], ["No", "Yes"]),
        *layouts(["Yes", "No"], ["no", "yes"]),
        TABLE.iloc[:2],
    ],
)
@pytest.mark.parametrize("method", [mcnemar, kappa])
def test_a_table_whose_labels_contradict_its_positions_is_refused(method, table):
    with pytest.raises(InputError, match=r"by position.*reindex"):
        method(table)


def test_ratings_that_are_paired_by_label_say_so():
    assert "paired by label" in kappa(CODES.assign(b=CODES["b"] + 1), x="a", y="b").notes[0]


def test_a_stratified_table_keeps_the_order_of_its_rows():
    rows = pd.MultiIndex.from_product([["s", "t"], ["Yes", "No"]], names=["site", "arm"])
    table = pd.DataFrame([[12, 5], [3, 9]] * 2, rows, ["Yes", "No"])
    report = check("cmh", table, strata="site")
    assert report.quantities["odds_ratio"].r == pytest.approx(12 * 9 / (5 * 3))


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
        (kappa, pd.DataFrame({"a": range(1, 6), "b": [1, 3, 1, 6, 9]}), "one subject"),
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
        ("kappa", TABLE.rename(columns=str.upper), {"python": "statsmodels"}),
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
