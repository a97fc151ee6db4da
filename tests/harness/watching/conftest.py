from contextlib import contextmanager

import numpy as np
import pytest

from rparity.harness.capturing.capture import Watcher


@pytest.fixture
def samples():
    """Two simulated groups."""
    rng = np.random.default_rng(5)
    return rng.normal(size=15), rng.normal(1, 2, size=20)


@pytest.fixture
def capturing():
    """Capture a block's calls, and ask R nothing."""

    @contextmanager
    def block():
        calls = []
        with Watcher(calls.append).watching():
            yield calls

    return block
