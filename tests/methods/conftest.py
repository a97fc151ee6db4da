"""Data and a shorthand that the prediction family's tests share."""

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check, load_data


@pytest.fixture(scope="session")
def acids():
    return load_data("builtin:periodontitis")


@pytest.fixture(scope="session")
def births():
    return load_data("r:MASS::birthwt")


@pytest.fixture(scope="session")
def haemorrhages():
    return load_data("r:pROC::aSAH")


@pytest.fixture
def patients():
    """Forty rows, with a binary outcome that depends on x and not on z or g."""
    rng = np.random.default_rng(4)
    x, z = rng.normal(size=(2, 40)).round(2)
    y = (x + rng.logistic(size=40) / 1.5 > 0).astype(int)
    return pd.DataFrame({"y": y, "x": x, "z": z, "g": np.resize(["a", "B", "c"], 40)})


@pytest.fixture(scope="session")
def agrees():
    """Check against live R, demand a verdict, and return the report."""

    def run(method, data, verdict="agree", **options):
        report = check(method, data, **options)
        assert report.verdict == verdict, report
        return report

    return run
