"""The whole workflow."""

import io

import numpy as np
import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.methods import (
    InputError,
    StatisticalWarning,
    hosmer_lemeshow,
    logistic,
    loocv,
    roc,
    roc_test,
    select_by_roc,
)


@pytest.fixture(scope="module")
def study(acids):
    return select_by_roc("periodontitis ~ .", acids)


def test_the_papers_three_acids_are_selected(study):
    assert set(study.selected) == {"arachidonic", "linoleic", "dha"}
    assert study.auc > study.loocv_auc > study.nested_auc
    assert study.loocv_auc > study.full_loocv_auc


def test_every_subset_is_ranked_as_loocv_would_score_it(study, acids):
    assert study.subsets_considered == len(study.subset_auc) == 4095
    assert list(study.best_subsets["auc"]) == sorted(study.subset_auc, reverse=True)[:10]
    for terms, auc in study.subset_auc.iloc[:1000:97].items():
        assert auc == pytest.approx(loocv(f"periodontitis ~ {terms}", acids).auc, abs=1e-12)


def test_the_nested_area_is_that_of_selecting_without_each_row(patients):
    options = {"screen": 0.9, "k": 0.5, "max_size": 0}
    scores = [
        select_by_roc("y ~ .", patients.drop(i), nested=False, **options).predict(patients.loc[[i]])
        for i in patients.index
    ]
    by_hand, result = patients.join(pd.concat(scores)), select_by_roc("y ~ .", patients, **options)
    assert result.nested_auc == pytest.approx(roc("y ~ score", by_hand, direction="<").auc)
    assert result.performance.at["nested", "tp"] == (by_hand["case"] & (by_hand["y"] > 0)).sum()
    assert result.selection_frequency.between(0, 1, inclusive="neither").any()


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_on_pure_noise_only_the_nested_area_is_honest():
    areas = []
    for seed in range(8):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(56, 12))).add_prefix("x")
        result = select_by_roc("y ~ .", noise.assign(y=np.arange(56) % 2), max_size=3)
        areas.append([result.auc, result.best_subsets["auc"].max(), result.nested_auc])
    apparent, best_subset, nested = np.mean(areas, axis=0)
    assert nested < 0.52
    assert min(apparent, best_subset) > nested + 0.1


def test_real_data_with_skewed_and_categorical_candidates_agree(agrees, haemorrhages):
    report = agrees(
        "select_by_roc", haemorrhages.head(45), formula="outcome ~ s100b + age + gender"
    )
    tests = report.quantities["univariate"].python["test"]
    assert list(tests) == ["Mann-Whitney", "t", "chi-square"]


def test_awkward_names_missing_rows_and_a_constant_agree(agrees, patients):
    data = patients.rename(columns={"x": "x + é", "y": "ill?"}).assign(same=1.0)
    data.loc[[3, 8], "z"] = np.nan
    report = agrees("select_by_roc", data, "inconclusive", formula="`ill?` ~ .", nested=False)
    assert [k for k, each in report.quantities.items() if each.verdict != "agree"] == ["vif"]
    assert report.quantities["n"].python == 38


def test_selecting_nothing_is_diagnosed(agrees, patients):
    options = {"formula": "y ~ z", "screen": 0.001, "nested": False}
    with pytest.warns(StatisticalWarning, match="No candidate was selected"):
        assert select_by_roc(data=patients, **options).auc == 0.5
    agrees("select_by_roc", patients, **options)


def test_separation_gives_a_diagnosis_and_no_threshold(agrees):
    data = load_data("r:datasets::iris").iloc[40:60]
    options = {"formula": "Species ~ Petal.Width + Sepal.Length", "nested": False}
    with pytest.warns(StatisticalWarning, match="[Ss]eparation"):
        result = select_by_roc(data=data, **options)
    assert np.isnan([result.threshold, result.subset_auc["Petal.Width"]]).all()
    agrees("select_by_roc", data, "inconclusive", **options)


def test_many_candidates_limit_the_subsets_by_default_and_refuse_on_request():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 800))).add_prefix("x")
    wide["y"] = np.arange(30) % 2
    with pytest.warns(StatisticalWarning, match="[Ss]eparation"):
        result = select_by_roc("y ~ .", wide, screen=0.005, nested=False)
    assert (result.max_size, result.subsets_considered) == (1, 800)
    assert any("Set max_size" in note for note in result.notes)
    with pytest.raises(InputError, match="Set max_size to 2 or less"):
        select_by_roc("y ~ .", wide, max_size=5)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x * z", {}, "x:z is not a single variable"),
        ("y ~ poly(x, 2)", {}, "not a single variable"),
        ("y ~ 1", {}, "no candidates"),
        ("I(y > 5) ~ x", {}, "single class"),
        ("I(x == max(x)) ~ z", {}, "at least 3"),
        ("y ~ x", {"screen": 20}, "write 0.2"),
    ],
)
def test_bad_input_is_named(patients, formula, options, message):
    with pytest.raises(InputError, match=message):
        select_by_roc(formula, patients, **options)


def test_results_print_their_tables_and_draw_their_figures(study, acids):
    results = [
        study,
        logistic("periodontitis ~ dha", acids),
        roc("periodontitis ~ dha", acids),
        roc_test("periodontitis ~ dha + epa", acids),
        loocv("periodontitis ~ dha", acids),
        hosmer_lemeshow("periodontitis ~ linoleic", acids),
    ]
    assert list(study.figures()) == ["ROC curves", "Odds ratios", "Relative differences"]
    for result in results:
        assert all(title in repr(result) for title in result.tables())
        picture = io.BytesIO()
        next(iter(result.figures().values())).savefig(picture, format="svg")
        assert b"<svg" in picture.getvalue()
