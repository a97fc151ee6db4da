"""Simulated answers to an oral-health questionnaire at ages 12 and 15.

Items ``q1`` to ``q14`` and anchors ``g1`` to ``g5`` are coded 0 (never) to 4 (almost every day),
and a column's suffix is the age. Three items drift: ``q3`` is endorsed more readily at 15, ``q12``
less readily, and ``q8`` discriminates more sharply.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ITEMS = (*(f"q{j}" for j in range(1, 15)), *(f"g{j}" for j in range(1, 6)))
DRIFT = {"q3": (1.0, -0.7), "q8": (1.9, 0.0), "q12": (1.0, 0.7)}
"""For each item that drifts: the factor on its discrimination, and the shift of its thresholds."""

_DISCRIMINATION = np.array(
    [1.1, 1.3, 1.5, 1.2, 1.7, 2.0, 1.4, 1.2, 2.2, 1.8, 1.0, 1.6, 1.9, 1.3, 1.8, 1.5, 2.1, 1.6, 1.9]
)
_FIRST_THRESHOLD = np.array(
    [-12, -9, -4, -10, -2, 0, -6, -5, 1, -3, -14, -8, -1, -7, -13, -9, -5, -11, -6]
)
_THRESHOLDS = _FIRST_THRESHOLD[:, None] / 10 + np.outer(
    0.55 + 0.7 / _DISCRIMINATION, [0.0, 1.0, 2.1, 3.0]
)


def simulate(n: int = 500, seed: int = 1215) -> pd.DataFrame:
    """Return one row per child. About 2% of answers are missing, and 8% are lost by 15."""
    rng = np.random.default_rng(seed)
    data = _covariates(rng, n)
    first, fresh = rng.normal(size=(2, n))
    residuals = {12: first, 15: -0.2 + 1.1 * (0.6 * first + 0.8 * fresh)}
    lost = rng.random(n) < 0.08
    answers = {}
    for age, residual in residuals.items():
        trait = _explained(data, age) + residual
        for item, slope, thresholds in zip(ITEMS, _DISCRIMINATION, _THRESHOLDS, strict=True):
            factor, shift = DRIFT[item] if age == 15 and item in DRIFT else (1.0, 0.0)
            felt = trait + rng.logistic(size=n) / (slope * factor)
            missing = (rng.random(n) < 0.02) | (lost & (age == 15))
            answer = pd.Series(np.searchsorted(thresholds + shift, felt), dtype=float)
            answers[f"{item}_{age}"] = answer.mask(missing)
    return data.assign(**answers)


def _covariates(rng: np.random.Generator, n: int) -> pd.DataFrame:
    def choose(**shares: float) -> NDArray[np.str_]:
        return rng.choice(list(shares), n, p=list(shares.values()))

    def revise(old: NDArray[np.str_]) -> NDArray[np.str_]:
        return np.where(rng.random(n) < 0.5, rng.permutation(old), old)

    snacking, brushing = choose(never=0.3, once=0.45, often=0.25), choose(once=0.3, twice=0.7)
    dmft, cpi = rng.negative_binomial(1.2, 0.6, n), rng.binomial(2, 0.5, n)
    return pd.DataFrame(
        {
            "sex": choose(boy=0.5, girl=0.5),
            "birthplace": choose(local=0.8, other=0.2),
            "income": choose(high=0.25, low=0.35, middle=0.4),
            "education": choose(secondary=0.7, tertiary=0.3),
            "snacking_12": snacking,
            "brushing_12": brushing,
            "dmft_12": dmft,
            "cpi_12": cpi,
            "snacking_15": revise(snacking),
            "brushing_15": revise(brushing),
            "dmft_15": dmft + rng.poisson(0.9, n),
            "cpi_15": np.clip(cpi + rng.integers(-1, 2, n), 0, 2),
        }
    )


def _explained(data: pd.DataFrame, age: int) -> NDArray[np.float64]:
    effects = (
        (0.3 if age == 15 else 0.0) * (data["sex"] == "girl")
        + data["income"].map({"high": 0.0, "middle": 0.1, "low": 0.35})
        - 0.2 * (data["education"] == "tertiary")
        + data[f"snacking_{age}"].map({"never": 0.0, "once": 0.1, "often": 0.4})
        - 0.3 * (data[f"brushing_{age}"] == "twice")
        + 0.15 * data[f"dmft_{age}"]
        + 0.05 * data[f"cpi_{age}"]
    )
    return np.asarray(effects, dtype=float)
