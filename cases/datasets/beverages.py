"""Simulated beverage questionnaires and caries counts, shaped like the Iowa Fluoride Study's.

There is a row for each child and each half-yearly questionnaire that came back, from age 9 to 17.5.
Intakes are in ounces a day. ``dfs13`` is the child's decayed and filled surfaces at 13, and
``dfs_increment`` those added by 17.
"""

import numpy as np
import pandas as pd

BEVERAGES = ["water", "milk", "ssb", "juice"]
AGES = np.arange(9, 18, 0.5)
PERIODS = [(9.0, 10.0), (10.5, 12.0), (12.5, 13.5), (14.0, 15.5), (16.0, 17.0)]

# Mean intake at ages 9.25, 13 and 17; the coefficients of variation between children and between
# one child's questionnaires; and the effect on log caries of a child's relative intake.
_INTAKES = {
    "water": ((11.2, 18.2, 24.8), 0.53, 0.62, -0.25),
    "milk": ((11.8, 12.7, 12.3), 0.55, 0.52, -0.2),
    "ssb": ((8.7, 12.0, 12.6), 0.6, 0.62, 0.3),
    "juice": ((2.3, 2.2, 1.6), 0.87, 1.0, -0.3),
}


def simulate(n: int = 396, seed: int = 2017) -> pd.DataFrame:
    """Return the questionnaires of ``n`` children. Each has one in at least four of ``PERIODS``."""
    rng = np.random.default_rng(seed)

    def relative(variation: float, *shape: int) -> np.ndarray:
        return rng.gamma(variation**-2, variation**2, shape)

    intakes, risk = {}, np.zeros(n)
    for name, (means, between, within, effect) in _INTAKES.items():
        habit = relative(between, n)
        trend = np.interp(AGES, (9.25, 13, 17), means)
        intakes[name] = (habit[:, None] * trend * relative(within, n, len(AGES))).round(1).ravel()
        risk += effect * (habit - 1)
    proneness = np.exp(risk) * relative(1.1, n)

    returned = rng.random((n, len(AGES))) < rng.beta(9, 2.1, n)[:, None]
    spans = [(first <= AGES) & (last >= AGES) for first, last in PERIODS]
    sparse = sum(returned[:, span].any(axis=1) for span in spans) < 4
    returned[sparse] |= np.isin(AGES, [first for first, _ in PERIODS])
    children = {
        "sex": rng.choice(["female", "male"], n, p=[0.52, 0.48]),
        "dfs13": rng.poisson(1.1 * proneness),
        "dfs_increment": rng.poisson(2.6 * proneness * relative(0.5, n)),
    }
    columns = {
        "id": np.repeat(np.arange(1, n + 1), len(AGES)),
        "age": np.tile(AGES, n),
        **intakes,
        **{name: np.repeat(cells, len(AGES)) for name, cells in children.items()},
    }
    return pd.DataFrame(columns)[returned.ravel()].reset_index(drop=True)
