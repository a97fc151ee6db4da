"""Generated data with every kind of awkwardness at once, against live R."""

import pytest
from hypothesis import settings

from rparity.harness.catalogue import all_methods
from rparity.harness.strategies import AWKWARD

FAMILY = [method.name for method in all_methods() if method.family == "prediction"]
SLOW = {"logistic", "step", "loocv", "select_by_roc"}


@pytest.mark.hypothesis
@pytest.mark.parametrize("name", FAMILY)
def test_awkward_problems_never_differ(never_differs, name):
    examples = settings().max_examples // (7 if name in SLOW else 3)
    kinds = [kind for kind in AWKWARD if kind != "near_separation"]
    never_differs(name, kinds, examples, may_refuse=True)
