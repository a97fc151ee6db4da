import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, StatisticalWarning, coxph

AGE_SEX = "Surv(time, status) ~ age + sex"


def test_three_deaths_solved_by_hand():
    # The likelihood r / (2r + 1) x 1 / (r + 1) is greatest where 2r^2 = 1.
    fit = coxph("Surv(t, e) ~ x", pd.DataFrame({"t": [1, 2, 3], "e": 1, "x": [1, 0, 1]}))
    r = np.sqrt(0.5)
    assert fit.hazard_ratio["x"] == pytest.approx(r, rel=1e-12)
    assert fit.loglik == pytest.approx(np.log(r / (2 * r + 1) / (r + 1)))
    jumps = [1 / (2 * r + 1), 1 / (r + 1), 1 / r]
    assert list(fit.baseline_hazard["hazard"]) == pytest.approx(np.cumsum(jumps))
    assert fit.concordance == pytest.approx(1.5 / 3)


@pytest.mark.parametrize(
    ("ties", "chance"), [("breslow", 1 / 16), ("efron", 1 / 12), ("exact", 1 / 6)]
)
def test_two_tied_deaths_among_four_by_hand(ties, chance):
    data = pd.DataFrame({"t": [1, 1, 2, 2], "e": [1, 1, 0, 0], "x": [0, 1, 0, 1]})
    assert coxph("Surv(t, e) ~ x", data, ties=ties).loglik == pytest.approx(np.log(chance))


def test_the_reported_disagreement_over_ties(field):
    data, expect = field("coxph-breslow-vs-efron")
    fit = coxph(expect["formula"], data)
    assert fit.coef.to_dict() == pytest.approx(expect["r"]["coefficients"], rel=1e-8)
    assert fit.se.to_dict() == pytest.approx(expect["r"]["se(coef)"], rel=1e-8)
    breslow = coxph(expect["formula"], data, ties="breslow")
    assert list(breslow.coef) == pytest.approx(expect["peer"]["params"], rel=1e-8)


def test_the_reported_disagreement_over_the_baseline(field):
    data, expect = field("coxph-baseline-centring")
    for options, side in (expect["options"], "r"), ({}, "r_aligned"):
        baseline = coxph(expect["formula"], data, **options).baseline_hazard.set_index("time")
        hazard = baseline["hazard"][expect["r"]["time"]]
        assert list(hazard) == pytest.approx(expect[side]["hazard"], rel=1e-7)


def test_the_reported_disagreement_over_proportionality(field):
    data, expect = field("coxph-zph-different-test")
    zph = coxph(expect["formula"], data).zph
    for term, row in expect["r"]["table"].items():
        assert zph.loc[term].to_dict() == pytest.approx(row, rel=1e-6)


def test_times_that_differ_by_rounding_are_tied(lung):
    noise = 1 + np.random.default_rng(0).uniform(0, 1e-13, len(lung))
    tied, noisy = (
        coxph("Surv(month, status) ~ age", d)
        for d in (lung, lung.assign(month=lung["month"] * noise))
    )
    assert noisy.loglik == tied.loglik


def test_splitting_follow_up_changes_nothing(lung):
    early = lung.assign(
        start=0,
        time=lung["time"].clip(upper=200),
        dead=lambda d: (lung["time"] <= 200) & (d["status"] == 2),
    )
    late = lung[lung["time"] > 200].assign(start=200, dead=lambda d: d["status"] == 2)
    split = coxph("Surv(start, time, dead) ~ age + sex", pd.concat([early, late]))
    whole = coxph(AGE_SEX, lung)
    pd.testing.assert_series_equal(split.se, whole.se, rtol=1e-10)
    assert split.concordance == pytest.approx(whole.concordance)


