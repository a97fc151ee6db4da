import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def visits():
    """Simulated: uneven visits of subjects at sites, in order of visit and not of subject."""
    rng, n = np.random.default_rng(3), 130
    subject = np.repeat(np.arange(n), rng.integers(4, 8, n))[:n]
    data = pd.DataFrame({"subject": [f"s{each}" for each in subject], "site": subject % 6})
    data["visit"] = data.groupby("subject").cumcount()
    data = data.assign(x=rng.normal(size=n), arm=rng.choice(["a", "b"], n))
    own = rng.normal(size=(3, n))
    linear = 0.5 * data.x + own[0][subject] + 0.4 * own[1][subject] * data.visit
    data["y"] = linear + 2 * own[2][data.site] + 0.6 * rng.normal(size=n)
    data["ill"] = (linear + rng.logistic(size=n) > 0).astype(int)
    data["count"] = rng.poisson(np.exp(0.5 + linear / 4))
    return data.sort_values("visit", kind="stable")
