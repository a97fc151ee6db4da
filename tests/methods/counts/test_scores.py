"""count_scores, vuong and the rootogram."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rparity.harness import check, load_data
from rparity.methods import (
    InputError,
    StatisticalWarning,
    count_scores,
    hurdle,
    negbin,
    poisson,
    vuong,
)
from rparity.reference import evaluate

FORMULA = "art ~ fem + kid5 + ment"
ZINB = {"method": "zeroinfl", "formula": f"{FORMULA} | ment", "dist": "negbin"}
HURDLE = {"method": "hurdle", "formula": FORMULA}
NEGBIN = {"method": "negbin", "formula": FORMULA}


@pytest.fixture(scope="module")
def articles():
    return load_data("r:pscl::bioChemists")


def by_definition(probabilities, y):
    counts = np.arange(probabilities.shape[1])
    hit, squares = probabilities[np.arange(len(y)), y], (probabilities**2).sum(axis=1)
    mean = probabilities @ counts
    variance = ((counts - mean[:, None]) ** 2 * probabilities).sum(axis=1)
    ranked = ((probabilities.cumsum(axis=1) - (y[:, None] <= counts)) ** 2).sum(axis=1)
    dss = (y - mean) ** 2 / variance + np.log(variance)
    rules = [-np.log(hit), squares - 2 * hit, -hit / squares**0.5, ranked, dss, (y - mean) ** 2]
    return np.mean(rules, axis=1)


def test_a_geometric_forecast_scores_as_by_hand():
    # P(k) = 2^-(k + 1), with mean 1 and variance 2: nearly a third of rps lies past the largest y.
    data = pd.DataFrame({"y": [0, 0, 2, 2]})
    model = {"method": "hurdle", "formula": "y ~ 1", "dist": "geometric"}
    report = check("count_scores", data, model=model)
    by_hand = {
        "logs": 2 * math.log(2),
        "qs": 1 / 3 - 5 / 8,
        "sphs": -5 / 16 * math.sqrt(3),
        "rps": (1 / 3 + 5 / 6) / 2,
        "dss": 0.5 + math.log(2),
        "ses": 1,
        "rmse": math.sqrt((0 + 1 + 1.5**2 + 0.5**2) / 4),
    }
    for side in ("python", "r"):
        assert getattr(report.quantities["scores"], side).to_dict() == pytest.approx(by_hand)
        expected = getattr(report.quantities["expected_counts"], side)
        assert expected.to_dict() == pytest.approx({"0": 2, "1": 1, "2": 0.5, ">2": 0.5})


@pytest.mark.parametrize("model", [ZINB, HURDLE | {"dist": "negbin"}])
def test_scores_are_those_of_pscls_own_probabilities(articles, model):
    probabilities = evaluate(
        """function(data, model) {
          fitter <- list(zeroinfl = pscl::zeroinfl, hurdle = pscl::hurdle)[[model$method]]
          fit <- fitter(as.formula(model$formula), data, dist = model$dist, reltol = 1e-15)
          unname(predict(fit, type = "prob", at = 0:300))
        }""",
        articles,
        model=model,
    )
    expected = by_definition(np.asarray(probabilities), articles["art"].to_numpy(dtype=int))
    assert count_scores(articles, model=model).scores[:6].to_list() == pytest.approx(expected)


def test_means_whose_small_counts_underflow_are_scored():
    y = np.random.default_rng(1).poisson([3, 5000], (10, 2)).ravel()
    fit = poisson("y ~ g", pd.DataFrame({"y": y, "g": ["a", "b"] * 10}))
    probabilities = stats.poisson.pmf(np.arange(7000), fit.fitted.to_numpy()[:, None])
    scores = count_scores(model=fit).scores
    assert scores[:6].to_list() == pytest.approx(by_definition(probabilities, y), rel=1e-8)


def test_weights_score_as_repeated_rows(articles):
    data = articles.assign(w=np.resize([0, 1, 3], len(articles)))
    weighted = count_scores(data, model=HURDLE | {"weights": "w"})
    repeated = count_scores(data.loc[data.index.repeat(data["w"])], model=HURDLE)
    assert weighted.scores.to_list() == pytest.approx(repeated.scores.to_list())


def test_a_fit_is_scored_on_the_complete_rows_of_new_data(articles):
    fit, new = negbin(FORMULA, articles.iloc[::2]), articles.iloc[1::2].astype({"ment": float})
    new.loc[new.index[0], "ment"] = np.nan
    scored = count_scores(new, model=fit)
    assert scored.n == len(new) - 1
    assert scored.scores["ses"] == pytest.approx(((new["art"] - fit.predict(new)) ** 2).mean())


def test_a_certain_forecast_has_an_infinite_dss_on_both_sides():
    data = pd.DataFrame({"y": [0, 0, 0, 1, 3, 0, 2], "g": list("aaabbbb")})
    model = {"method": "poisson", "formula": "y ~ g"}
    with pytest.warns(StatisticalWarning) as caught:
        assert count_scores(data, model=model).scores["dss"] == -math.inf
    assert "not finite: dss" in str(caught[-1].message)
    check("count_scores", data, model=model).assert_ok()


def test_counts_too_large_to_sum_over_are_refused():
    data = pd.DataFrame({"y": [10**9, 10**9 + 5]})
    with pytest.raises(InputError, match="reach counts of 1,000,"):
        count_scores(data, model={"method": "poisson", "formula": "y ~ 1"})


def test_only_count_models_are_scored(articles):
    with pytest.raises(InputError, match="needs a count model, but was given 'logistic'"):
        count_scores(articles, model={"method": "logistic", "formula": "fem ~ ment"})


def test_a_rootograms_bars_hang_from_the_expected_roots(articles):
    fit = hurdle(FORMULA, articles)
    bars = fit.figures()["Rootogram"].axes[0].patches
    expected = fit.predict(type="prob").sum()
    observed = np.bincount(articles["art"])
    assert [bar.get_height() for bar in bars] == pytest.approx(np.sqrt(observed))
    assert [bar.get_y() + bar.get_height() for bar in bars] == pytest.approx(np.sqrt(expected))


class TestVuong:
    @pytest.mark.parametrize("models", [[ZINB, HURDLE], [NEGBIN, ZINB]])
    def test_it_gives_what_pscl_prints(self, articles, models):
        printed = evaluate(
            """function(data, models) {
              fits <- lapply(models, function(m) switch(m$method,
                negbin = MASS::glm.nb(as.formula(m$formula), data, epsilon = 1e-12),
                hurdle = pscl::hurdle(as.formula(m$formula), data, reltol = 1e-15),
                zeroinfl = pscl::zeroinfl(as.formula(m$formula), data, dist = m$dist,
                                          reltol = 1e-15)))
              tail(capture.output(pscl::vuong(fits[[1]], fits[[2]])), 3)
            }""",
            articles,
            models=models,
        )
        test = vuong(articles, models=models)
        for label, z, favoured, _, _, p in map(str.split, printed):
            assert test.z[label] == pytest.approx(float(z), abs=1e-5)
            assert test.p[label] == pytest.approx(float(p), rel=1e-3)
            assert test.favours[label] == favoured
        assert len(printed) == 3

    def test_models_are_compared_on_their_common_rows(self, articles):
        data = articles.assign(phd=articles["phd"].mask(np.arange(915) % 10 == 0))
        models = {"with phd": NEGBIN | {"formula": "art ~ phd"}, "hurdle": HURDLE}
        report = check("vuong", data, models=models)
        report.assert_ok()
        assert report.quantities["n"].r == data["phd"].count()

    def test_fits_to_different_rows_are_refused(self, articles):
        fits = {"a": poisson(FORMULA, articles), "b": negbin(FORMULA, articles.iloc[1:])}
        with pytest.raises(InputError, match=r"different rows \(915 and 914\)"):
            vuong(models=fits)

    def test_different_responses_are_refused(self, articles):
        with pytest.raises(InputError, match="different responses"):
            vuong(articles, models=[NEGBIN, NEGBIN | {"formula": "kid5 ~ fem"}])

    def test_other_than_two_models_are_refused(self, articles):
        with pytest.raises(InputError, match="two models, but models has 3"):
            vuong(articles, models=[NEGBIN, HURDLE, ZINB])

    def test_one_model_in_two_guises_has_no_statistic(self, articles):
        models = [HURDLE | {"formula": "art ~ fem", "link": link} for link in ("logit", "probit")]
        with pytest.warns(StatisticalWarning, match="same probability"):
            assert vuong(articles, models=models).z.isna().all()
        assert check("vuong", articles, models=models).verdict == "inconclusive"


def test_a_forecast_that_reaches_far_past_every_count_is_summed_in_r_too():
    rng = np.random.default_rng(3)
    x = np.append(rng.normal(size=150), 9.0)
    y = np.append(rng.negative_binomial(1, 1 / (1 + np.exp(1 + x[:-1]))), 3)
    model = {"method": "negbin", "formula": "y ~ x"}
    report = check("count_scores", pd.DataFrame({"x": x, "y": y}), model=model, timeout=60)
    assert report.verdict == "agree"
    assert negbin("y ~ x", pd.DataFrame({"x": x, "y": y})).fitted.max() > 1000


def test_rows_that_a_hurdles_count_part_never_saw_are_not_scored():
    data = pd.DataFrame({"g": ["a"] * 8 + ["rare"] * 2, "y": [0, 0, 1, 2, 3, 1, 4, 2, 0, 0]})
    with pytest.raises(InputError, match="row 9 cannot be scored"):
        count_scores(data, model={"method": "hurdle", "formula": "y ~ g | 1"})
    check("count_scores", data, model={"method": "hurdle", "formula": "y ~ g"}).assert_ok()


@pytest.fixture
def level_without_positives():
    y = np.r_[0, 0, 0, np.random.default_rng(1).poisson(2, 37)]
    data = pd.DataFrame({"y": y, "g": ["rare"] * 3 + ["common"] * 37})
    with pytest.warns(StatisticalWarning, match="Not determined: count_grare"):
        return data, hurdle("y ~ g | 1", data)


def test_a_hurdle_gives_no_forecast_for_a_level_without_positive_counts(level_without_positives):
    data, fit = level_without_positives
    assert fit.fitted.isna().tolist() == fit.predict().isna().tolist() == [True] * 3 + [False] * 37
    assert fit.predict(data[:1], "prob", at=[0, 1]).isna().to_numpy().tolist() == [[False, True]]
    assert check("hurdle", data, formula="y ~ g | 1").verdict == "inconclusive"


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_new_rows_are_scored_unless_they_have_that_level(level_without_positives):
    data, fit = level_without_positives
    new = pd.DataFrame({"y": [0, 0, 0], "g": [None, "common", "rare"]})
    with pytest.raises(InputError, match="row 3 cannot be scored"):
        count_scores(new, model=fit)
    assert count_scores(new[:2], model=fit).loglik == pytest.approx(np.log((data["y"] == 0).mean()))


def test_r_sums_a_tail_that_reaches_far_past_the_counts():
    y = np.random.default_rng(3).negative_binomial(0.25, 0.002, 12)
    model = {"method": "hurdle", "formula": "y ~ 1", "dist": "negbin"}
    check("count_scores", pd.DataFrame({"y": np.r_[0, y]}), model=model).assert_ok()
