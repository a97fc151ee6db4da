import pytest

from rparity.cases import BUILTIN_CASES
from rparity.harness import find_cases, load_case, run_case
from rparity.harness.catalogue import all_methods

PATHS = sorted(BUILTIN_CASES.glob("*/*.toml"))


@pytest.mark.parametrize(
    "path",
    [path for path in PATHS if not load_case(path).long],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_each_builtin_case_has_its_expected_verdict(path):
    run_case(load_case(path)).assert_ok()


def test_every_method_has_a_builtin_case():
    covered = {case.method for case in find_cases(["builtin:all"]) if case.is_native}
    assert {method.name for method in all_methods()} <= covered
