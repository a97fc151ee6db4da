"""A library, run by name through a plain script."""

# ruff: noqa: E501

import sys

import numpy as np
import pandas as pd
import pytest

from rparity.adapters import all_adapters
from rparity.harness import check, find_cases
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COX = "Surv(time, status) ~ x + g"
POINTS = {"columns": ["x", "near", "far"]}
LLOYD = POINTS | {"centers": [[-1, -1, -1], [1, 1, 1]], "algorithm": "Lloyd", "iter_max": 50}
TABLE = {"x": "ill", "y": "seen"}
ALL_OF_A_FIT = "n coef se p loglik df aic bic fitted"

# With the quantities that must be compared, and the causes where the library's default is not R's.
RUNS = [
    ("statsmodels", "poisson", {"formula": "y ~ x * g + offset(log(years))", "weights": "w"}, ALL_OF_A_FIT, ""),
    ("statsmodels", "poisson", {"formula": "y ~ I(x^2) + factor(w) + I(z > 0) + sqrt(years)"}, "coef", ""),
    ("statsmodels", "poisson", {"formula": "y ~ x + I(w**2)"}, "coef", ""),
    ("statsmodels", "negbin", {"formula": "spread ~ x"}, "theta se_theta fitted", "information"),
    ("statsmodels", "zeroinfl", {"formula": "inflated ~ 1", "dist": "negbin"}, "theta se_log_theta", ""),
    ("statsmodels", "zeroinfl", {"formula": "inflated ~ x | z"}, ALL_OF_A_FIT, "information"),
    ("statsmodels", "hurdle", {"formula": "inflated ~ x", "dist": "negbin", "zero_dist": "poisson"}, "theta se", ""),
    ("statsmodels", "logistic", {"formula": "ill ~ x + g"}, f"{ALL_OF_A_FIT} wald_ci", ""),
    ("statsmodels", "logistic", {"formula": "ill ~ x", "link": "probit"}, "se", "information"),
    ("statsmodels", "logistic", {"formula": "cbind(y, w) ~ x"}, "deviance bic", ""),
    ("statsmodels", "multinom", {"formula": "g ~ x"}, ALL_OF_A_FIT, ""),
    ("statsmodels", "coxph", {"formula": f"{COX} + strata(seen)"}, "coef se loglik hazard_ratio_ci", ""),
    ("statsmodels", "vif", {"formula": "y ~ x + near + seen"}, "vif", ""),
    ("statsmodels", "ttest", {"formula": "x ~ ill", "var_equal": False, "alternative": "less"}, "statistic p df", ""),
    ("statsmodels", "chisq", {"x": "g", "y": "ill", "weights": "w"}, "statistic p df", ""),
    ("statsmodels", "mcnemar", TABLE | {"exact": True}, "statistic p", ""),
    ("statsmodels", "kappa", TABLE, "kappa se kappa_ci", ""),
    ("statsmodels", "pca", POINTS, "values loadings", ""),
    ("statsmodels", "efa", {"columns": ["near", "far", "y"], "fm": "ml"}, "loadings uniquenesses", ""),
    ("scikit-learn", "poisson", {"formula": "y ~ x + g"}, "coef fitted", "penalty"),
    ("scikit-learn", "logistic", {"formula": "ill ~ x + g", "weights": "w"}, "coef fitted", "penalty"),
    ("scikit-learn", "multinom", {"formula": "g ~ x + seen"}, "coef fitted", "penalty"),
    ("scikit-learn", "roc", {"formula": "ill ~ x"}, "auc", ""),
    ("scikit-learn", "kappa", TABLE, "kappa weighted_kappa", ""),
    ("scikit-learn", "pca", POINTS, "values loadings scores", "divisor"),
    ("scikit-learn", "efa", {"columns": ["near", "far", "y"], "fm": "ml"}, "loadings uniquenesses", ""),
    ("scikit-learn", "kmeans", LLOYD, "cluster centers size tot_withinss", ""),
    ("scikit-learn", "ward", POINTS | {"k": 3}, "height cluster size", ""),
    ("scikit-learn", "cluster_indices", POINTS | {"cluster": "g"}, "calinski_harabasz davies_bouldin", ""),
    ("scipy", "ttest", {"x": "x", "y": "near", "paired": True, "conf_level": 0.9}, "df conf_int", ""),
    ("scipy", "ttest", {"x": "x", "y": "z", "mu": 0.2, "var_equal": False}, "statistic p", ""),
    ("scipy", "wilcox", {"formula": "y ~ ill", "alternative": "greater"}, "statistic p", ""),
    ("scipy", "shapiro", {"x": "x"}, "statistic p", ""),
    ("scipy", "chisq", TABLE, "statistic p df", ""),
    ("scipy", "chisq", {"x": "w", "p": [0.2, 0.3, 0.5]}, "statistic p", ""),
    ("scipy", "ward", POINTS | {"k": 3}, "height cluster size", ""),
    ("scipy", "kmeans", LLOYD, "cluster centers", ""),
    ("semopy", "cfa", {"model": "f =~ x + near + far + y"}, "coef se std_all fit", "parameterisation"),
    ("lifelines", "coxph", {"formula": COX}, "coef se p loglik aic concordance", ""),
    ("lifelines", "coxph", {"formula": f"{COX} + strata(seen)"}, "coef se loglik", ""),
]  # fmt: skip


