"""The models for two occasions estimate what they say they do."""

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, grm_change, grm_invariance

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

BEFORE, AFTER = ([f"i{j}_{time}" for j in range(1, 6)] for time in (1, 2))
OPTIONS = {"items": BEFORE, "followup": AFTER, "draws": 120, "warmup": 60, "chains": 2}
SLOPES, THRESHOLDS = [1.6, 2.0, 1.8, 2.2, 1.7], np.tile([0.0, 1.2], (5, 1))


@pytest.fixture(scope="module")
def simulate(answers):
    def draw(means, shift=0.0, n=600):
        rng = np.random.default_rng(5)
        x = pd.DataFrame({"x": rng.normal(1, 1, n), "later": rng.normal(2, 1, n)})
        first, fresh = rng.normal(size=(2, n))
        one, two = means(x)
        drifted = THRESHOLDS + np.array([[shift], [0], [0], [0], [0]])
        before = answers(rng, one + first, SLOPES, THRESHOLDS, "_1")
        after = answers(rng, two + 1.2 * (0.5 * first + 0.75**0.5 * fresh), SLOPES, drifted, "_2")
        return x.join([before, after])

    return draw


def assert_recovers(fit, **truth):
    rows = fit.posterior.loc[list(truth)]
    assert (abs(rows["mean"] - pd.Series(truth)) < 3 * rows["sd"]).all(), rows


def test_invariance_finds_the_item_that_drifts_and_the_change_in_the_trait(simulate):
    fit = grm_invariance(simulate(lambda x: (0, 0.4), 0.8), anchors=AFTER[2:], **OPTIONS)
    assert fit.confirmed == ["i1_1"]
    assert "i1_1" in fit.flagged
    truth = {"drift_a[i1_1]": 0, "drift_b[i1_1,1]": 0.8, "drift_b[i2_1,2]": 0}
    assert_recovers(fit, mean_change=0.4, sd_followup=1.2, correlation=0.5, **truth)
    difference = fit.thresholds.loc["i2_2", "b2"] - fit.thresholds.loc["i2_1", "b2"]
    assert fit.drift.loc[("i2_1", "b2"), "mean"] == pytest.approx(difference)
    change = fit.scores["followup"] - fit.scores["baseline"]
    assert change.mean() == pytest.approx(fit.posterior.loc["mean_change", "mean"], abs=0.02)


def test_model_1_does_not_take_an_effect_on_the_baseline_for_one_on_the_change(simulate):
    data = simulate(lambda x: (0.7 * x["x"], 0.7 * x["x"] + 0.3))
    fit = grm_change(data, formula="~ x", **OPTIONS)
    assert_recovers(fit, **{"change[x]": 0, "baseline[x]": 0.7, "change[(Intercept)]": 0.3})
    assert list(fit.coef.index) == ["change[(Intercept)]", "change[x]"]


def test_model_2_regresses_the_change_on_the_change_in_covariates(simulate):
    data = simulate(lambda x: (0.5 * x["x"], 0.5 * x["later"] - 0.3))
    fit = grm_change(data, formula="~ x", followup_formula="~ later", model=2, **OPTIONS)
    assert_recovers(fit, **{"change[x]": 0.5, "change[(Intercept)]": -0.3})
    by_hand = grm_change(
        data.assign(x=data["later"] - data["x"]), formula="~ x", model=2, **OPTIONS
    )
    np.testing.assert_allclose(by_hand.coef, fit.coef, atol=0.03)


def test_model_3_explains_each_occasion_and_frees_the_items_that_drift(simulate):
    data = simulate(lambda x: (0.5 * x["x"], 1 - 0.4 * x["later"]), 0.8)
    fit = grm_change(
        data, formula="~ x", followup_formula="~ later", model=3, drifting=["i1_2"], **OPTIONS
    )
    truth = {"baseline[x]": 0.5, "followup[later]": -0.4, "followup[(Intercept)]": 1}
    assert_recovers(fit, **truth, **{"b[i3_1,2]": 1.2, "b[i1_2,1]": 0.8})
    assert list(fit.discrimination.index) == [*BEFORE, "i1_2"]


@pytest.fixture(scope="module")
def small(simulate):
    return simulate(lambda x: (0.3, 0.3), n=150)


def test_anchors_alone_free_every_other_item(small):
    fit = grm_change(small, anchors=BEFORE[:3], **OPTIONS)
    assert list(fit.drift_tests.index) == BEFORE[3:]


def test_one_anchor_is_diagnosed_and_none_is_refused(small):
    fit = grm_invariance(small, anchors=["i1_1"], **OPTIONS)
    assert any("Only 1 anchor" in diagnosis for diagnosis in fit.diagnoses)
    for data, anchors in ((small, []), (small.assign(i1_2=1), ["i1_1"])):
        with pytest.raises(InputError, match="cannot be told from drift"):
            grm_invariance(data, anchors=anchors, **OPTIONS)


def test_an_answer_given_at_one_occasion_only_is_merged_for_an_item_that_may_drift(small):
    data = small.assign(i1_2=small["i1_2"].clip(upper=1), i3_2=small["i3_2"].clip(upper=1))
    fit = grm_invariance(data, anchors=BEFORE[2:], **OPTIONS)
    assert [fit.categories[name] for name in ("i1_1", "i3_1")] == [["0", "1"], ["0", "1", "2"]]
    assert any("2 for 'i1_1'" in diagnosis for diagnosis in fit.diagnoses)


def test_an_item_reversed_at_follow_up_drifts_and_cannot_be_an_anchor(small):
    data = small.assign(i1_2=2 - small["i1_2"])
    assert "i1_1" in grm_invariance(data, anchors=BEFORE[2:], **OPTIONS).confirmed
    with pytest.raises(InputError, match="'i1_1' runs with the trait at one occasion"):
        grm_invariance(data, anchors=BEFORE[:3], **OPTIONS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"followup": AFTER[:4]}, "same items in the same order"),
        ({"followup": BEFORE}, "listed 2 times"),
        ({"drifting": ["i9_1"]}, "`drifting` names 'i9_1'"),
        ({"drifting": ["i1_1"], "anchors": ["i1_2"]}, "in both"),
        ({"drifting": BEFORE}, "cannot be told from drift"),
        ({"followup_formula": "~ later"}, "model 1 uses only baseline"),
        ({"model": 2, "formula": "~ x", "followup_formula": "~ x + later"}, "column by column"),
        ({"model": 4}, "one of 1, 2, 3"),
    ],
)
def test_options_that_do_not_make_a_model_are_refused(small, options, message):
    with pytest.raises(InputError, match=message):
        grm_change(small, **OPTIONS | options)
