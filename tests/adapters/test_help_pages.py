"""Calls like those on R's help pages get a demonstrated cause, or a way round."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from rparity.harness import check, load_data
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")
sweep = pytest.mark.sweep
TWICE = "x + twice + g"


def assert_named(report, words):
    assert any(words in cause.text for cause in report.causes), str(report)
    assert "unexplained" not in [cause.code for cause in report.causes], str(report)


@pytest.fixture
def aliased(trial):
    return trial.assign(twice=2 * trial.x + 1)


def glm(data, response, family):
    # The default, lstsq, finds the rank by rounding error, and on some processors never settles.
    return smf.glm(f"{response} ~ {TWICE}", data, family=family).fit(wls_method="pinv")


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: smf.ols(f"near ~ {TWICE}", d).fit(),
        lambda d: glm(d, "years", sm.families.Gamma()),
        pytest.param(lambda d: glm(d, "y", sm.families.Poisson()), marks=sweep),
        pytest.param(lambda d: glm(d, "status", sm.families.Binomial()), marks=sweep),
        pytest.param(lambda d: smf.wls(f"near ~ {TWICE}", d, weights=d.w).fit(), marks=sweep),
    ],
)
def test_a_pseudo_inverse_is_named_in_a_fit(aliased, fit):
    assert_named(check(fit(aliased)), "aliased columns")


@sweep
@pytest.mark.parametrize("method", ["lm", "glm"])
def test_a_pseudo_inverse_is_named_by_name(aliased, method):
    report = check(method, aliased, formula=f"near ~ {TWICE}")
    assert_named(report, "aliased columns")


@sweep
def test_a_mistake_beside_aliased_columns_gets_no_cause(aliased):
    coef = smf.ols(f"near ~ {TWICE}", aliased).fit().params + np.array([0, 0, 0, 0.0137, 0])
    report = check("lm", aliased, formula=f"near ~ {TWICE}", python={"coef": coef})
    assert [cause.code for cause in report.causes] == ["unexplained"]


def test_a_confounded_term_is_named():
    report = check("anova", "r:datasets::npk", formula="yield ~ block + N*P*K")
    assert_named(report, "aliased columns")


@sweep
def test_an_empty_cell_is_named_in_a_sequential_table(trial):
    data = trial[(trial.g != "a") | (trial.seen == "no")]
    assert_named(check("anova", data, formula="near ~ g * seen"), "aliased columns")


@sweep
def test_an_ordered_factor_is_named_where_the_subset_needs_its_order():
    report = check("lm", "r:datasets::esoph", formula="ncases ~ agegp", subset="agegp > '35-44'")
    assert_named(report, "treatment contrasts")


@sweep
def test_kernel_errors_are_named_despite_tied_rows():
    report = check("quantreg", "r:datasets::stackloss", formula="stack.loss ~ .", tau=0.25)
    assert_named(report, "each tied row")


@sweep
def test_the_degrees_of_freedom_of_a_clustered_f_test_are_named(trial):
    data = trial.assign(site=np.arange(len(trial)) % 13)
    report = check("lm", data, formula="near ~ x + z", vcov="cluster", cluster="site")
    assert_named(report, "fewer than there are clusters")


def test_a_dispersion_that_ignores_the_trials_is_named(trial):
    data = trial.assign(failures=trial.spread + 1)
    report = check("glm", data, formula="cbind(y, failures) ~ z", family="quasibinomial")
    assert_named(report, "single trial")


@sweep
def test_an_optimiser_that_claims_success_far_from_the_top_stopped_early():
    data = load_data("r:nlme::Orthodont")
    data["male"] = (data.Sex == "Male") * 1.0
    data["male_age"] = data.male * data.age
    formula = "distance ~ age + (age|Subject) + (0+male|Subject) + (0+male_age|Subject)"
    assert_named(check("lmer", data, formula=formula), "R is right")


@sweep
def test_a_library_that_fails_in_its_script_is_said_to():
    formula = "Weight ~ Cu * (Time + I(Time^2) + I(Time^3))"
    options = {"id": "Pig", "family": "poisson", "link": "identity", "corstr": "ar1"}
    report = check("gee", "r:geepack::dietox", formula=formula, **options)
    assert report.verdict == "error"
    assert "statsmodels itself could not compute gee" in str(report)


def test_the_fix_for_spearmans_test_names_its_own_function():
    data = pd.DataFrame({"x": range(9), "y": [2, 1, 5, 3, 9, 4, 8, 6, 7]})
    (cause,) = check("cor", data, x="x", y="y", method="spearman").causes
    assert "spearmanr" in cause.fix


@pytest.mark.parametrize(
    ("method", "options", "way"),
    [
        ("tukey", {"formula": "near ~ g + seen", "which": "g"}, "one factor. For other models"),
        ("tukey", {"formula": "near ~ g", "ordered": True}, "leave it out"),
        ("cmh", {"exact": True}, "own functions"),
        ("quantreg", {"formula": "near ~ x", "weights": "w"}, "repeat the rows"),
        ("quantreg", {"formula": "near ~ x", "tau": [0.25, 0.5]}, "one tau at a time"),
        ("kappa", {"n.obs": 200}, "table of counts"),
        ("friedman", {"formula": "near ~ g | w"}, "a column for each condition"),
        ("fisher", {"x": "g", "y": "seen"}, "own function"),
        ("variances", {"formula": "near ~ g * seen"}, "Combine several"),
        ("anova", {"formula": "near ~ g", "subject": "w"}, "own functions"),
    ],
)
def test_a_refusal_gives_the_way_round(trial, method, options, way):
    with pytest.raises(InputError, match=way):
        check(method, trial, options=options)
