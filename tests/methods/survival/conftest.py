import numpy as np
import pytest

from rparity.harness import load_data


@pytest.fixture(scope="session")
def lung():
    """The lung cancer data, with simulated weights and offsets, and a level without deaths."""
    data, rng = load_data("r:survival::lung"), np.random.default_rng(0)
    return data.assign(
        w=rng.uniform(0.5, 2, len(data)).round(2),
        copies=rng.integers(1, 4, len(data)),
        known=rng.normal(1, 0.3, len(data)),
        month=data["time"] // 30,
        spared=((data["status"] == 1) & (rng.random(len(data)) < 0.2)).astype(int),
    )
