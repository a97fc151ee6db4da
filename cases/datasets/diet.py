"""A simulated cohort shaped like that of Fransen et al. (2014), J. Nutr. 144:1274.

Each food group, and ``energy``, is in kcal a day. The groups leave out about a tenth of the energy,
so their percentages do not sum to 100. ``time`` (years) and ``chd`` are missing for those who were
ill at baseline or lost to follow-up.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Median kcal a day, SD of its logarithm, and loadings on the latent patterns: fast food, fish and
# wine, meat and potatoes, dairy and sweets, and two weak ones, home cooking and juices.
_FOOD_GROUPS = {
    "potatoes": (85, 0.50, 0.0, 0.0, 0.62, 0.0, 0.0, 0.0),
    "raw_vegetables": (9, 0.55, 0.0, 0.50, 0.0, 0.0, 0.0, 0.0),
    "boiled_vegetables": (32, 0.45, -0.35, 0.0, 0.40, 0.0, 0.0, 0.0),
    "fruit": (85, 0.60, -0.50, 0.0, 0.0, 0.0, 0.0, 0.35),
    "fruit_juice": (28, 0.75, 0.0, 0.15, 0.0, 0.15, 0.0, 0.52),
    "nuts": (42, 0.70, 0.0, 0.0, -0.45, 0.0, 0.0, 0.0),
    "low_fat_dairy": (95, 0.60, -0.50, 0.0, 0.0, 0.0, 0.0, 0.0),
    "high_fat_dairy": (85, 0.55, 0.0, 0.0, 0.0, 0.45, 0.0, 0.0),
    "cheese": (105, 0.50, -0.35, 0.0, 0.0, 0.0, 0.0, -0.25),
    "high_fibre_bread": (190, 0.50, -0.62, 0.0, 0.0, 0.0, 0.0, 0.0),
    "low_fibre_bread": (80, 0.75, 0.60, 0.0, 0.0, 0.0, 0.0, 0.0),
    "high_fibre_cereals": (14, 0.80, 0.0, 0.0, -0.50, 0.0, 0.0, 0.0),
    "low_fibre_cereals": (52, 0.60, 0.30, 0.0, -0.40, 0.0, 0.0, 0.0),
    "red_meat": (120, 0.50, 0.0, 0.0, 0.58, 0.0, 0.0, 0.0),
    "processed_meat": (65, 0.60, 0.25, 0.0, 0.45, 0.0, 0.0, 0.0),
    "chicken": (18, 0.70, 0.0, 0.30, 0.0, 0.0, 0.35, 0.0),
    "eggs": (19, 0.60, 0.0, 0.20, 0.15, 0.0, 0.4, 0.0),
    "low_fat_fish": (7, 0.70, 0.0, 0.70, 0.0, 0.0, 0.0, 0.0),
    "high_fat_fish": (5, 0.75, 0.0, 0.72, 0.0, 0.0, 0.0, 0.0),
    "shellfish": (1.5, 0.80, 0.0, 0.74, 0.0, 0.0, 0.0, 0.0),
    "oils_margarine": (80, 0.50, 0.0, 0.10, 0.0, 0.0, 0.52, 0.0),
    "fat_butter": (75, 0.60, 0.0, 0.0, 0.48, 0.0, 0.0, 0.0),
    "sugar_sweets": (120, 0.55, 0.0, 0.0, 0.0, 0.55, 0.0, 0.0),
    "cakes_cookies": (100, 0.55, -0.25, 0.0, 0.0, 0.50, 0.0, 0.0),
    "soft_drinks": (24, 0.80, 0.62, 0.0, 0.0, 0.0, 0.0, 0.0),
    "other_soft_drinks": (8, 0.65, 0.25, 0.0, 0.0, 0.10, 0.0, 0.48),
    "wine": (26, 0.85, 0.0, 0.42, 0.0, -0.30, 0.0, 0.0),
    "other_alcohol": (32, 0.95, 0.25, 0.0, 0.0, -0.55, 0.0, 0.0),
    "french_fries": (34, 0.70, 0.72, 0.0, 0.0, 0.0, 0.0, 0.0),
    "fast_food": (36, 0.65, 0.66, 0.0, -0.20, 0.0, 0.0, 0.0),
    "soups_sauces": (48, 0.50, 0.0, 0.0, 0.0, 0.0, 0.48, 0.0),
}
FOODS = tuple(_FOOD_GROUPS)
CONFOUNDERS = ("age", "sex", "activity", "smoking", "education", "energy")

_ACTIVITY = ("inactive", "moderately inactive", "moderately active", "active")
_SMOKING = ("never", "former", "current light", "current heavy")
_EDUCATION = ("low", "average", "high")


def simulate(n: int = 39_678, seed: int = 2014) -> pd.DataFrame:
    """Return confounders, 31 food groups and follow-up for coronary heart disease."""
    rng = np.random.default_rng(seed)
    male = rng.random(n) < 0.26
    age = 20 + 50 * np.where(male, rng.beta(2.2, 2.5, n), rng.beta(2.8, 1.7, n))
    status = rng.normal(size=n) - (age - 49) / 40
    education = np.digitize(status, (-0.3, 0.85))
    smoking = np.digitize(rng.normal(size=n) - 0.25 * status + 0.2 * male, (-0.25, 0.55, 1.3))
    activity = np.digitize(rng.normal(size=n) + 0.15 * status, (-1.35, -0.45, 0.2))

    latent = rng.normal(size=(n, 6))
    western = rng.random(n) < 0.45
    latent[:, 0] = 0.6 * latent[:, 0] + 1.4 * western - (age - 49) / 35 + 0.1 * smoking
    latent[:, 1] += 0.3 * status
    latent[:, 2] += 0.3 * male - 0.3 * status
    latent[:, 3] -= 0.4 * male + 0.15 * smoking
    latent -= (0.75, 0.0, 0.08, -0.27, 0.0, 0.0)
    appetite = np.exp(0.15 * rng.normal(size=n) + 0.22 * male + 0.02 * activity - 0.2)
    foods = (appetite[:, None] * _intakes(latent, rng)).round(2)
    other_foods = appetite * rng.lognormal(np.log(210), 0.55, n)

    log_hazard = (
        0.06 * (age - 49)
        + 0.7 * male
        + np.array([0.0, 0.2, 0.55, 0.85])[smoking]
        - 0.08 * activity
        - 0.12 * education
        + latent @ (0.06, -0.04, 0.14, 0.0, -0.03, 0.0)
    )
    onset = (rng.exponential(size=n) / (0.0013 * np.exp(log_hazard))) ** (1 / 1.3)
    end = np.minimum(rng.uniform(10, 15, n), rng.exponential(250, n))
    followed = rng.random(n) >= 0.095
    days = np.ceil(365.25 * np.minimum(onset, end))
    return pd.DataFrame(
        {
            "age": age.round(1),
            "sex": np.where(male, "male", "female"),
            "activity": pd.Categorical.from_codes(activity, pd.Index(_ACTIVITY)),
            "smoking": pd.Categorical.from_codes(smoking, pd.Index(_SMOKING)),
            "education": pd.Categorical.from_codes(education, pd.Index(_EDUCATION)),
            "energy": (foods.sum(axis=1) + other_foods).round(),
            **dict(zip(FOODS, foods.T, strict=True)),
            "time": np.where(followed, (days / 365.25).round(4), np.nan),
            "chd": np.where(followed, onset <= end, np.nan),
        }
    )


def _intakes(latent: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    table = np.array(list(_FOOD_GROUPS.values()))
    median, spread, loadings = table[:, 0], table[:, 1], table[:, 2:]
    own = np.sqrt(1 - (loadings**2).sum(axis=1)) * rng.normal(size=(len(latent), len(table)))
    return np.asarray(median * np.exp(spread * (latent @ loadings.T + own)))
