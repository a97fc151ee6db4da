"""Posterior tables agree only when the draws can show it."""

import numpy as np
import pandas as pd
import pytest

from rparity.harness.base.failure import SideFailure
from rparity.harness.compare.posterior import judge_posterior, with_known_columns

SD = np.array([1e-6, 0.2, 1.0, 3e4])


def table(ess=4000.0, shift=0.0, stretch=1.0, **columns):
    mean, sd = 5 * SD + shift * SD, stretch * SD
    error = sd / np.sqrt(ess)
    summaries = {"mean": mean, "sd": sd, "lower": mean - 1.96 * sd, "upper": mean + 1.96 * sd}
    errors = {"mcse_sd": 0.71 * error, "mcse_lower": 2.67 * error, "mcse_upper": 2.67 * error}
    stated = {"mcse": error, "ess_bulk": ess, "rhat": 1.0, **errors}
    return pd.DataFrame(summaries | stated | columns, index=list("wxyz"))


def verdicts(python, r=None, **options):
    judged = judge_posterior(python, table() if r is None else r, **options)
    return set(judged.verdicts.to_numpy().ravel())


def test_a_gap_within_monte_carlo_error_agrees_at_any_scale():
    judged = judge_posterior(table(shift=0.03), table())
    assert (judged.verdicts == "agree").all(axis=None)
    assert judged.supported_margin == pytest.approx(0.03 + 3.09 * np.sqrt(2 / 4000), rel=0.01)
    assert judged.reason == ""


def test_a_gap_beyond_monte_carlo_error_differs_even_inside_the_margin():
    judged = judge_posterior(table(shift=0.15), table())
    assert set(judged.verdicts["mean"]) == {"differ"}
    assert set(judged.verdicts["sd"]) == {"agree"}


@pytest.mark.parametrize("stretch", [0.85, 1.15])
def test_a_wrong_spread_differs(stretch):
    judged = judge_posterior(table(stretch=stretch), table())
    assert set(judged.verdicts["sd"]) == {"differ"}
    assert set(judged.verdicts["mean"]) == {"agree"}


def test_one_wrong_interval_end_differs():
    python = table()
    python.loc["y", "upper"] += 0.4
    judged = judge_posterior(python, table())
    assert (judged.verdicts == "differ").sum().to_dict() == {
        "mean": 0,
        "sd": 0,
        "lower": 0,
        "upper": 1,
    }


@pytest.mark.parametrize("flaw", [{"ess": 60.0}, {"rhat": 1.2}, {"rhat": np.nan}])
def test_poor_draws_on_either_side_are_inconclusive_whatever_the_margin(flaw):
    assert verdicts(table(**flaw), margin=100) == {"inconclusive"}
    assert verdicts(table(), table(**flaw), margin=100) == {"inconclusive"}
    assert judge_posterior(table(**flaw), table()).supported_margin == np.inf


def test_a_margin_that_the_draws_cannot_support_is_inconclusive_and_says_which_they_can():
    judged = judge_posterior(table(150.0), table(150.0))
    assert set(judged.verdicts["mean"]) == {"inconclusive"}
    assert f"{judged.supported_margin:.2g} posterior SDs" in judged.reason
    assert verdicts(table(150.0), table(150.0), margin=judged.supported_margin) == {"agree"}


@pytest.mark.parametrize("ess", [1e-9, 1.0, 50.0, 101.0, 400.0, 1e3, 1e9])
def test_no_stated_error_makes_a_shifted_mean_agree(ess):
    judged = judge_posterior(table(ess, shift=0.17), table(), margin=5)
    assert "agree" not in set(judged.verdicts["mean"])


def test_no_stated_error_excuses_a_gross_difference():
    assert "differ" in verdicts(table(1e-9, shift=20, rhat=9.0))


@pytest.mark.parametrize("stated", [{}, {"mcse": 0.0}, {"mcse": np.nan}, {"ess_bulk": -1.0}])
def test_a_table_without_its_error_can_differ_but_not_agree(stated):
    bare = ["mean", "sd"]
    judged = judge_posterior(table()[bare].assign(**stated), table())
    assert set(judged.verdicts.to_numpy().ravel()) == {"inconclusive"}
    assert "neither mcse nor ess_bulk" in judged.reason
    assert "differ" in verdicts(table(shift=1)[bare].assign(**stated))


def test_only_the_summaries_given_are_judged():
    judged = judge_posterior(table()[["mean", "upper", "ess_bulk"]], table())
    assert list(judged.verdicts) == list(judged.allowed) == ["mean", "upper"]
    assert (judged.verdicts == "agree").all(axis=None)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_summary_that_is_no_number_differs(value):
    assert "differ" in verdicts(table(mean=value))


def test_more_tests_in_the_case_allow_a_wider_gap():
    alone, among = (judge_posterior(table(), table(), tests=n).allowed for n in (None, 10_000))
    assert (among > alone).all(axis=None)


def test_other_samplers_column_names_are_read():
    table = pd.DataFrame(columns=["Mean", "StdDev", "2.5%", "q97.5", "mcse_mean", "n_eff", "r_hat"])
    names = ["mean", "sd", "lower", "upper", "mcse", "ess_bulk", "rhat"]
    assert list(with_known_columns(table, "Python")) == names


@pytest.mark.parametrize("column", ["hdi_2.5%", "median", "5%", "Mean"])
def test_a_column_that_would_go_unread_is_refused_by_name(column):
    with pytest.raises(SideFailure, match=column):
        with_known_columns(pd.DataFrame(columns=["mean", column]), "Python")
