"""Subsets, splines, contrasts and matrix columns through whole checks, and what stays out."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity import methods
from rparity.harness import check
from rparity.harness.catalogue import all_methods
from rparity.harness.hunting.properties import check_properties
from rparity.harness.model.case import Case
from rparity.harness.run import run_case
from rparity.harness.strategies import problems
from rparity.methods import InputError
from rparity.reference import evaluate

WITH_SUBSET = {each.name: each for each in all_methods() if "subset" in each.option_types}
SUBSET = 'g != "a" & gaps > -1.2'


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(3), 160
    x, z = rng.normal(size=n).round(3), rng.uniform(1, 9, n).round(3)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": pd.Categorical(rng.choice(list("abc"), n)),
            "h": rng.choice(["u", "V", "w"], n),
            "id": np.repeat(np.arange(n // 4), 4),
            "visit": np.tile(list("pqrs"), n // 4),
            "gaps": pd.Series(rng.normal(size=n).round(2)).mask(rng.random(n) < 0.1),
            "y": (x + np.sin(z) + rng.normal(size=n)).round(3),
            "event": (rng.random(n) < 1 / (1 + np.exp(-1 - x))).astype(int),
            "count": rng.poisson(np.exp(1 + 0.3 * x)) * (rng.random(n) > 0.25),
            "grade": pd.qcut(x + rng.logistic(size=n), 4, labels=False),
            "time": rng.exponential(np.exp(-0.4 * x)).round(3) + 0.01,
            "S.yes": rng.integers(0, 6, n),
            "S.no": rng.integers(1, 6, n),
        }
    )


def case(method, formula, *marks, **options):
    return pytest.param(method, {"formula": formula, "subset": SUBSET, **options}, marks=marks)


SWEEP = pytest.mark.sweep
UPPER_HALF = "z > median(z)"


@pytest.mark.parametrize(
    ("method", "options"),
    [
        case("lm", "y ~ ns(z, 3) + g + C(h, sum) + S", count_variance=False),
        case("poisson", "count ~ bs(z, 4) + g", vcov="cluster", cluster="id"),
        case("coxph", "Surv(time, event) ~ poly(z, 2) + cut(x, 3) + strata(g)"),
        case("coxph", "Surv(time, event) ~ ns(z, 2) + g"),
        case("step", "y ~ x + ns(z, 3) + h + gaps", subset=UPPER_HALF),
        case("anova", "y ~ x + gaps + ns(z, 2)", subset=UPPER_HALF, reduced=["y ~ ns(z, 2)"]),
        case("anova", "y ~ visit", subset='visit != "p" & id > 3', subject="id"),
        case("wilcox", "y ~ g"),
        case("coxph", "Surv(time, event) ~ x:strata(g) + z", SWEEP, cluster="id"),
        case("zeroinfl", "count ~ ns(z, 2) + g | x", SWEEP, em=True),
        case("multinom", "grade ~ ns(z, 2) + g", SWEEP, maxit=300),
        case("multinom", "grade ~ x", SWEEP, subset="-c(3, 9)"),
        case("anova", "y ~ visit", SWEEP, var_equal=False),
        case("variances", "y ~ g", SWEEP),
        case("tukey", "y ~ visit", SWEEP, subset='visit != "p" & gaps > -1'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_subset_agrees_and_is_in_the_call_that_is_shown(data, method, options):
    report = check(method, data, options=options)
    assert report.verdict == "agree", report
    assert f"subset = {options['subset']}" in report.r.call


def test_the_shown_code_makes_its_matrix_and_attaches_splines(data):
    frame = data[["S.yes", "z", "S.no", "x"]]
    report = check("logistic", frame, formula="S ~ . - z + ns(z, 2)", subset="x > -1")
    assert report.verdict == "agree"
    plain = evaluate(f"function(data) {{\n{report.r.call}\nlist(coef = coef(fit))}}", frame)
    assert list(plain["coef"].index) == ["(Intercept)", "x", "ns(z, 2)1", "ns(z, 2)2"]
    np.testing.assert_allclose(report.result.coef, plain["coef"], rtol=1e-5)
    assert report.case.columns_used(frame) == list(frame)


def test_python_that_chooses_rows_before_it_scales_differs(data):
    def too_early(data, formula, subset):
        return methods.poisson(formula, data[data["x"] > 0])

    report = check("poisson", data, formula="count ~ scale(x)", subset="x > 0", python=too_early)
    assert report.verdict == "differ"


def test_a_library_gets_rs_rows_where_pandas_would_keep_a_missing_value(data):
    report = check("anova", data, formula="y ~ visit", subset="gaps != 0.5")
    assert report.verdict == "agree"
    assert report.quantities["df_residual"].python == (data["gaps"].dropna() != 0.5).sum() - 4


@pytest.mark.parametrize("subset", ["z > 3", "1:100"])
def test_a_property_does_not_apply_where_it_moves_the_subset(data, subset):
    report = check_properties("poisson", data, formula="count ~ z + h", subset=subset)
    statuses = {each.status for each in report.results.values()}
    assert statuses == {"holds", "does not apply"}


def test_a_cox_model_keeps_a_level_without_rows_as_r_does(data):
    fit = methods.coxph("Surv(time, event) ~ g", data, subset='g != "a"')
    assert fit.coef.isna().to_dict() == {"gb": False, "gc": True}


@pytest.mark.parametrize("method", ["ttest", "wilcox"])
def test_pair_is_a_paired_test(data, method):
    report = check(method, data, formula="Pair(y, gaps) ~ 1")
    assert report.verdict == "agree"
    assert report.result.p == getattr(methods, method)(data, x="y", y="gaps", paired=True).p


def test_rs_own_names_for_options_are_taken(data):
    fit = methods.coxph("Surv(time, event) ~ x", data, method="breslow")
    assert fit.call.options["ties"] == "breslow"
    fit = methods.hurdle("count ~ x", data, **{"zero.dist": "poisson"})
    assert fit.call.options["zero_dist"] == "poisson"
    assert "link" not in methods.poisson("count ~ x", data, link="log").call.options


COX = "Surv(time, event) ~ x"
HALF = {"method": "poisson", "subset": UPPER_HALF}


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("coxph", {"formula": COX, "method": "exact", "ties": "efron"}, "are one option"),
        ("coxph", {"formula": COX, "id": "id"}, "Multi-state models are not supported"),
        ("coxph", {"formula": COX, "iter.max": 0}, "A fit that stops short"),
        ("poisson", {"formula": "count ~ x", "family": "quasipoisson"}, "use the method glm"),
        ("negbin", {"formula": "count ~ x", "link": "sqrt"}, "Only the log link"),
        ("lm", {"formula": "y ~ x", "offset": "z"}, "Add it to the formula"),
        ("glm", {"formula": "y ~ s(z)"}, "s(), a smoother, is not supported"),
        ("lm", {"formula": "S ~ x"}, "a response of several columns"),
        ("lm", {"formula": "y ~ x", "subset": "system('ls')"}, "system() is not supported"),
        ("lm", {"formula": "y ~ scale(x)", "subset": "x > 0"}, "R applies after scaling"),
        ("ttest", {"x": "y", "subset": "x > 0"}, "R ignores it"),
        ("ttest", {"formula": "Pair(x, y) ~ 1", "subset": "x > 0"}, "as one sample"),
        ("count_search", {"formula": "count ~ x", "subset": "x > 0"}, "takes no subset"),
        (
            "count_validation",
            {"model": {**HALF, "formula": "count ~ x"}, "reselect": True},
            "takes no subset",
        ),
        (
            "vuong",
            {"models": [{**HALF, "formula": "count ~ x"}, {**HALF, "formula": "count ~ gaps"}]},
            "one has a subset",
        ),
    ],
)
def test_what_stays_out_is_refused_by_name(data, method, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check(method, data, options=options)


@SWEEP
@pytest.mark.parametrize("name", [name for name, x in WITH_SUBSET.items() if x.has_native])
def test_drawn_subsets_and_splines_never_differ(name):
    verdicts = []

    @settings(max_examples=max(settings().max_examples // 2, 4))
    @given(problems(name, formula_features=True))
    def run(problem):
        report = check(name, problem.data, options=problem.options)
        assert report.verdict in ("agree", "inconclusive"), report
        verdicts.append(report.verdict)

    run()
    assert "agree" in verdicts


@SWEEP
@pytest.mark.parametrize("name", [name for name, x in WITH_SUBSET.items() if not x.has_native])
def test_a_library_and_r_give_under_a_subset_what_they_give_on_its_rows(name):
    def values(data, options):
        report = run_case(Case(name, name, data, options), find_causes=False)
        assert report.verdict != "error", report
        return report.quantities

    @settings(max_examples=max(settings().max_examples // 5, 2))
    @given(problems(name, formula_features=True).filter(lambda x: "subset" in x.options))
    def run(problem):
        # Knots depend on the rows outside the subset.
        formula = re.sub(r"[nb]s\(x1[^)]*\)", "x1", problem.options["formula"])
        options, data = {**problem.options, "formula": formula}, problem.data
        whole = values(data, options)
        part = values(data[data["wave"].isin(["a", "b"])], options | {"subset": None})
        assert whole.keys() == part.keys()
        for key, each in whole.items():
            for side in ("python", "r"):
                ours, theirs = (np.ravel(getattr(x, side)) for x in (each, part[key]))
                np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-9, err_msg=key)

    run()
