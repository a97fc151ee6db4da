"""Simulated children, shaped like the sample of Trottini et al. (2015), Caries Research 49:226.

The response ``dmft`` counts decayed, missing and filled teeth, and is zero for about 63%. It
follows a negative binomial hurdle model in which age and motivation matter most. The levels of age,
gender, education, fluoride and snacks have the shares of the paper's Table 1; the rest are made up.
"""

from typing import Any

import numpy as np
import pandas as pd

RISK_FACTORS = (
    "age",
    "gender",
    "mother_education",
    "father_education",
    "mother_age",
    "father_age",
    "fluoride_supplements",
    "fluoridated_water",
    "snacks",
    "brushing",
    "motivation",
    "oral_breathing",
    "salivary_glands",
    "saliva_ph",
    "saliva_consistency",
    "buffering_capacity",
    "plaque_maturity",
    "premature_delivery",
)

_SHARES: dict[str, dict[Any, float]] = {
    "age": {2: 1.6, 3: 5.7, 4: 17.3, 5: 20.9, 6: 17.4, 7: 15.8, 8: 20.9, 9: 0.4},
    "gender": {"male": 53.4, "female": 46.6},
    "mother_education": {5: 5.1, 8: 33.2, 13: 47.8, 18: 13.9},
    "father_education": {5: 2.8, 8: 37.3, 13: 45.7, 18: 14.2},
    "fluoride_supplements": {"yes": 47.3, "no": 52.7},
    "fluoridated_water": {"none": 2.2, "one": 56.6, "both": 41.2},
    "snacks": {"one": 37.7, "two": 32.4, "more": 29.9},
    "brushing": {0: 8, 1: 35, 2: 42, 3: 15},
    "motivation": {"high": 30, "medium": 45, "low": 25},
    "oral_breathing": {"yes": 25, "no": 75},
    "salivary_glands": {"fast": 40, "medium": 38, "slow": 22},
    "saliva_ph": {"acid": 14, "moderate": 41, "healthy": 45},
    "saliva_consistency": {"sticky": 15, "frothy": 30, "watery": 55},
    "buffering_capacity": {"very_low": 16, "low": 49, "normal": 35},
    "plaque_maturity": {"fresh": 58, "mature": 42},
    "premature_delivery": {"yes": 12, "no": 88},
}
# A level's effect on the log odds of any caries, and on the log of the mean count.
_EFFECTS = {
    ("motivation", "medium"): (0.8, 0.1),
    ("motivation", "low"): (1.7, 0.45),
    ("snacks", "two"): (0.55, 0.0),
    ("oral_breathing", "no"): (0.0, -0.3),
    ("salivary_glands", "slow"): (-0.6, -0.2),
    ("saliva_consistency", "watery"): (-0.55, -0.2),
    ("buffering_capacity", "normal"): (0.0, -0.3),
    ("premature_delivery", "no"): (0.7, 0.0),
}
_THETA = 3.5
_ALWAYS_RECORDED = ("age", "gender", "oral_breathing")


def simulate(
    n: int = 459, seed: int = 2020, *, factors: int = 18, signal: float = 1.0, incomplete: int = 0
) -> pd.DataFrame:
    """Return ``dmft`` and ``factors`` risk factors; those past the 18th have no effect.

    ``signal`` multiplies every effect, and ``incomplete`` rows get missing cells.
    """
    rng = np.random.default_rng(seed)
    data = _risk_factors(rng, n)
    data.insert(0, "dmft", _teeth(rng, data, signal))
    for j in range(len(RISK_FACTORS), factors):
        noise = rng.choice(["yes", "no"], n) if j % 2 else rng.normal(size=n).round(2)
        data[f"factor_{j + 1}"] = noise
    data = data.iloc[:, : factors + 1]
    return _with_gaps(rng, data, incomplete) if incomplete else data


def _risk_factors(rng: np.random.Generator, n: int) -> pd.DataFrame:
    columns = {}
    for name, shares in _SHARES.items():
        chances = np.array(list(shares.values()))
        columns[name] = rng.choice(np.array(list(shares)), n, p=chances / chances.sum())
    alike = rng.random(n) < 0.5
    columns["father_education"][alike] = columns["mother_education"][alike]
    mother = 30 + columns["age"] + rng.normal(0, 5, n)
    columns["mother_age"] = mother.round().clip(21, 53).astype(int)
    columns["father_age"] = (mother + rng.normal(3, 3.5, n)).round().clip(23, 65).astype(int)
    return pd.DataFrame({name: columns[name] for name in RISK_FACTORS})


def _teeth(rng: np.random.Generator, data: pd.DataFrame, signal: float) -> np.ndarray:
    effects = np.outer(data["age"], (0.4, 0.04))
    for (name, level), effect in _EFFECTS.items():
        effects += np.outer(data[name] == level, effect)
    log_odds, log_mean = (signal * (effects - effects.mean(axis=0)) + (-0.65, 1.1)).T
    affected = rng.random(len(data)) < 1 / (1 + np.exp(-log_odds))
    teeth = np.zeros(len(data), dtype=int)
    while (pending := affected & (teeth == 0)).any():
        teeth[pending] = rng.negative_binomial(
            _THETA, _THETA / (_THETA + np.exp(log_mean[pending]))
        )
    return teeth.clip(max=20)


def _with_gaps(rng: np.random.Generator, data: pd.DataFrame, incomplete: int) -> pd.DataFrame:
    """Blank cells of ``incomplete`` rows. As in the paper, these differ from the rest in age."""
    chances = np.exp(-0.3 * data["age"].to_numpy())
    rows = rng.choice(len(data), incomplete, replace=False, p=chances / chances.sum())
    open_columns = np.flatnonzero(~data.columns.isin(["dmft", *_ALWAYS_RECORDED]))
    gaps = np.zeros(data.shape, dtype=bool)
    for _ in range(2):
        gaps[rows, rng.choice(open_columns, incomplete)] = True
    return data.mask(gaps)
