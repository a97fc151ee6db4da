import pingouin as pg
import pytest
from scipy import stats
from statsmodels.stats.multicomp import MultiComparison, pairwise_tukeyhsd

from rparity.adapters import Unsupported
from rparity.harness import check, watch
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")

FORMS = {
    "numeric codes": lambda d: pairwise_tukeyhsd(d.near, d.w, alpha=0.1),
    "ordered": lambda d: MultiComparison(d.near, d.g, ["c", "a"]).tukeyhsd(),
    "two degrees of freedom": lambda d: stats.tukey_hsd([1, 2], [9, 9.5]),
    "pingouin": lambda d: pg.pairwise_tukey(d, "near", "g"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_call_agrees(trial, form):
    with watch() as found:
        FORMS[form](trial)
    assert [report.verdict for report in found.reports] == ["agree"], found


def test_levels_that_python_sorts_otherwise_are_matched(trial):
    data = trial.assign(g=trial.g.map({"a": "low-dose", "b": "Placebo", "c": "high"}))
    check("tukey", data, formula="near ~ g", python="scipy").assert_ok()


def test_a_column_name_may_have_a_space(trial):
    data = trial.rename(columns={"ill": "is ill"})
    check("tukey", data, formula="near ~ `is ill`", which="`is ill`").assert_ok()


def test_ignored_blocks_are_named(trial):
    result = pairwise_tukeyhsd(trial.near, trial.ill)
    report = check("tukey", trial, formula="near ~ ill + g", which="ill", python=result)
    assert [cause.code for cause in report.causes] == ["specification"], report


def test_the_other_direction_is_named(trial):
    result = pairwise_tukeyhsd(-trial.near, trial.ill)
    report = check("tukey", trial, formula="near ~ ill", python=result)
    assert ["other way round" in cause.text for cause in report.causes] == [True], report


def test_unadjusted_p_values_differ(trial):
    p = stats.ttest_ind(trial.near[trial.g == "a"], trial.near[trial.g == "b"]).pvalue
    values = {"p": {"b-a": p, "c-a": p, "c-b": p}}
    assert (
        check("tukey", trial, formula="near ~ g", python=lambda *_, **__: values).verdict
        == "differ"
    )


def test_games_howell_is_refused(trial):
    with pytest.raises(Unsupported, match="Games-Howell"):
        check(pairwise_tukeyhsd(trial.near, trial.ill, use_var="unequal"))


def test_numeric_codes_need_a_factor(trial):
    with pytest.raises(InputError, match=r"factor\(group\)"):
        check("tukey", trial, formula="near ~ w")
