"""Leave-one-out validation."""

import math

import numpy as np
import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.methods import InputError, StatisticalWarning, loocv
from rparity.reference import evaluate


def test_a_groups_prediction_is_the_proportion_of_its_other_rows(agrees):
    # Group a has 3 cases of 5, so without one of them it predicts 1/2, the threshold itself.
    data = pd.DataFrame({"g": list("aaaaabbbbbbb"), "y": [1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0]})
    result = loocv("y ~ g", data)
    assert list(result.predictions) == pytest.approx(
        [1 / 2] * 3 + [3 / 4] * 2 + [1 / 3] * 3 + [1 / 2] * 4
    )
    # Only the three cases of a reach any control, and they tie with the four of b.
    assert result.auc == pytest.approx(3 * 4 / 2 / 36)
    assert result.confusion.to_numpy().tolist() == [[4, 6], [2, 0]]
    agrees("loocv", data, formula="y ~ g")


def test_predictions_are_those_of_a_plain_loop_over_glm(patients):
    code = """function(data) sapply(seq_len(nrow(data)), function(i) predict(
      glm(y ~ x + g + offset(z), binomial, data[-i, ], epsilon = 1e-12), data[i, ], "response"))"""
    result = loocv("y ~ x + g + offset(z)", patients)
    assert list(result.predictions) == pytest.approx(list(evaluate(code, patients)), abs=1e-9)


def test_real_data_agree(agrees):
    agrees("loocv", load_data("r:MASS::Pima.tr2").tail(150), formula="type ~ glu + bmi + bp")


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ I(x > 4)"], ids=["complete", "quasi"])
def test_the_row_that_prevents_separation_is_predicted_wrong_with_certainty(agrees, formula):
    y = [0, 0, 0, 0, 1, 1, 1, 1, 1, 0] if formula == "y ~ x" else [0, 1, 0, 1, 0, 1, 1, 1, 1, 0]
    data = pd.DataFrame({"x": np.arange(10.0), "y": y})
    with pytest.warns(StatisticalWarning, match="exactly 0 or 1 for 1 held-out row.*row 10"):
        assert loocv(formula, data).predictions.iloc[-1] == 1
    agrees("loocv", data, formula=formula)


def test_under_complete_separation_only_the_rows_at_the_gap_are_unknown(agrees):
    data = pd.DataFrame({"x": np.arange(6.0), "y": [0, 0, 0, 1, 1, 1]})
    with pytest.warns(StatisticalWarning, match="not determined"):
        result = loocv("y ~ x", data)
    assert list(result.predictions) == pytest.approx([0, 0, np.nan, np.nan, 1, 1], nan_ok=True)
    assert math.isnan(result.auc)
    agrees("loocv", data, "inconclusive", formula="y ~ x")


def test_a_category_of_one_row_has_no_prediction(agrees, patients):
    patients.loc[6, "g"] = "only"
    with pytest.warns(StatisticalWarning, match="first row 7"):
        assert list(np.flatnonzero(loocv("y ~ x + g", patients).predictions.isna())) == [6]
    agrees("loocv", patients, "inconclusive", formula="y ~ x + g")


def test_the_number_of_jobs_changes_nothing():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(2600, 4))).add_prefix("x").assign(y=np.arange(2600) % 2)
    one, two = (loocv("y ~ .", data, jobs=jobs).predictions for jobs in (1, 2))
    assert one.equals(two)


def test_a_single_class_and_endless_work_are_refused(patients):
    with pytest.raises(InputError, match="single class"):
        loocv("y ~ x", patients.assign(y="ill"))
    with pytest.raises(InputError, match="sample of the rows"):
        loocv("y ~ x", patients.sample(400_000, replace=True, random_state=0))
