from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, count_search, count_validation, hurdle, poisson, zeroinfl
from rparity.methods.counts.search import bounding, tree
from rparity.methods.counts.search.space import Group

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

FOUR = ["age", "motivation", "brushing", "oral_breathing"]


def first_terms(children, count):
    return "dmft ~ " + " + ".join(children.columns.drop("dmft")[:count])


def subsets(terms):
    return [" + ".join(c) or "1" for k in range(len(terms) + 1) for c in combinations(terms, k)]


@pytest.mark.parametrize(
    "seed", [*range(7), *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(7, 56))]
)
def test_bounding_finds_the_top_ten_of_enumeration(seed, varied):
    data = varied(seed, 9 if seed < 7 else 9 + seed % 5)
    bound, everything = (count_search("y ~ .", data, strategy=s) for s in ("bound", "enumerate"))
    pd.testing.assert_frame_equal(bound.best, everything.best)
    assert bound.models_fitted < 0.6 * bound.models_considered
    assert everything.models_fitted == everything.models_considered


def test_a_lone_hyperplane_that_no_bound_foresees_is_found(varied):
    best = count_search("y ~ .", varied(48, 12), types="zip", zero_part="same", top=1).best
    assert best["boundary"][0]
    assert best["value"][0] < 313  # The best ordinary maximum has an AIC of 327.


def test_a_level_with_only_zeros_gets_a_low_mean_and_not_just_inflation(varied):
    options = {"formula": "y ~ .", "data": varied(23, 12), "types": "zip", "zero_part": "intercept"}
    best = count_search(**options, criteria="aic").best
    rival = "y ~ x0 + x1 + x2 + x3 + x6 + x10 + x11 | 1"
    assert zeroinfl(rival, options["data"]).aic < best["value"].max()
    assert rival in best["formula"].tolist()


def weakly_inflated(seed, inflations=(0.1, 0.25, 0.35)):
    rng = np.random.default_rng(seed)
    rows, terms = rng.choice([80, 120, 200]), rng.choice([10, 11, 12])
    data = pd.DataFrame({f"x{j}": rng.normal(size=rows).round(2) for j in range(terms)})
    inflation, mean = rng.choice(inflations), np.exp(1 + 0.4 * data.x1 + 0.4 * data.x0)
    return data.assign(y=rng.poisson(mean) * (rng.random(rows) > inflation))


@pytest.mark.parametrize(
    ("seed", "type"),
    [
        (52, "zip"),
        *(
            pytest.param(seed, type, marks=pytest.mark.sweep)
            for seed in (38, 43, 107, 119, 137, 188)
            for type in ("zip", "zinb")
        ),
    ],
)
def test_no_single_fit_beats_the_winner(seed, type):
    data, dist = weakly_inflated(seed), "negbin" if type == "zinb" else "poisson"
    best = count_search("y ~ .", data, types=type, zero_part="same", top=1).best
    others = subsets(data.columns.drop(["y", "x0", "x1"]))
    fits = [zeroinfl(f"y ~ x0 + x1 + {terms}", data, dist=dist) for terms in others]
    assert best["value"][0] < min(fit.aic for fit in fits) + 1e-4
    assert best["value"][1] < min(fit.bic for fit in fits) + 1e-4


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(24))
def test_bounding_is_enumeration_with_little_or_no_inflation(seed):
    data = weakly_inflated(seed, inflations=(0.0, 0.05))
    options = {"formula": "y ~ .", "data": data, "zero_part": "intercept"}
    everything = count_search(**options, strategy="enumerate")
    pd.testing.assert_frame_equal(count_search(**options).best, everything.best)


