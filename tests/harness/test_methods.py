"""A method against R, with rparity's code, a user's Python or a user's R as a side."""

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import InputError, poisson

FORMULA = "y ~ x + g"


def part(*names, change=lambda name, value: value):
    def fit(data, formula):
        result = poisson(formula, data)
        return {name: change(name, getattr(result, name)) for name in names}

    return fit


def test_every_quantity_of_our_own_fit_is_checked(counts):
    report = check("poisson", counts, formula=FORMULA)
    assert report.verdict == "agree"
    assert {"n", "coef", "se", "p", "loglik", "df", "aic", "bic", "fitted"} <= {*report.quantities}
    assert report.unchecked == ()
    assert report.quantities["coef"].r_default is not None


@pytest.mark.parametrize("index", [lambda n: range(n, 0, -1), lambda n: ["same"] * n])
def test_rows_are_matched_whatever_the_index(counts, index):
    counts.loc[[3, 50], "x"] = np.nan
    report = check("poisson", counts.set_axis(index(len(counts))), formula=FORMULA)
    assert report.verdict == "agree"
    assert report.quantities["fitted"].python.index[:4].to_list() == [1, 2, 3, 5]


@pytest.mark.parametrize(
    "change", [np.asarray, lambda v: v.reset_index(drop=True), lambda v: v.sort_values()]
)
def test_a_users_row_values_match_by_label_or_else_by_position(counts, change):
    counts.loc[[3, 50], "x"] = np.nan
    fit = part("fitted", change=lambda name, value: change(value))
    check("poisson", counts, formula=FORMULA, python=fit).assert_ok()


def test_a_function_may_give_some_quantities_and_the_rest_are_listed(counts):
    report = check("poisson", counts, formula=FORMULA, python=part("coef"))
    assert (report.verdict, list(report.quantities)) == ("agree", ["coef"])
    assert {"se", "loglik"} <= set(report.unchecked)
    assert "not compared: n, standard error" in str(report)


def test_bookkeeping_alone_proves_nothing(counts):
    report = check("poisson", counts, formula=FORMULA, python=part("n", "df"))
    assert report.verdict == "error"


def test_an_unknown_quantity_is_an_error(counts):
    report = check("poisson", counts, formula=FORMULA, python=lambda data, formula: {"coefs": [1]})
    assert report.verdict == "error"
    assert "Did you mean 'coef'?" in report.error


def test_other_code_needs_four_digits(counts):
    def off_by(error):
        fit = part("coef", change=lambda name, value: value * (1 + error))
        return check("poisson", counts, formula=FORMULA, python=fit).verdict

    assert (off_by(3e-5), off_by(3e-4)) == ("agree", "differ")


def test_a_fitted_result_of_ours_brings_its_own_options(counts):
    fit = poisson(FORMULA, counts)
    assert check("poisson", python=fit).ok
    assert not check("poisson", counts, python=fit, formula="y ~ x").ok


def test_a_users_r_function_can_be_the_reference(counts):
    r = "function(data, formula) list(coef = coef(glm(formula, %s, data)))"
    report = check("poisson", counts, formula=FORMULA, r=r % "poisson")
    assert report.ok
    assert "se" in report.unchecked
    assert check("poisson", counts, formula=FORMULA, r=r % "gaussian").verdict == "differ"


@pytest.mark.parametrize("slip", ["list(coef = coef(f), se = f$se)", "list(coef = coef(f))"])
def test_a_quantity_that_python_names_must_come_from_r_too(counts, slip):
    r = f"function(data, formula) {{ f <- glm(formula, poisson, data); {slip} }}"
    report = check("poisson", counts, formula=FORMULA, r=r, python=part("coef", "se"))
    assert (report.verdict, report.quantities["se"].problem) == ("differ", "only Python gives it")


def test_a_null_from_r_is_no_unchecked_quantity(counts):
    r = "function(data, formula) list(coef = coef(glm(formula, poisson, data)), se = NULL)"
    assert check("poisson", counts, formula=FORMULA, r=r).verdict == "differ"


def test_a_tables_bookkeeping_cells_alone_prove_nothing():
    options = {"data": "r:lavaan::HolzingerSwineford1939", "model": "f =~ x1 + x2 + x3 + x4"}
    report = check("cfa", python={"fit": {"ntotal": 301, "df": 2}}, **options)
    assert "nothing was compared" in report.error


def test_one_large_count_excuses_no_small_fitted_value(counts):
    data = counts.assign(exposure=np.r_[1e7, np.ones(119)])
    data.loc[0, "y"] = 20_000_000
    formula = "y ~ x + offset(log(exposure))"
    fitted = poisson(formula, data).fitted
    assert check("poisson", data, formula=formula, python={"fitted": fitted}).ok
    assert not check("poisson", data, formula=formula, python={"fitted": fitted.round(2)}).ok


def test_python_cannot_excuse_itself_with_an_infinite_error(counts):
    fit = part("coef", "se", change=lambda name, v: v * np.inf if name == "se" else v + 1)
    report = check("poisson", counts, formula=FORMULA, python=fit)
    assert report.quantities["coef"].verdict == "differ"


def test_what_is_determined_must_still_agree_under_separation(counts):
    counts.loc[counts.g == "placebo", "y"] = 0
    with pytest.warns(UserWarning, match="(?i)separat"):
        coef = poisson(FORMULA, counts).coef
    report = check("poisson", counts, formula=FORMULA)
    assert report.verdict == "inconclusive"
    assert "boundary" in [cause.code for cause in report.causes]
    wrong = coef + pd.Series({"x": 0.01}).reindex(coef.index, fill_value=0)
    assert check("poisson", counts, formula=FORMULA, python={"coef": wrong}).verdict == "differ"


def test_a_changed_sign_or_significance_is_flagged(counts):
    fit = part("coef", "p", change=lambda name, value: -value if name == "coef" else value + 0.06)
    report = check("poisson", counts, formula=FORMULA, python=fit)
    assert {"coef of x changes sign", "p of x changes side of 0.05"} <= set(report.conclusions)


def test_bad_data_is_bad_input_whichever_code_meets_it(counts):
    counts.loc[40, "y"] = -1
    for python in ("native", lambda data, formula: {"coef": [1.0]}):
        with pytest.raises(InputError, match="row 41"):
            check("poisson", counts, formula=FORMULA, python=python)


def test_a_numbered_table_as_long_as_the_rows_used_is_not_taken_for_them(counts):
    data = counts.assign(time=np.arange(120) + 0.5, event=counts.y > 1)
    data.loc[[3, 50], "x"] = np.nan
    report = check("coxph", data, formula="Surv(time, event) ~ x")
    assert len(report.quantities["baseline_hazard"].r) == 118
    assert report.verdict == "agree"
