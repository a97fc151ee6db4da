"""How answers are read, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, StatisticalWarning, grm, grm_bayes

ITEMS = ["q3_12", "q5_12", "q6_12", "q9_12", "q12_12"]
WORDS = ["never", "once", "sometimes", "often", "daily"]


def in_words(column, ordered=True):
    return pd.Categorical.from_codes(column.fillna(-1).astype(int), WORDS, ordered=ordered)


def test_merging_is_the_same_as_recoding_whatever_the_answers_are_called(pilot):
    recoded = grm(pilot[ITEMS].clip(1, 3))
    numbers = grm(25 * pilot[ITEMS], merge=[[0, 25], [75, 100]])
    words = grm(pilot[ITEMS].apply(in_words), merge=[["never", "once"], ["often", "daily"]])
    for fit in (numbers, words):
        pd.testing.assert_frame_equal(fit.thresholds, recoded.thresholds)
        assert fit.diagnoses == ()
    assert words.categories["q3_12"] == ["never/once", "sometimes", "often/daily"]


def test_a_code_for_no_answer_is_pointed_out(pilot):
    with pytest.warns(StatisticalWarning, match="Nobody answered 5 to 98 for 'q3_12'"):
        grm(pilot[ITEMS].fillna({"q3_12": 99}))


def test_an_unused_last_category_is_noted(pilot):
    fit = grm(pilot[ITEMS].assign(q3_12=pilot["q3_12"].clip(upper=3)))
    assert any("'q3_12' (0, 1, 2, 3)" in note for note in fit.notes)


def test_a_dot_means_every_column_that_is_no_item_and_an_intercept_is_implied(pilot):
    dotted, spelled = (
        grm(pilot, items=ITEMS, formula=f) for f in ("~ .", "~ dmft_12 + income - 1")
    )
    pd.testing.assert_series_equal(dotted.coef, spelled.coef)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"items": ITEMS[:2]}, "needs 3 items"),
        ({"q3_12": 1, "q5_12": np.nan, "q6_12": 0}, {}, "needs 3 items"),
        ({}, {"items": [*ITEMS, "q7"]}, "no column 'q7'"),
        ({}, {"items": None}, "'income' holds text"),
        ({"q3_12": 0.5}, {}, "row 1: 'q3_12' is 0.5"),
        ({"q3_12": np.inf}, {}, "infinite"),
        ({"q3_12": np.arange(200)}, {}, "200 categories"),
        ({"q3_12": lambda d: in_words(d["q3_12"], ordered=False)}, {}, "have no order"),
        ({}, {"merge": [1, 3]}, "Merge only neighbours"),
        ({}, {"merge": [7, 8]}, "no item has any"),
        ({}, {"formula": "q3_12 ~ income"}, "explains the trait"),
        ({}, {"formula": "~ q3_12"}, "is an item"),
        ({}, {"formula": "~ offset(dmft_12)"}, "offset"),
        (dict.fromkeys(ITEMS, np.nan), {}, "too few to fit"),
    ],
)
@pytest.mark.parametrize("fit", [grm, grm_bayes])
def test_bad_data_are_refused_with_the_cause(pilot, fit, change, options, message):
    with pytest.raises(InputError, match=message):
        fit(pilot.assign(**change), **{"items": ITEMS} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draws": 0}, "draws is 0"),
        ({"draws": 10**12}, "to 1,000,000"),
        ({"draws": 10**6}, "the limit is 20,000,000"),
        ({"warmup": -1}, "warmup is -1"),
        ({"chains": 1000}, "chains is 1,000"),
        ({"priors": {"coefs": 1}}, "Did you mean 'coef'"),
        ({"priors": {"coef": 0}}, "must be an SD"),
        ({"priors": {"coef": np.nan}}, "must be an SD"),
    ],
)
def test_bad_sampling_options_are_refused_at_once(pilot, options, message):
    with pytest.raises(InputError, match=message):
        grm_bayes(pilot, items=ITEMS, **options)


def test_too_many_parameters_are_refused_at_once():
    wide = pd.DataFrame(np.random.default_rng(0).integers(0, 5, (100, 400))).add_prefix("i")
    with pytest.raises(InputError, match="2,000 parameters"):
        grm(wide)
