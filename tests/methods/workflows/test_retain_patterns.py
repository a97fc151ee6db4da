import numpy as np
import pandas as pd
import pytest

from rparity.cases.datasets.diet import FOODS, simulate
from rparity.harness import check
from rparity.methods import InputError, StatisticalWarning, coxph, pca, retain_patterns
from rparity.methods.core.na import is_na
from rparity.methods.core.numerics.rng import RStream

QUICK = {"patterns": [2], "bootstraps": 2, "nstart": 1}
OUTCOME = {"time": "time", "event": "chd", "covariates": ["age", "sex"]}


@pytest.fixture(scope="module")
def cohort():
    return simulate(2500)


@pytest.fixture(scope="module")
def options():
    return {"columns": list(FOODS), "energy": "energy", **QUICK}


@pytest.fixture(scope="module")
def fit(cohort, options):
    return retain_patterns(cohort, **options | OUTCOME | {"patterns": [3, 2], "reference": "wine"})


@pytest.fixture
def planted():
    """Three kinds of eater, each fond of their own three foods."""
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 600, p=[0.5, 0.3, 0.2])
    values = 10 + 8 * (np.arange(9) % 3 == kind[:, None]) + rng.normal(size=(600, 9))
    return pd.DataFrame(values).add_prefix("food "), kind


def test_it_gives_the_papers_six_tables_and_the_scree(fit):
    tables = fit.tables()
    numbered = [f"Table {number}" for number in range(1, 7)]
    assert [title.partition(".")[0] for title in tables] == [
        "Patterns to retain",
        *numbered,
        "Scree",
    ]
    first, second, third, fourth, _, sixth = list(tables.values())[1:7]
    salient = fit.loadings["3B"][fit.loadings["3B"].abs() >= 0.25]
    failed = salient.index[fit.cfa_loadings.loc[salient.index, "3B"].abs() < 0.2]
    assert first.loc["3B", "not confirmed"] == f"{len(failed)}/{len(salient)}"
    listed = ", ".join(filter(None, second.loc["3B"])).split(", ")
    assert sorted(listed) == sorted(food + "*" * (food in failed) for food in salient.index)
    assert third.loc["2A", "Q4"].startswith(f"{fit.hazard_ratio['2A Q4']:.2f} (")
    (wine_drinkers,) = fourth.index[fourth["highest mean intake"].str.contains("wine")][1:]
    assert sixth.loc[3, wine_drinkers[-1]] == "Reference"
    assert len(fit.figures()) == 4


def test_the_deviation_is_the_papers_formula_on_the_derivation_half(cohort, fit):
    proportions = cohort[list(FOODS)].div(cohort["energy"], axis=0)
    derived = pca(proportions[fit.derivation], nfactors=2).loadings.iloc[:, 0]
    salient = derived[derived.abs() >= 0.25]
    gaps = (salient - fit.cfa_loadings.loc[salient.index, "2A"]) / salient
    assert fit.confirmation.loc["2A", "deviation"] == pytest.approx(100 * gaps.abs().mean())
    assert fit.derivation.sum() == 1250


def test_hazard_ratios_are_those_of_a_cox_model_on_quartiles(cohort, fit):
    followed = cohort.assign(score=fit.scores["3C"]).dropna()
    followed["q"] = pd.qcut(followed["score"], 4, labels=False)
    alone = coxph("Surv(time, chd) ~ factor(q) + age + sex", followed)
    assert fit.hazard_ratio["3C Q4"] == pytest.approx(alone.hazard_ratio["factor(q)3"])
    assert (fit.n_followed, fit.n_events) == (len(followed), followed["chd"].sum())


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_planted_clusters_are_retained_and_lettered_by_size(planted):
    data, kind = planted
    found = retain_patterns(data, patterns=[2, 3, 4], bootstraps=10, runs=5)
    assert found.retained[["Calinski-Harabasz", "Davies-Bouldin"]].to_list() == [3, 3]
    assert (found.cluster[3] == kind + 1).all()
    assert found.hazard_ratio is None


def test_top_coding_keeps_an_outlier_from_getting_its_own_cluster(planted):
    data, _ = planted
    data.iloc[[0, 1, 2, 3], 0] = 400
    smallest = [
        retain_patterns(data, **QUICK | {"nstart": 20}, top_code=limit)
        .cluster[2]
        .value_counts()
        .min()
        for limit in (np.inf, 0.5)
    ]
    assert smallest[0] == 4 < 100 < smallest[1]


