import numpy as np
import pandas as pd
import pytest

from rparity.cases import simulate
from rparity.harness import check
from rparity.methods import InputError, StatisticalWarning, missingness


@pytest.fixture
def smokers():
    """10 of 40 complete rows smoke, and 15 of 20 incomplete ones."""
    smokes = ["yes"] * 10 + ["no"] * 30 + ["yes"] * 15 + ["no"] * 5
    return pd.DataFrame({"smokes": smokes, "gaps": [1, 2] * 20 + [np.nan] * 20})


@pytest.mark.parametrize(("correct", "cross"), [(False, 400), (True, 400 - 60 / 2)])
def test_a_two_by_two_table_is_as_by_hand_on_both_sides(smokers, correct, cross):
    statistic = check("missingness", smokers, correct=correct).quantities["statistic"]
    by_hand = 60 * cross**2 / (40 * 20 * 25 * 35)
    assert [statistic.python["smokes"], statistic.r["smokes"]] == pytest.approx([by_hand] * 2)


def test_a_variable_recorded_in_no_incomplete_row_is_not_tested(smokers):
    result = missingness(smokers)
    assert result.p.isna().to_dict() == {"smokes": False, "gaps": True}
    assert result.missing["gaps"] == result.n_incomplete == 20


@pytest.mark.parametrize(
    "options", [{}, {"bins": 0}, {"bins": 7, "columns": ["father_age", "snacks"]}]
)
def test_the_recruited_children_agree_with_r(options):
    check("missingness", "builtin:caries-recruited", **options).assert_ok()


def test_a_continuous_variable_is_cut_and_sparse_tables_are_diagnosed():
    with pytest.warns(StatisticalWarning, match="below 5.*dmft"):
        result = missingness(simulate("caries-recruited"))
    assert result.df["mother_age"] == 3
    assert result.p["age"] < 0.05


def test_real_data_agree_with_r():
    check("missingness", "r:MASS::survey").assert_ok()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (slice(40), {}, "no missing values"),
        (slice(40, None), {}, "no complete rows"),
        (slice(None), {"columns": ["smokes", "gap"]}, "Did you mean 'gaps'"),
        (slice(None), {"columns": ["gaps"]}, "at least two columns"),
        (slice(None), {"bins": 1}, "bins is 1"),
    ],
)
def test_bad_input_is_refused(smokers, rows, options, message):
    with pytest.raises(InputError, match=message):
        missingness(smokers.iloc[rows], **options)
