import numpy as np
import pandas as pd
import pytest

from rparity.cases import simulate
from rparity.harness import Case, check, run_case
from rparity.methods import count_search
from rparity.methods.counts.search.space import TYPES, Group
from rparity.reference import evaluate

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

LARGE = {"formula": "dmft ~ .", "types": ["poisson"], "criteria": ["bic"], "top": 2}


def unexplained(data, python):
    case = Case("search", "count_search", data, LARGE, python=python)
    return run_case(case, find_causes=False)


def test_a_small_search_is_compared_model_by_model(children):
    data = children.rename(columns={"age": "age (years)"}).assign(t=1 + np.arange(459) % 2)
    data["gender"] = data["gender"].mask(data.index < 9)
    formula = "dmft ~ `age (years)` * gender + offset(log(t))"
    options = {"types": ["negbin", "hurdle_poisson"], "strategy": "enumerate"}
    report = check("count_search", data, formula=formula, **options)
    report.assert_ok()
    assert len(report.quantities["models"].r) == 14
    assert report.quantities["checked_importance"].digits > 8
    assert "R fitted all 15 models" in str(report)
    assert "only part" not in report.methods_sentence


def test_r_breaks_ties_in_the_same_way(children):
    data = children.assign(months=12 * children["age"])
    check(
        "count_search", data, formula="dmft ~ months + gender + age", types=["poisson"]
    ).assert_ok()


def test_the_report_of_a_large_search_says_what_was_checked(children):
    report = check("count_search", children, **LARGE)
    report.assert_ok()
    assert "R did not fit all 262,144 models" in str(report)
    assert "R checked only part of the model search" in report.methods_sentence


def test_a_large_search_that_misses_its_winner_differs(children):
    def runners_up(data, **options):
        best = count_search(data=data, **{**options, "top": 3}).best
        return {"best": best[1:].assign(rank=[1, 2]).reset_index(drop=True)}

    def honest(data, **options):
        return {"best": count_search(data=data, **options).best}

    assert unexplained(children, honest).verdict == "agree"
    assert unexplained(children, runners_up).verdict == "differ"


@pytest.fixture
def paired():
    """Simulated counts that depend on the small difference of two terms."""
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(300, 9)), columns=[*"abcdefgh", "before"])
    data["after"] = data.before + rng.normal(0, 0.05, 300)
    return data.assign(dmft=rng.poisson(np.exp(0.3 * data.a + 8 * (data.after - data.before))))


def misses_the_pair(data, **options):
    return {"best": count_search(data=data.drop(columns=["before", "after"]), **options).best}


def test_a_search_that_misses_two_terms_which_matter_only_together_differs(paired):
    report = unexplained(paired, misses_the_pair)
    assert report.verdict == "differ"
    assert "before + after" in report.quantities["best"].r["formula"].iloc[0]


def test_a_replay_needs_no_search_for_rivals(paired, tmp_path, monkeypatch):
    path = tmp_path / "search.json"
    case = Case("search", "count_search", paired, LARGE, python=misses_the_pair, recording=path)
    run_case(case, "record", find_causes=False)
    monkeypatch.delattr(count_search, "__wrapped__")
    assert run_case(case, "replay", find_causes=False).verdict == "differ"


def test_a_wrong_likelihood_in_the_sample_differs(children):
    def careless(data, **options):
        search = count_search(data=data, **options)
        models = search.models.copy()
        models.iloc[-1, 0] -= 1e-3
        return {"best": search.best, "models": models}

    report = unexplained(children, careless)
    assert (report.verdict, report.quantities["best"].verdict) == ("differ", "agree")


def test_r_confirms_a_higher_maximum_than_its_own(varied):
    options = {"formula": "y ~ x1 + x2", "types": ["zinb"], "zero_part": ["same"]}
    report = check("count_search", varied(25, 3), **options)
    assert report.verdict == "agree"
    assert "other-optimum" in [cause.code for cause in report.causes]


R_DEFAULTS = """
function(data, formulas, kind, dist) unname(sapply(formulas, function(text) {
  formula <- as.formula(text)
  fit <- try(silent = TRUE, suppressWarnings(switch(kind,
    zeroinfl = pscl::zeroinfl(formula, data, dist = dist),
    hurdle = pscl::hurdle(formula, data, dist = dist),
    if (dist == "negbin") MASS::glm.nb(formula, data) else glm(formula, poisson, data))))
  if (inherits(fit, "try-error")) -Inf else as.numeric(logLik(fit))
}))
"""


@pytest.mark.sweep
@pytest.mark.parametrize("seed", [11, 12, 13, 14])
def test_no_screened_likelihood_is_below_rs_in_a_sample_of_2000(seed):
    data, rng = simulate("caries", seed=seed), np.random.default_rng(seed)
    screen = count_search("dmft ~ .", data, types="poisson", top=1)._screen
    for type, model in TYPES.items():
        for zero_part in ["none"] if model.kind == "glm" else ["same", "intercept"]:
            group, masks = Group(screen.candidates, type, zero_part), rng.integers(2**18, size=50)
            ours = screen.score({group.spaces[0]: masks})[group.spaces[0]][0]
            if group.has_constant_hurdle:
                tally = np.bincount(data["dmft"] > 0)
                ours += tally @ np.log(tally / len(data))
            formulas = [screen.candidates.formula(*group.spec(m)[1:]) for m in masks.tolist()]
            theirs = evaluate(R_DEFAULTS, data, formulas=formulas, kind=model.kind, dist=model.dist)
            assert np.isfinite(theirs).sum() > 40
            assert (ours - theirs).min() > -2e-6, (type, zero_part)
