"""Problems for the dietary-patterns workflow."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from .factors import disturbed
from .problem import Awkward, Problem, generators


@st.composite
def retain_patterns(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a small cohort whose food groups follow two or three patterns."""
    rng, n, k = draw(generators()), draw(st.integers(400, 700)), draw(st.integers(2, 3))
    latent = rng.normal(size=(n, k))
    logs = latent[:, np.arange(4 * k) % k] * rng.uniform(0.25, 0.4, 4 * k)
    foods = 80 * np.exp(logs + 0.25 * rng.normal(size=logs.shape))
    data = pd.DataFrame(foods.round(-1 if "ties" in awkward else 3)).add_prefix("food")
    data = disturbed(data, awkward, rng)
    options = {
        "patterns": [k],
        "extraction": draw(st.sampled_from(["pca", "efa"])),
        "nstart": draw(st.integers(1, 3)),
        "bootstraps": draw(st.integers(2, 6)),
        "seed": draw(st.integers(1, 10_000)),
    }
    if draw(st.booleans()):
        data["kcal"], options["energy"] = rng.normal(2200, 120, n).round(), "kcal"
    if draw(st.booleans()):
        age = rng.normal(50, 8, n).round(1)
        onset = rng.exponential(20 * np.exp(-0.3 * latent[:, 0] - 0.03 * (age - 50)))
        years = np.ceil(np.minimum(onset, 12) * (1 if "ties" in awkward else 365))
        data = data.assign(age=age, time=years, ill=(onset < 12).astype(int))
        options |= {"time": "time", "event": "ill", "covariates": ["age"]}
    return Problem(data, options)
