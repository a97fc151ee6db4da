"""Generated data with every kind of awkwardness at once, against live R."""

import pytest
from hypothesis import given, reject, settings

from rparity.harness import check
from rparity.harness.catalogue import all_methods
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError

FAMILY = [method.name for method in all_methods() if method.family == "prediction"]
SLOW = {"logistic", "step", "loocv", "select_by_roc"}


@pytest.mark.hypothesis
@pytest.mark.parametrize("name", FAMILY)
def test_awkward_problems_never_differ(name):
    @settings(max_examples=settings().max_examples // (7 if name in SLOW else 3))
    @given(problems(name, [kind for kind in AWKWARD if kind != "near_separation"]))
    def run(problem):
        try:
            report = check(name, problem.data, options=problem.options)
        except InputError:
            reject()
        assert report.verdict in ("agree", "inconclusive"), report

    run()
