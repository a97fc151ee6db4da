"""Settings and fixtures for the whole suite."""

import json
import os
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, reject, settings
from hypothesis import strategies as st

from rparity.harness import check
from rparity.harness.strategies import problems
from rparity.methods import InputError

# Exact equality between two fits would otherwise depend on when their kernel was compiled.
os.environ.setdefault("RPARITY_COMPILE", "1")

FIELD = Path(__file__).parent / "field"
# These can leave a model without a finite or unique optimum, where `inconclusive` is right.
UNDECIDABLE = {"rare_levels", "collinearity", "near_separation"}

# Shrinking against R could take a failing run past its time.
_no_shrinking = [Phase.explicit, Phase.generate]
_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile(
    "suite", max_examples=10, derandomize=True, phases=_no_shrinking, **_common
)
settings.register_profile(
    "sweep", max_examples=40, print_blob=True, phases=_no_shrinking, **_common
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "suite"))


@pytest.fixture(scope="session")
def field():
    """Load a reported disagreement by name: its data, and the right and the peer's values."""

    def load(name):
        data = pd.read_csv(FIELD / name / "data.csv", keep_default_na=False, na_values=["", "NA"])
        return data, json.loads((FIELD / name / "expect.json").read_text())

    return load


@pytest.fixture(scope="session")
def never_differs():
    """Check awkward problems against R. None may differ, and they cannot all be inconclusive."""

    def run(method, awkward, examples, *, may_refuse=False):
        verdicts = Counter()

        def judge(problem):
            try:
                report = check(method, problem.data, options=problem.options)
            except InputError:
                if may_refuse:
                    reject()
                raise
            assert report.verdict in ("agree", "inconclusive"), report
            verdicts[report.verdict] += 1

        def judge_until_one_agrees(problem):
            if not verdicts["agree"]:
                judge(problem)

        settings(max_examples=examples)(given(problems(method, awkward))(judge))()
        if UNDECIDABLE.isdisjoint(awkward):
            assert verdicts["agree"] >= verdicts.total() / 2, verdicts
        elif not verdicts["agree"]:
            singly = st.one_of([problems(method, [kind]) for kind in awkward])
            settings(max_examples=40)(given(singly)(judge_until_one_agrees))()
        assert verdicts["agree"], verdicts
        return verdicts

    return run
