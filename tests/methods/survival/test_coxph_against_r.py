import pandas as pd
import pytest

from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD
from rparity.methods import coxph

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("Surv(time, status) ~ age + factor(ph.ecog)", {"weights": "w", "transform": "rank"}),
        ("Surv(time, status) ~ age * sex", {"weights": "copies", "basehaz_centered": False}),
        (
            "Surv(time, status) ~ age + strata(sex) + cluster(inst) + offset(known)",
            {"weights": "w"},
        ),
        (
            "Surv(month, status) ~ age + I(2 * age) + sex + strata(sex) + strata(copies)",
            {"robust": True},
        ),
        ("Surv(month, status) ~ age + sex + strata(copies)", {"ties": "exact"}),
        ("Surv(time, status) ~ age", {"cluster": "inst", "robust": False, "transform": "log"}),
        ("Surv(time, status) ~ strata(sex) + offset(known)", {}),
        ("Surv(time, status) ~ age * strata(sex)", {}),
        ("Surv(time, status) ~ strata(sex) / factor(copies)", {}),
        ("Surv(time, status) ~ factor(copies):strata(sex)", {}),
        ("Surv(time, status) ~ ph.ecog + wt.loss + strata(sex) + poly(age, 3)", {}),
        ("Surv(time, status) ~ age:sex + strata(copies) + offset(known)", {"weights": "w"}),
        ("Surv(time, status) ~ sex + I(meal.cal^3) + cluster(inst)", {}),
        ("Surv(time * 86400000, status) ~ age + sex", {"transform": "identity"}),
    ],
)
def test_lung_cancer_models_agree(lung, formula, options):
    check("coxph", lung, formula=formula, **options).assert_ok()


@pytest.mark.parametrize("options", [{"ties": "exact"}, {"weights": "stop"}])
def test_covariates_that_change_over_time_agree(options):
    formula = "Surv(start, stop, event) ~ age + transplant"
    check("coxph", load_data("r:survival::heart"), formula=formula, **options).assert_ok()


def test_in_a_limit_the_highest_of_exactly_tied_events_takes_their_hazard():
    data = pd.DataFrame({"t": [1, 1, 2, 2, 3], "s": [1, 0, 1, 1, 0], "x": [1, 1, 1, 0, 0]})
    report = check("coxph", data, formula="Surv(t, s) ~ x", ties="exact")
    residuals = report.quantities["residuals"]
    assert residuals.python.tolist() == pytest.approx([2 / 3, -1 / 3, -4 / 3, 1, 0])
    assert (report.verdict, residuals.verdict) == ("inconclusive", "agree")


def test_a_monotone_likelihood_is_inconclusive_but_still_checked(lung):
    formula = "Surv(time, status) ~ age + spared"
    report = check("coxph", lung, formula=formula)
    assert report.verdict == "inconclusive"
    assert report.quantities["loglik"].verdict == "agree"
    wrong = {"coef": coxph(formula, lung).coef * 1.01}
    assert check("coxph", lung, formula=formula, python=lambda *_, **__: wrong).verdict == "differ"


def explained(data, expect, values, **options):
    report = check(
        "coxph", data, formula=expect["formula"], python=lambda *_, **__: values, **options
    )
    assert report.verdict == "differ"
    return report.causes[0]


def test_breslow_ties_are_named_as_the_cause(field):
    data, expect = field("coxph-breslow-vs-efron")
    values = {"coef": pd.Series(expect["peer"]["params"], ["x", "z"])}
    assert explained(data, expect, values).code == "ties"


def test_a_centred_baseline_is_named_as_the_cause(field):
    data, expect = field("coxph-baseline-centring")
    values = {"baseline_hazard": coxph(expect["formula"], data).baseline_hazard}
    assert "other reference" in explained(data, expect, values, **expect["options"]).text


def test_the_older_test_of_proportionality_is_named_as_the_cause(field):
    data, expect = field("coxph-zph-different-test")
    values = {"zph": pd.DataFrame({"chisq": expect["peer"]["test_statistic"]})}
    assert "before version 3" in explained(data, expect, values).text


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_problems_never_differ(never_differs, kind):
    never_differs("coxph", [kind], 4)
