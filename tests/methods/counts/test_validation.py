import numpy as np
import pandas as pd
import pytest

from rparity.cases import simulate
from rparity.harness import check
from rparity.methods import InputError, StatisticalWarning, count_scores, count_validation, hurdle
from rparity.methods.core.numerics.rng import RStream
from rparity.reference import evaluate

HURDLE = {"method": "hurdle", "formula": "dmft ~ age + motivation", "dist": "negbin"}
FEW = {"bootstraps": 4, "folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def children():
    return simulate("caries")


def test_it_matches_a_plain_loop_over_glm_from_the_same_seed(children):
    theirs = evaluate(
        """function(data) {
          fit <- function(rows) glm(dmft ~ age, poisson, data[rows, ], epsilon = 1e-14)
          ses <- function(m, rows) mean((data$dmft - predict(m, data, type = "response"))[rows]^2)
          set.seed(9)
          optimism <- replicate(7, {
            rows <- sample(459, replace = TRUE)
            ses(fit(rows), rows) - ses(fit(rows), 1:459)
          })
          held_out <- replicate(2, {
            fold <- sample(rep_len(1:5, 459))
            sapply(1:5, function(k) ses(fit(fold != k), fold == k))
          })
          c(ses(fit(1:459), 1:459) - mean(optimism), mean(held_out))
        }""",
        children,
    )
    model = {"method": "poisson", "formula": "dmft ~ age"}
    ours = count_validation(children, model=model, bootstraps=7, repeats=2, seed=9)
    assert [ours.corrected["ses"], ours.cross_validated["ses"]] == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        HURDLE,
        HURDLE | {"method": "zeroinfl", "weights": "brushing"},
        {"method": "negbin", "formula": "dmft ~ motivation + offset(log(age))"},
    ],
)
def test_every_measure_agrees_with_r(children, model):
    check("count_validation", children, model=model, seed=4, **FEW).assert_ok()


def test_a_fitted_model_gives_the_papers_tables(children):
    fit = hurdle(HURDLE["formula"], children, dist="negbin")
    result = count_validation(model=fit, bootstraps=100, repeats=4)
    scores, counts, resamples = result.tables().values()
    assert scores["apparent"][:7].to_list() == pytest.approx(
        count_scores(model=fit).scores.tolist()
    )
    assert scores.loc["loglik", "apparent"] == pytest.approx(fit.loglik)
    assert scores.loc["logs", "apparent"] < scores.loc["logs", "cross_validated"]
    # By Akaike's argument, the log-likelihood's optimism is near the number of parameters.
    assert scores.loc["loglik", "optimism"] == pytest.approx(fit.df, abs=7)
    assert counts.sum().to_list() == pytest.approx([459, 459])
    assert resamples["used"].to_list() == [100, 20]


def test_the_answer_does_not_depend_on_the_number_of_jobs(children):
    one, two = (
        count_validation(children, model=HURDLE, bootstraps=140, repeats=1, jobs=jobs)
        for jobs in (1, 2)
    )
    pd.testing.assert_frame_equal(one.scores, two.scores, check_exact=True)


@pytest.fixture
def rare_level():
    y = np.r_[0, 4, np.random.default_rng(1).poisson(2, 38)]
    return pd.DataFrame({"y": y, "g": ["rare"] * 2 + ["common"] * 38})


def test_resamples_that_lose_a_level_or_separate_are_counted_as_in_r(rare_level):
    options = {"model": {"method": "poisson", "formula": "y ~ g"}, "bootstraps": 30, "repeats": 2}
    with pytest.warns(StatisticalWarning, match="were left out"):
        result = count_validation(rare_level, **options)
    assert result.resamples.loc["bootstrap", ["used", "lost_level", "degenerate"]].all()
    assert result.resamples.sum(axis=1).to_list() == [30, 10]
    assert np.isfinite(result.scores).all(axis=None)
    check("count_validation", rare_level, **options).assert_ok()


