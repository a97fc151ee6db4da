import numpy as np
import pytest

from rparity.harness import load_data

TESTS = [f"x{i}" for i in range(1, 10)]


@pytest.fixture(scope="session")
def pupils():
    return load_data("r:lavaan::HolzingerSwineford1939")


@pytest.fixture(scope="session")
def incomplete(pupils):
    """Holzinger and Swineford's scores, with some blanked at random and one row empty."""
    blank = np.random.default_rng(1).random((len(pupils), 9)) < 0.05
    blank[7] = True
    return pupils.assign(**pupils[TESTS].mask(blank))


@pytest.fixture(scope="session")
def abilities():
    return "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9"