@pytest.mark.parametrize(
    "change",
    [
        "none",
        *(pytest.param(each, marks=pytest.mark.sweep) for each in ("zeros", "twins", "weights")),
    ],
)
def test_bounds_that_start_from_a_parent_lose_no_zero_inflated_model(change, children, monkeypatch):
    """These are the ways of a large search, which has many rounds and cannot be enumerated."""
    for name in ("_ENUMERATE_IF_MULTIMODAL", "_ENUMERATE_IF_CONTESTED"):
        monkeypatch.setattr(tree, name, 0.0)
    monkeypatch.setattr(tree, "_ROUND_CELLS", 300)
    data = children.assign(w=1.0 + 4 * (change == "weights"))
    if change == "zeros":
        data.loc[data["fluoridated_water"] == "none", "dmft"] = 0
    if change == "twins":
        data = data.assign(mother_age=12 * data["age"], father_age=data["mother_education"])
    options = {"types": "zinb", "zero_part": "same", "top": 3, "weights": "w"}
    formula = first_terms(children, 10 if change == "none" else 12)
    bound, everything = (
        count_search(formula, data, **options, strategy=s) for s in ("bound", "enumerate")
    )
    pd.testing.assert_frame_equal(bound.best, everything.best)
    assert bound.models_fitted < bound.models_considered / 2


@pytest.mark.sweep
def test_bounding_takes_the_same_course_on_any_number_of_threads(children):
    alone, shared = (count_search("dmft ~ .", children, jobs=jobs) for jobs in (1, 3))
    pd.testing.assert_frame_equal(alone.best, shared.best, check_exact=True)
    assert alone.models_fitted == shared.models_fitted


def test_the_summary_says_which_rankings_are_not_proved(children):
    options = {"formula": first_terms(children, 8), "types": ["zip", "hurdle_poisson"], "top": 1}
    search = count_search(data=children, **options)
    assert "The rankings of zip (same) are not proved" in repr(search)
    assert "Bounding skipped" in search.notes[0]
    assert not count_search(data=children, **options, zero_part="intercept").notes
    model = search.call.options | {"method": "count_search"}
    assert search.notes[0] in count_validation(children, model=model, bootstraps=1, repeats=0).notes


def test_the_default_search_has_the_papers_size_and_skips_nearly_all_of_it(children):
    search = count_search("dmft ~ .", children)
    assert search.models_considered == 2_621_440
    assert search.models_fitted < 30_000
    assert len(search.best) == 200


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 6])
def test_screening_gives_the_log_likelihood_of_a_full_fit(seed, varied):
    screen = count_search("y ~ .", varied(seed, 9), types="poisson", top=1)._screen
    masks = np.random.default_rng(seed).choice(512, 15, replace=False)
    for type in ("poisson", "negbin", "zip", "zinb", "hurdle_poisson", "hurdle_negbin"):
        group = Group(screen.candidates, type, "intercept" if type == "zinb" else "same")
        specs = [group.spec(mask) for mask in masks.tolist()]
        screen.refit(specs)
        screened = screen.score({group.spaces[0]: masks})[group.spaces[0]][0]
        np.testing.assert_allclose(screened, [screen.refits[s].loglik for s in specs], 0, 1e-5)


@pytest.mark.parametrize("strategy", ["bound", "enumerate"])
def test_a_free_hurdle_is_the_best_of_all_pairs_of_subsets(strategy, children):
    formulas = [f"dmft ~ {a} | {b}" for a in subsets(FOUR[:3]) for b in subsets(FOUR[:3])]
    aic = pd.Series({formula: hurdle(formula, children).aic for formula in formulas})
    search = count_search(
        "dmft ~ age + motivation + brushing",
        children,
        types="hurdle_poisson",
        zero_part="free",
        criteria="aic",
        strategy=strategy,
    )
    assert search.best["formula"].tolist() == aic.nsmallest(10).index.tolist()
    np.testing.assert_allclose(search.best["value"], aic.nsmallest(10), rtol=1e-12)
    assert search.models_considered == 64


def test_a_free_zero_inflated_search_is_bounded_exactly_when_it_can_be(children):
    options = {"formula": first_terms(children, 6), "types": "zip", "zero_part": "free"}
    bound = count_search(data=children, **options)
    pd.testing.assert_frame_equal(
        bound.best, count_search(data=children, **options, strategy="enumerate").best
    )
    assert bound.models_fitted < bound.models_considered / 3
    assert not any("local search" in note for note in bound.notes)


