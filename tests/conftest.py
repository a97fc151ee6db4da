"""Settings and fixtures for the whole suite."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings

FIELD = Path(__file__).parent / "field"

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
