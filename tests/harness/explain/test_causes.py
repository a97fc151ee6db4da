"""A cause is named when it is demonstrated, and not otherwise."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import ndtr
from sklearn.linear_model import PoissonRegressor
from statsmodels.discrete.truncated_model import HurdleCountModel

from rparity.harness import check
from rparity.harness.explain.search import Search
from rparity.harness.sides.r import RSide
from rparity.methods import hurdle, logistic, poisson

FORMULA = "y ~ x + w"


def explained(counts, values, formula=FORMULA, **options):
    report = check("poisson", counts, formula=formula, python=values, **options)
    assert report.verdict == "differ"
    return [cause for cause in report.causes if not cause.about_r]


def codes(causes):
    return [cause.code for cause in causes]


@pytest.mark.parametrize(
    "slip",
    [
        lambda coef: coef * 1.002,
        lambda coef: coef * 0.9,
        lambda coef: coef + 0.001,
        lambda coef: coef.round(3),
    ],
    ids=["larger", "smaller", "shifted", "rounded"],
)
def test_an_arbitrary_slip_is_unexplained(counts, slip):
    fit = poisson(FORMULA, counts)
    (cause,) = explained(counts, {"coef": slip(fit.coef), "loglik": fit.loglik})
    assert cause.code == "unexplained"
    assert "On R's objective" in cause.text


def test_a_slip_that_only_just_fails_is_not_blamed_on_rounding(counts):
    coef = poisson(FORMULA, counts).coef * [1, 1.00011, 1]
    assert codes(explained(counts, {"coef": coef})) == ["unexplained"]


def test_a_change_that_only_leaves_the_wrong_cell_undetermined_is_no_cause():
    # Without its last row, group b has only zeros.
    data = pd.DataFrame({"y": [1, 3, 2, 5, 0, 0, 0, 2], "g": list("aaaabbbb")})
    wrong = {"coef": poisson("y ~ g", data).coef + np.array([0, 0.37])}
    assert codes(explained(data, wrong, "y ~ g")) == ["unexplained"]


def test_an_overflow_is_no_change_of_scale(counts):
    many = pd.concat([counts] * 3, ignore_index=True)
    assert poisson(FORMULA, many).aic > np.log(np.finfo(float).max)
    assert codes(explained(many, {"aic": np.inf})) == ["unexplained"]


def test_other_data_are_no_cause_unless_they_give_every_quantity(counts):
    fit = poisson(FORMULA, counts[:-1])
    values = {"coef": fit.coef, "se": fit.se * [1, 2, 3]}
    assert codes(explained(counts, values)) == ["unexplained"]


def test_a_kind_of_standard_error_claims_only_what_follows_from_it(counts):
    fit = smf.poisson(FORMULA, counts).fit(disp=0, cov_type="HC0")
    values = {"coef": fit.params, "se": fit.bse, "p": fit.pvalues, "aic": fit.aic + 0.37}
    errors, rest = explained(counts, values)
    assert errors.text.startswith("In se and p, R gives Python's values with sandwich")
    assert "the gap in aic." in rest.text


def test_a_tiny_p_from_another_fit_is_not_blamed_on_a_subtraction(counts):
    large = counts.assign(y=30 * counts.y)
    p = poisson("y ~ x", large).p
    assert p.max() < 1e-17
    assert codes(explained(large, {"p": p + 1e-20}, "y ~ x")) == ["unexplained"]


def test_a_ratio_of_counts_that_one_of_many_tries_hits_is_unexplained(counts):
    # Rounding gives this share, but so does any mistake that moves as many rows.
    python = {"share": (counts.x.round() > 0).mean()}
    report = check(data=counts, python=python, r="function(data) list(share = mean(data$x > 0))")
    assert codes(report.causes) == ["unexplained"]


def test_the_correction_of_robust_errors_is_not_blamed_on_ddof(counts):
    python = {"se": np.array([0.1234, 0.4321, 0.777]) * np.sqrt(1999 / 1997)}
    r = "function(data) list(se = c(0.1234, 0.4321, 0.777))"
    (cause,) = check(data=pd.DataFrame({"x": range(2000)}), python=python, r=r).causes
    assert "sqrt(1999/1997)" in cause.text
    assert "ddof" not in cause.fix


@pytest.mark.parametrize(
    "values",
    [
        {"coef": [np.nan] * 3, "n": 120},
        {"coef": [1, np.inf, 0.1]},
        {"coef": [245.6, 1e-35, -10.2], "loglik": -5e115},
        {"loglik": np.nan},
    ],
    ids=["NaN", "infinite", "diverged", "nothing but NaN"],
)
def test_a_failed_fit_is_named_without_a_rerun(counts, values, monkeypatch):
    runs, answer = [], RSide.answer
    monkeypatch.setattr(RSide, "answer", lambda r, **how: runs.append(how) or answer(r, **how))
    assert codes(explained(counts, values)) == ["python-failed"]
    assert not any(how.get("options") or how.get("start") for how in runs)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + w - 1"])
def test_another_model_is_a_specification(counts, formula):
    assert codes(explained(counts, {"coef": poisson(formula, counts).coef})) == ["specification"]


def test_a_case_may_expect_the_broader_code(counts):
    python = {"coef": poisson("y ~ x + w - 1", counts).coef}
    expect = {"verdict": "differ", "cause": "default-option"}
    assert check("poisson", counts, formula=FORMULA, python=python, expect=expect).ok


def test_exchanged_successes_and_failures_are_named(counts):
    fit = logistic("cbind(w, y) ~ x", counts, link="cloglog")
    python = {"coef": fit.coef, "p": fit.p}
    report = check("logistic", counts, formula="cbind(y, w) ~ x", link="cloglog", python=python)
    assert [x.code for x in report.causes if not x.about_r] == ["reference-level"]


def test_an_exact_rank_test_despite_ties_is_named(counts):
    python = stats.wilcoxon(counts.y[:20], counts.w[:20], method="exact", alternative="greater")
    options = {"x": "y", "y": "w", "paired": True, "alternative": "greater"}
    assert codes(check("wilcox", counts[:20], python=python, **options).causes) == ["ties"]


@pytest.mark.parametrize(
    ("tol", "noise", "code"), [(3e-3, 0, "python-stopped-early"), (1e-10, 3e-3, "unexplained")]
)
def test_estimates_alone_stopped_early_only_if_their_rule_allows_it(counts, tol, noise, code):
    columns = counts[["x", "w"]] + noise * np.random.default_rng(1).normal(size=(120, 2))
    fit = PoissonRegressor(alpha=0, tol=tol).fit(columns, counts.y)
    assert codes(explained(counts, fit)) == [code]


def test_the_search_stops_at_a_count_of_reruns(counts, monkeypatch):
    monkeypatch.setattr(Search, "most_reruns", 2)
    (cause,) = explained(counts, {"coef": poisson(FORMULA, counts.round(1)).coef})
    assert "stops at 2 reruns" in cause.text


@pytest.mark.filterwarnings("ignore:Maximum Likelihood")
def test_stopping_early_does_not_excuse_another_fault(counts):
    model = smf.poisson(FORMULA, counts)
    fit = model.fit(poisson(FORMULA, counts).coef.to_numpy() + 0.005, maxiter=1, disp=0)
    values = {"coef": fit.params, "loglik": fit.llf, "se": fit.bse * [1, 2, 3]}
    early, rest = explained(counts, values)
    assert (early.code, rest.code) == ("python-stopped-early", "unexplained")
    assert "the gap in se." in rest.text


def test_a_failed_fit_of_another_model_gets_both_causes(counts):
    fit = hurdle("y ~ x", counts, zero_dist="poisson")
    model = HurdleCountModel(counts.y, sm.add_constant(counts[["x"]]))
    with pytest.warns(UserWarning, match="converge"):
        failed = model.fit(fit.coef.to_numpy()[[2, 3, 0, 1]] + 0.5, maxiter=1, disp=0)
    report = check("hurdle", counts, formula="y ~ x", python=failed)
    assert codes(report.causes)[:2] == ["default-option", "python-stopped-early"]


def test_two_faults_that_each_move_every_number_are_both_named(counts):
    fit = smf.poisson("y ~ x + g", counts).fit(disp=0)
    causes = explained(counts, {"coef": fit.params, "se": fit.bse}, "y ~ x + g", weights="w")
    assert sorted(codes(causes)) == ["default-option", "reference-level"]


@pytest.mark.parametrize(("share", "kind"), [(0, "ridge"), (1, "lasso")])
def test_a_penalty_is_recognised_with_its_weight(counts, share, kind):
    model = smf.glm(FORMULA, counts, family=sm.families.Poisson())
    fit = model.fit_regularized(alpha=np.array([0, 0.1, 0.1]), L1_wt=share, maxiter=1000)
    (cause,) = explained(counts, {"coef": np.asarray(fit.params)})
    assert f"a {kind} penalty on the slopes, with a weight of 12." in cause.text


def test_p_values_lost_in_a_subtraction_are_named(counts):
    large = counts.assign(y=10 * counts.y)
    fit = poisson(FORMULA, large)
    (cause,) = explained(large, {"p": 2 * (1 - ndtr(abs(fit.coef / fit.se)))})
    assert "1 - cdf" in cause.text


def test_a_lost_row_is_found_without_a_count(counts):
    fit = poisson(FORMULA, counts.drop(index=56))
    (cause,) = explained(counts, {"coef": fit.coef, "se": fit.se})
    assert "without row 57" in cause.text


def test_a_row_counted_twice_is_found(counts):
    fit = poisson(FORMULA, counts.iloc[[0, *range(len(counts))]])
    (cause,) = explained(counts, {"n": fit.n, "coef": fit.coef})
    assert "the first row counted twice" in cause.text


def test_frequency_weights_change_only_the_bic(counts):
    fit = smf.glm(FORMULA, counts, family=sm.families.Poisson(), freq_weights=counts.w).fit()
    assert codes(explained(counts, fit, weights="w")) == ["divisor"]


def test_a_shape_that_no_convention_expects_is_still_a_report(counts):
    values = {"coef": np.ones((2, 2)), "theta": [1.0, 2.0], "se": "large"}
    report = check("negbin", counts, formula=FORMULA, python=values)
    assert (report.verdict, report.causes[0].code) == ("differ", "unexplained")


def test_na_from_a_missing_value_in_r_is_not_blamed_on_python(counts):
    data = counts.assign(w=counts.w.where(counts.index != 5), x=counts.x.where(counts.index != 9))
    report = check(
        data=data, python={"m": data.x.mean()}, r="function(data) list(m = mean(data$x))"
    )
    assert ["lack x" in cause.text and "na.rm" in cause.fix for cause in report.causes] == [True]


def test_the_search_survives_durations_and_weights_that_are_no_column(counts):
    data = counts[["x"]].assign(wait=np.timedelta64(2, "D"))
    data.loc[0, "x"] = np.nan
    fit = {"df": 2, "coef": 1.37, "se": 2.5, "loglik": -3.3, "n": 121}
    r = "function(data, weights) list(df = 2, coef = 1.6, se = 2.5, loglik = -3.3, n = 120)"
    report = check(data=data, python=fit, r=r, weights="equal")
    assert [cause.code for cause in report.causes] == ["unexplained"]


def test_a_statistic_at_the_end_of_its_range_names_no_cause():
    data = pd.DataFrame({"x": np.random.default_rng(1).gamma(30, 10, 150)})
    result = stats.kstest(data.x, "gamma", args=(30, 0, 0.1))
    report = check("ks", data, x="x", distribution="gamma", parameters=[30, 0.1], python=result)
    assert codes(report.causes) == ["unexplained"]


def test_common_slips_by_hand_are_named():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"p": rng.random(40), "t": rng.exponential(size=40)})
    data = data.assign(status=1 + (data.p > 0.3), x=data.t.mask(data.p > 0.8))
    died = data[data.status == 2]
    curve = sm.SurvfuncRight(died.t, died.status == 2)
    survival = {"formula": "Surv(t, status) ~ 1", "conf_type": "log-log"}
    adjusted = {"adjusted": (data.p * 40 / data.p.rank()).clip(upper=1)}
    se = {"se": data[["x"]].std() / np.sqrt(len(data))}
    reports = {
        "censored rows": check("survfit", data, python=curve, **survival),
        "running minimum": check("p_adjust", data, p="p", method="BH", python=adjusted),
        "standard error's n": check("describe", data, columns=["x"], python=se),
    }
    for words, report in reports.items():
        assert words in report.causes[0].text


def test_a_test_of_the_groups_in_the_other_order_is_named_without_data():
    python = {"statistic": -2.31, "p": 0.031, "conf_int": [-4.5, -0.25]}
    r = "function(data) list(statistic = 2.31, p = 0.031, conf_int = c(0.25, 4.5))"
    report = check(data=pd.DataFrame({"a": [1]}), python=python, r=r)
    assert [cause.code for cause in report.causes] == ["reference-level"]
