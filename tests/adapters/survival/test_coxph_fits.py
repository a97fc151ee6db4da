import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from rparity.adapters import Unsupported
from rparity.harness import check, load_data

pytestmark = pytest.mark.filterwarnings("ignore")


def phreg(data, formula="time ~ karno + age", **model):
    return smf.phreg(formula, data, status="status", **model)


def own_causes(report):
    return [x.text for x in report.causes if not x.about_r and x.code != "python-stopped-early"]


def test_phreg_is_asked_with_breslow_s_ties_and_r_codes_the_factors(veterans):
    report = check(phreg(veterans, "time ~ celltype + I(karno / 10) * C(trt)").fit())
    assert report.verdict == "agree", report
    assert report.case.options["formula"].startswith("Surv(time, status) ~ celltype + factor(trt)")
    assert [(cause.code, cause.about_r) for cause in report.causes] == [("ties", True)]


FORMS = {
    "strata and offset": lambda d: phreg(d, strata="trt", offset=d.prior / 9, ties="efron").fit(),
    "entry": lambda d: phreg(d, entry=d.entry + 0.5).fit(),
    "groups": lambda d: phreg(d).fit(groups=d.index // 3),
    "missing": lambda d: phreg(d.assign(age=d.age.mask(d.age > 70))).fit(),
    "arrays": lambda d: sm.PHReg(d.time.to_numpy(), d[["karno", "age"]].to_numpy()).fit(),
}


@pytest.mark.parametrize("form", FORMS)
def test_phreg_agrees_when_r_is_asked_the_same(veterans, form):
    report = check(FORMS[form](veterans))
    assert report.verdict == "agree", report


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (lambda d: phreg(d, ties="efron").fit(groups=d.index // 3), "Breslow's score residuals"),
        (lambda d: phreg(d, entry="entry").fit(), "at risk at the very time"),
        (lambda d: phreg(d.assign(status=d.status + 1)).fit(), "swapped"),
    ],
)
def test_phreg_s_departures_are_named(veterans, fit, words):
    report = check(fit(veterans))
    assert [words in text for text in own_causes(report)] == [True], report


def test_a_lasso_is_refused(veterans):
    with pytest.raises(Unsupported, match="lasso"):
        check(phreg(veterans).fit_regularized(alpha=0.1))


def cox(data, fitter=None, **options):
    from lifelines import CoxPHFitter

    options = {"formula": "karno + age", **options}
    return CoxPHFitter(**(fitter or {})).fit(data, "time", "status", **options)


@pytest.mark.lifelines
def test_lifelines_calls_agree_or_say_why_they_are_unchecked(veterans, watched):
    from lifelines import CoxTimeVaryingFitter
    from lifelines.statistics import proportional_hazard_test

    heart = load_data("r:survival::heart")[["start", "stop", "event", "id", "age", "surgery"]]

    def analysis():
        fit = cox(veterans, formula="karno + celltype + age")
        proportional_hazard_test(fit, veterans)
        proportional_hazard_test(fit, veterans, time_transform="km")
        fit = cox(veterans[["time", "status", "trt", "karno", "age"]], formula=None, strata="trt")
        proportional_hazard_test(fit, veterans[["time", "status", "trt", "karno", "age"]])
        CoxTimeVaryingFitter().fit(heart, event_col="event", id_col="id")
        cox(veterans, {"penalizer": 0.1})

    found = watched(analysis)
    assert [report.ok for report in found.reports] == [True] * 6, found.reports
    assert "celltype" in found.reports[0].case.options["formula"].split()
    (penalised,) = found.unchecked_calls
    assert "penalizer" in str(penalised)


@pytest.mark.lifelines
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cluster_col": "diagtime"}, "ties and entry times"),
        ({"weights_col": "count"}, "concordance"),
        ({"entry_col": "entry"}, "concordance"),
    ],
)
def test_lifelines_departures_are_named(veterans, watched, options, words):
    (report,) = watched(lambda: cox(veterans, **options)).reports
    assert [words in text for text in own_causes(report)] == [True], report


@pytest.mark.lifelines
def test_lifelines_weighted_test_of_proportional_hazards_is_named(veterans, watched):
    from lifelines.statistics import proportional_hazard_test

    fit = cox(veterans, weights_col="count")
    (report,) = watched(lambda: proportional_hazard_test(fit, veterans, "km")).reports
    assert ["whatever its weight" in text for text in own_causes(report)] == [True], report


@pytest.mark.lifelines
def test_a_fitter_says_that_it_needs_its_data(veterans):
    with pytest.raises(Unsupported, match="does not keep its data"):
        check(cox(veterans))


def test_a_tie_with_an_entry_time_is_not_put_down_to_breslow_s_method(veterans):
    report = check(phreg(veterans, entry="entry").fit())
    assert "entry times" in report.causes[0].fix