def test_rows_that_leave_do_not_swamp_those_that_stay(lung):
    # The second cohort enters after the first has gone, with risks e^60 times as great.
    first = lung.assign(start=0, shift=0.0)
    second = lung.assign(start=2000, time=lung["time"] + 2000, shift=60.0)
    both = coxph(
        "Surv(start, time, status) ~ age + sex + offset(shift)", pd.concat([first, second])
    )
    pd.testing.assert_series_equal(both.coef, coxph(AGE_SEX, lung).coef, rtol=1e-10)


def test_a_level_without_events_has_an_infinite_coefficient(lung):
    with pytest.warns(StatisticalWarning, match="monotone.*spared has no finite"):
        fit = coxph(f"{AGE_SEX} + spared", lung)
    without = coxph(AGE_SEX, lung[lung["spared"] == 0])
    assert fit.coef["spared"] == -np.inf
    assert fit.hazard_ratio["spared"] == 0
    pd.testing.assert_series_equal(fit.se[:2], without.se, rtol=1e-10)
    assert fit.loglik == pytest.approx(without.loglik, rel=1e-12)
    assert "not determined" in [
        t.get_text()
        for t in fit.figures()["Hazard ratios"].findobj(lambda a: hasattr(a, "get_text"))
    ]


def test_a_reference_level_without_events_sends_the_others_to_infinity(lung):
    data = lung.assign(g=np.where(lung["spared"], "a", np.where(lung["sex"] == 1, "b", "c")))
    with pytest.warns(StatisticalWarning, match="monotone"):
        fit = coxph("Surv(time, status) ~ g + age", data)
    assert list(fit.coef[:2]) == [np.inf, np.inf]
    assert fit.coef["age"] == pytest.approx(coxph(AGE_SEX, lung[lung["spared"] == 0]).coef["age"])


def test_a_covariate_that_orders_the_events_is_infinite(lung):
    with pytest.warns(StatisticalWarning, match="monotone"):
        fit = coxph("Surv(time, status) ~ age + leak", lung.assign(leak=-lung["time"]))
    assert fit.coef["leak"] == np.inf


def test_a_slope_crossed_with_strata_is_that_of_each_stratum_alone(lung):
    fit = coxph("Surv(time, status) ~ age:strata(sex)", lung)
    women = lung[lung["sex"] == 2]
    alone = coxph("Surv(time, status) ~ age", women)
    assert fit.coef["age:strata(sex)sex=2"] == pytest.approx(alone.coef["age"])
    pd.testing.assert_series_equal(fit.predict(women), fit.fitted[women.index])


def test_predictions_for_new_rows_are_the_fitted_values(lung):
    fit = coxph("Surv(time, status) ~ poly(age, 2) + factor(ph.ecog) + offset(known)", lung)
    risk = fit.predict(lung, type="risk")
    assert risk.isna().sum() == 1
    pd.testing.assert_series_equal(np.log(risk.dropna()), fit.fitted)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("time ~ age", {}, "response is Surv"),
        ("Surv(time, status == 9) ~ age", {}, "has no events"),
        (AGE_SEX, {"weights": "spared"}, "row 1: 'spared' is 0"),
        (AGE_SEX, {"ties": "exact", "robust": True}, "no weights or robust errors"),
        (AGE_SEX, {"cluster": "insts"}, "Did you mean 'inst'"),
        (f"{AGE_SEX} + cluster(inst)", {"cluster": "sex"}, "one cluster"),
        ("Surv(known, time, status) ~ age", {"robust": True}, "one subject's"),
        ("Surv(time - 1e-10, time, status) ~ age", {}, "row 1: start and stop differ only"),
    ],
)
def test_bad_input_is_refused(lung, formula, options, words):
    with pytest.raises(InputError, match=words):
        coxph(formula, lung, **options)


def test_exact_ties_that_would_take_hours_are_refused():
    data = pd.DataFrame({"t": np.arange(60_000) % 2, "e": 1, "x": np.arange(60_000) % 7})
    with pytest.raises(InputError, match='Use ties="efron"'):
        coxph("Surv(t, e) ~ x", data, ties="exact")