def test_beyond_that_no_one_term_change_improves_its_winner(children, monkeypatch):
    monkeypatch.setattr(bounding, "_CERTAIN_SECONDS", 0.0)
    terms = [*FOUR, "snacks"]
    options = {"types": "zip", "zero_part": "free", "criteria": "aic", "top": 2}
    search = count_search("dmft ~ " + " + ".join(terms), children, **options)
    assert "local search" in search.notes[0]
    count, zero = (set(part.split(" + ")) for part in search.best["formula"][0][7:].split(" | "))
    for term in terms:
        for parts in ((count ^ {term}, zero), (count, zero ^ {term})):
            formula = "dmft ~ " + " | ".join(" + ".join(["1", *part]) for part in parts)
            assert zeroinfl(formula, children).aic > search.best["value"][0]


def test_importance_sums_the_akaike_weights_of_the_models_with_a_term(children):
    fits = {right: poisson(f"dmft ~ {right}", children[:60]) for right in subsets(FOUR)}
    weights = pd.Series({right: np.exp(-fit.aic / 2) for right, fit in fits.items()})
    options = {"formula": "dmft ~ " + " + ".join(FOUR), "data": children[:60], "types": "poisson"}
    importance = count_search(**options, strategy="enumerate").importance
    expected = [weights.filter(like=term).sum() / weights.sum() for term in FOUR]
    np.testing.assert_allclose(importance["aic"], expected, rtol=1e-9)
    assert count_search(**options).importance is None


def test_importance_does_not_depend_on_how_the_masks_are_batched(children, monkeypatch):
    options = {"formula": first_terms(children, 8), "types": "negbin", "strategy": "enumerate"}
    whole = count_search(data=children, **options)
    monkeypatch.setattr("rparity.methods.counts.search.enumeration._ROUND", 32)
    pd.testing.assert_frame_equal(
        count_search(data=children, **options).importance, whole.importance
    )


@pytest.mark.parametrize("strategy", ["bound", "enumerate"])
def test_equal_models_rank_by_fewer_terms_and_then_earlier_ones(strategy, children):
    data = children.assign(months=12 * children["age"])
    options = {"types": "negbin", "criteria": "aic", "strategy": strategy}
    best = count_search("dmft ~ months + age", data, **options).best
    assert best["formula"].str[7:].tolist() == ["months", "age", "months + age", "1"]
    assert best["df"].tolist() == [3, 3, 3, 2]


def test_interactions_enter_only_with_their_margins(children):
    formula = "dmft ~ age * motivation + age * gender * brushing + snacks"
    bound, everything = (
        count_search(formula, children, types="negbin", strategy=strategy, top=top)
        for strategy, top in (("bound", 5), ("enumerate", 1000))
    )
    assert everything.models_considered == len(everything.best) / 2 == 104
    for right in everything.best["formula"].str[7:].str.split(r" \+ "):
        assert all(set(term.split(":")) <= set(right) for term in right)
    top_five = everything.best[everything.best["rank"] <= 5].reset_index(drop=True)
    pd.testing.assert_frame_equal(bound.best, top_five)


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        (30, {"strategy": "enumerate"}, "10,737,418,240 models .* hours. Use strategy"),
        (18, {"strategy": "enumerate", "types": "zip", "zero_part": "free"}, "68,719,476,736"),
        (60, {}, r"60 candidate terms give up to 1.2e\+19 models.*keep"),
        (24, {"types": "poisson", "max_hours": 1e-5, "jobs": 1}, "16,777,216 .* or lower top"),
    ],
)
def test_a_search_too_large_to_finish_is_refused(terms, options, message):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(459, terms))).add_prefix("x").assign(y=rng.poisson(1, 459))
    with pytest.raises(InputError, match=message):
        count_search("y ~ .", data, **options)
