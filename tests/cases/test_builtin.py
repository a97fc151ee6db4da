import pytest

from rparity.cases import BUILTIN_CASES
from rparity.harness import find_cases, load_case, run_case
from rparity.harness.catalogue import all_methods

PATHS = sorted(BUILTIN_CASES.glob("*/*.toml"))


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=[pytest.mark.lifelines] * case.python_is("lifelines"))
        for path in PATHS
        if not (case := load_case(path)).long
    ],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_each_builtin_case_has_its_expected_verdict(path):
    run_case(load_case(path)).assert_ok()


def test_every_method_has_a_builtin_case():
    covered = {case.method for case in find_cases(["builtin:all"], print) if case.is_native}
    assert {method.name for method in all_methods()} <= covered


def test_the_papers_printed_figures_fail_exactly_where_their_arithmetic_does():
    reports = [run_case(case) for case in find_cases(["builtin:printed"])]
    assert all(each.verdict == "agree" for r in reports for each in r.quantities.values())
    wrong = {
        (report.name, figure.label): figure.values["r"][0]
        for report in reports
        for figure in report.published
        if figure.status != "matches"
    }
    assert wrong == pytest.approx(
        {
            ("beverage-aic", "aic[Method 1]"): 749.0,
            ("beverage-aic", "aic[Method 2]"): 754.6,
            ("beverage-aic", "aic[Method 3]"): 766.3,
            ("caries-models", "by_type"): 1_572_864,
            ("diet-exclusions", "followed"): 35_577,
            ("diet-exclusions", "itemised"): 3_785,
            ("periodontitis-confusion", "cases"): 30,
            ("periodontitis-confusion", "controls"): 26,
        }
    )