def test_anyones_names_index_and_missing_cells_agree_with_r(cohort):
    names = {
        "fruit": "fruit & veg",
        "wine": "vin rosé",
        "age": "age (y)",
        "time": "`t`",
        "sex": "x1",
    }
    data = cohort[:1500].rename(columns=names).set_axis(np.arange(1500) // 2)
    data.iloc[[5, 50], [6, 9]] = np.nan
    data.iloc[70, 0] = np.nan
    options = QUICK | {
        "columns": [names.get(food, food) for food in FOODS],
        "energy": "energy",
        "time": "`t`",
        "event": "chd",
        "covariates": ["age (y)", "x1", "energy"],
        "reference": "vin rosé",
        "extraction": "efa",
    }
    report = check("retain_patterns", data, **options)
    report.assert_ok()
    assert report.quantities["n"].python == 1498


def test_proportions_of_a_total_are_diagnosed_and_the_rest_still_agrees(planted):
    data = planted[0].assign(total=planted[0].sum(axis=1))
    with pytest.warns(StatisticalWarning) as caught:
        found = retain_patterns(data, energy="total", **QUICK)
    assert "sum to a constant" in str(caught[0].message)
    assert found.cfa_loadings.isna().all(axis=None)
    assert "?/" in repr(found)
    report = check("retain_patterns", data, energy="total", **QUICK)
    assert (report.verdict, report.quantities["jaccard"].verdict) == ("inconclusive", "agree")


def test_a_quartile_without_events_is_diagnosed(cohort, options, fit):
    data = cohort.assign(chd=cohort["chd"].mask(fit.scores["2A"] > 0.5, 0))
    with pytest.warns(StatisticalWarning, match="Cox model of 2A"):
        found = retain_patterns(data, **options, **OUTCOME)
    assert found.hazard_ratio["2A Q4"] == 0
    assert is_na(found.hazard_ratio_ci.loc["2A Q4"]).all()
    assert check("retain_patterns", data, **options, **OUTCOME).verdict == "inconclusive"


def test_a_cfa_where_lavaan_finds_the_lower_of_two_optima_is_reported(cohort, options):
    report = check("retain_patterns", cohort, **options)
    report.assert_ok()
    assert [cause.code for cause in report.causes] == ["other-optimum"]


@pytest.mark.sweep
def test_awkward_cohorts_never_differ(never_differs):
    never_differs("retain_patterns", ["ties", "missing", "collinearity"], 10)


@pytest.mark.parametrize(
    ("change", "extra", "message"),
    [
        ({"energy": 0}, {}, "row 1: 'energy' is 0"),
        ({"wine": 0}, {}, "in the whole sample, column 'wine' is constant"),
        ({"wine": np.nan}, {}, "0 rows have every food group"),
        ({"chd": 0}, OUTCOME, "no events"),
        ({}, {"time": "time"}, "both 'time' and 'event'"),
        ({}, {"patterns": [1, 2]}, "from 2 to 15"),
        ({}, {"include": 25}, "between 0 and 1"),
        ({}, {"top_code": 0}, "top_code is 0"),
        ({}, {"reference": "vine"}, "Did you mean 'wine'"),
        ({}, {"energy": "wine"}, "leave it out of 'columns'"),
        ({}, {"bootstraps": 10**9}, "the limit is"),
        ({}, OUTCOME | {"covariates": ["agee"]}, "Did you mean 'age'"),
    ],
)
def test_bad_input_is_refused(cohort, options, change, extra, message):
    with pytest.raises(InputError, match=message):
        retain_patterns(cohort.assign(**change), **options | extra)


def test_a_loading_that_changes_sign_is_not_confirmed():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(600, 2))[:, np.arange(8) // 4]
    traits[RStream(1).sample(600, 300), 0] *= -1
    data = pd.DataFrame(10 + traits + 0.6 * rng.normal(size=(600, 8))).add_prefix("food ")
    report = check("retain_patterns", data, **QUICK)
    report.assert_ok()
    assert report.result.confirmation["not_confirmed"].sum() == 1
