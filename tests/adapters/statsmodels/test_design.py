"""A statsmodels fit brings its own data and formula to R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from rparity.adapters.describing import describe_fit
from rparity.adapters.model_data import GIVEN_MATRIX
from rparity.harness import check
from rparity.methods import InputError


@pytest.fixture
def visits():
    rng = np.random.default_rng(5)
    data = pd.DataFrame(
        {
            "x": rng.normal(size=120),
            "age in years": rng.uniform(20, 60, 120),
            "dose": rng.integers(1, 4, 120),
            "g": rng.choice(["control", "Drug", "placebo"], 120),
            "smoker": rng.random(120) < 0.4,
        },
        index=np.arange(120) * 2,
    )
    data.loc[[6, 40], "x"] = np.nan
    return data.assign(y=rng.poisson(4, 120))


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("x + g", "g + x"),
        ("C(dose) * x + smoker", "factor(dose) + smoker + x + factor(dose):x"),
        ("C(g, Treatment('placebo')) + np.log(Q('age in years'))", "g + log(`age in years`)"),
        ("0 + g + g:x", "0 + g + g:x"),
        ("C(g, Sum) + I(x**2) + I(dose > 1)", "C(g, contr.sum) + I(dose > 1) + I(x ^ 2)"),
        ("center(dose) + np.power(x, 3)", "scale(dose, scale = FALSE) + I(x^3)"),
    ],
)
def test_r_builds_its_own_matrix_from_the_raw_columns(visits, python, r):
    report = check(smf.poisson(f"y ~ {python}", visits).fit(disp=0))
    assert report.verdict == "agree", report
    assert report.case.options["formula"] == f"y ~ {r}"
    assert GIVEN_MATRIX not in report.notes


@pytest.mark.parametrize("terms", ["bs(dose + x, df=4)", "C(g, Helmert)", "g:smoker"])
def test_other_codings_reach_r_as_a_matrix(visits, terms):
    report = check(smf.poisson(f"y ~ {terms}", visits.dropna()).fit(disp=0))
    assert report.verdict == "agree", report
    assert GIVEN_MATRIX in report.notes


def test_data_that_changed_after_the_fit_is_not_used(visits):
    fit = smf.poisson("y ~ x", visits).fit(disp=0)
    visits["x"] *= 2
    visits["y"] += 1
    assert check(fit).verdict == "agree"


def test_a_function_that_only_bears_a_known_name_is_not_rewritten(visits):
    log = np.log10  # noqa: F841
    assert GIVEN_MATRIX in describe_fit(smf.poisson("y ~ log(dose)", visits).fit(disp=0)).notes


def test_nobody_means_xor(visits):
    report = check(smf.poisson("y ~ I(dose^2)", visits).fit(disp=0))
    assert (report.ok, report.causes[0].code) == (False, "coding")


def test_an_exposure_is_passed_on(visits):
    fit = smf.poisson("y ~ x", visits, exposure=visits["age in years"]).fit(disp=0)
    assert check(fit).verdict == "agree"


def test_a_missing_constant_is_no_failure_but_is_reported(visits):
    report = check(sm.Poisson(visits.y, visits[["dose"]]).fit(disp=0))
    assert report.verdict == "agree"
    assert [(each.code, each.about_r) for each in report.causes][-1] == ("specification", True)
    assert "(Intercept)" in report.quantities["coef"].r_default


def test_an_object_of_no_method_is_refused():
    with pytest.raises(InputError, match="no method for a dict"):
        check({"coef": 1})