def test_resamples_without_a_zero_are_counted_as_failed():
    data = pd.DataFrame({"y": [0, 1, 2, 3, 2, 4, 2, 1, 5, 3]})
    model = {"method": "hurdle", "formula": "y ~ 1"}
    report = check("count_validation", data, model=model, bootstraps=0, folds=10, repeats=1)
    report.assert_ok()
    assert report.quantities["resamples"].r.loc["cross_validation"].to_list() == [9, 0, 0, 1]


def test_repeating_the_selection_reveals_more_optimism_in_noise():
    noise = simulate("caries", n=200, seed=5, signal=0).drop(columns="fluoridated_water")
    search = {"method": "count_search", "formula": "dmft ~ .", "types": ["poisson"]}
    fixed, honest = (
        count_validation(noise.iloc[:, :11], model=search, bootstraps=40, repeats=0, reselect=each)
        for each in (False, True)
    )
    assert honest.apparent.equals(fixed.apparent)
    assert honest.selected.nunique() > 5
    assert honest.optimism["loglik"] > fixed.optimism["loglik"] + 5


def test_r_selects_the_same_models_among_a_models_terms(children):
    model = HURDLE | {"formula": "dmft ~ gender + snacks", "dist": "poisson"}
    report = check("count_validation", children, model=model, reselect=True, **FEW)
    report.assert_ok()
    assert report.quantities["selected"].r.nunique() > 1


def test_r_overrules_a_wrong_selection(children):
    def leaves_out_age(data, model, **options):
        result = count_validation(data, model=model, **options)
        return {"selected": result.selected.map(lambda _: "poisson: dmft ~ gender")}

    model = {"method": "poisson", "formula": "dmft ~ gender + age"}
    options = {"model": model, "reselect": True, "bootstraps": 1, "repeats": 0}
    report = check("count_validation", children[:150], python=leaves_out_age, **options)
    assert report.verdict == "differ"


def test_r_also_judges_the_selection_in_a_resample_that_lost_a_level(children):
    data = children[:150].assign(site=["rare", *["a", "b"] * 74, "a"])
    model = {"method": "poisson", "formula": "dmft ~ site + age"}
    options = {"model": model, "reselect": True, "bootstraps": 1, "repeats": 0, "seed": 3}
    assert 0 not in RStream(3).sample(150, replace=True)
    check("count_validation", data, **options).assert_ok()

    def prefers_the_site(data, **options):
        selected = count_validation(data, **options).selected
        return {"selected": selected.where(selected.index == "all rows", "poisson: dmft ~ site")}

    assert check("count_validation", data, python=prefers_the_site, **options).verdict == "differ"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bootstraps": -1}, "bootstraps is -1"),
        ({"folds": 1}, "folds is 1, but must be at least 2"),
        ({"folds": 500}, "only 459 rows"),
        ({"bootstraps": 0, "repeats": 0}, "nothing to validate"),
        ({"bootstraps": 10**9}, "1,000,000,500 resamples"),
        ({"seed": 2**40}, "seed is"),
        ({"model": HURDLE | {"link": "probit"}, "reselect": True}, "a logit for any zero part"),
    ],
)
def test_bad_options_are_refused(children, options, message):
    with pytest.raises(InputError, match=message):
        count_validation(children, **{"model": HURDLE, **options})


def test_r_fits_a_resample_that_lost_a_level_which_no_part_could_estimate():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"y": np.r_[np.zeros(6, int), rng.poisson(2, 34)]})
    data["region"] = ["well"] * 6 + ["other"] * 34
    data["clinic"] = ["rare"] + ["main"] * 39
    model = {"method": "hurdle", "formula": "y ~ clinic | region", "dist": "geometric"}
    report = check("count_validation", data, model=model, bootstraps=0, folds=2, repeats=1)
    report.assert_ok()
    assert report.quantities["resamples"].r.loc["cross_validation"].to_list() == [0, 0, 2, 0]