def marked(library, *rest):
    marks = [pytest.mark.lifelines] * (library == "lifelines")
    return pytest.param(library, *rest, marks=marks, id=f"{library}-{rest[0]}")


def causes(report):
    """Whether a library's default tolerance reaches four digits varies with its version."""
    return {each.code for each in report.causes if not each.about_r} - {"python-stopped-early"}


@pytest.mark.parametrize(
    ("library", "method", "options", "given", "cause"), [marked(*each) for each in RUNS]
)
def test_a_library_differs_only_by_its_own_defaults(trial, library, method, options, given, cause):
    report = check(method, trial, python=library, **options)
    assert set(given.split()) <= set(report.quantities), str(report)
    assert causes(report) == set(cause.split()), str(report)
    assert report.library == library
    assert "rparity" not in report.python_call
    variables = {"data": trial}
    exec(report.python_call, variables)
    assert "result" in variables


def test_held_out_predictions_show_the_penalty(trial):
    report = check("loocv", trial[:30], python="scikit-learn", formula="ill ~ x")
    assert "penalty" in causes(report), str(report)


def test_every_script_is_tried():
    scripts = {(adapter.name, method) for adapter in all_adapters() for method in adapter.run}
    # test_described.py runs those whose calls can be watched.
    watched = {
        (adapter.name, entry.method)
        for adapter in all_adapters()
        for entry in adapter.entries
        if entry.describe or entry.calls
    }
    assert scripts - watched <= {*(run[:2] for run in RUNS), ("scikit-learn", "loocv")}


@pytest.mark.parametrize(
    ("library", "method", "formula"),
    [
        marked("statsmodels", "poisson", "y ~ {}"),
        marked("lifelines", "coxph", "Surv(time, status) ~ {}"),
    ],
)
def test_names_and_levels_are_never_run(trial, tmp_path, monkeypatch, library, method, formula):
    monkeypatch.chdir(tmp_path)
    names = {"x": "open('ran', 'w')", "z": "np", "years": "lambda", "g": "é\"') + open('ran', 'w"}
    data = trial.replace({"g": {"b": "b'); open('ran', 'w'); ('"}}).rename(columns=names)
    terms = " + ".join(f"`{name}`" for name in names.values()) + " + log(`lambda`)"
    check(method, data, python=library, formula=formula.format(terms)).assert_ok()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("index", [lambda n: range(n), lambda n: ["same"] * n])
def test_incomplete_rows_are_dropped_whatever_the_index(trial, index):
    data = trial.set_axis(index(len(trial)))
    data.iloc[[3, 40], data.columns.get_loc("years")] = np.nan
    report = check("poisson", data, python="statsmodels", formula="y ~ x + offset(years)")
    assert (report.verdict, report.quantities["n"].python) == ("agree", 148)


def test_a_conversion_is_stated(trial):
    report = check("negbin", trial, python="statsmodels", formula="spread ~ x")
    assert any("theta = 1 / alpha" in sentence for sentence in report.alignments)


@pytest.mark.parametrize(
    ("library", "method", "options", "message"),
    [
        ("statsmodels", "coxph", {"formula": COX, "weights": "w"}, "weights = 'w' for coxph"),
        ("statsmodels", "hurdle", {"formula": "inflated ~ x | z"}, "different terms"),
        ("statsmodels", "zeroinfl", {"formula": "inflated ~ x", "link": "log"}, "link = 'log'"),
        ("statsmodels", "poisson", {"formula": "y ~ poly(x, 2)"}, r"poly\(x, 2\) in a formula"),
        ("scikit-learn", "logistic", {"formula": "ill ~ offset(x)"}, r"offset\(x\)"),
        ("scikit-learn", "pca", POINTS | {"rotate": "oblimin"}, "rotate = 'oblimin'"),
        ("semopy", "cfa", {"model": "f =~ NA*x + near + far"}, "line 1 of the model"),
    ],
)
def test_an_option_is_honoured_or_refused(trial, library, method, options, message):
    with pytest.raises(InputError, match=f"python = '{library}' cannot honour {message}"):
        check(method, trial, python=library, **options)


def test_bad_data_are_still_bad_input(trial):
    with pytest.raises(InputError, match="no column 'age'"):
        check("poisson", trial, python="statsmodels", formula="y ~ age")


def test_a_missing_library_is_named(trial, monkeypatch):
    monkeypatch.setitem(sys.modules, "semopy", None)
    report = check("cfa", trial, python="semopy", model="f =~ x + near + far")
    assert (report.verdict, "pip install semopy" in report.error) == ("error", True)


def test_a_group_says_which_cases_lack_their_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "semopy", None)
    said = []
    names = [case.name for case in find_cases(["builtin:known-differences"], said.append)]
    assert "semopy-aic" not in names
    assert "builtin:known-differences/semopy-aic was not run. It needs: pip install semopy" in said
    assert len(find_cases(["builtin:known-differences/semopy-aic"])) == 1


def test_mcnemars_correction_of_equal_counts_is_named():
    pairs = pd.DataFrame({"a": [0, 0, 1, 1] * 5, "b": [0, 1, 0, 1] * 5})
    report = check("mcnemar", pairs, python="statsmodels", x="a", y="b", exact=False)
    assert "discordant counts are equal" in report.causes[0].text
