"""Summarise draws, with arviz-stats' diagnostics, and say when they have not converged."""

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import listed

# Vehtari, Gelman, Simpson, Carpenter and Bürkner's limits, which arviz-stats also uses.
LARGEST_RHAT = 1.01
FEWEST_EFFECTIVE = 400
MOST_DIVERGENT = 0.01


def summarise(draws: pd.DataFrame, chains: int) -> pd.DataFrame:
    """Return a row for each column of the draws, whose chains lie one below another."""
    from arviz_stats.base import array_stats

    values = draws.to_numpy().T
    mean, sd = values.mean(axis=1), values.std(axis=1, ddof=1)
    quantiles = np.quantile(values, [0.01, 0.025, 0.05, 0.95, 0.975, 0.99], axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        z: Floats = ((values - mean[:, None]) / sd[:, None]).reshape(len(values), chains, -1)
        # R-hat needs two chains, so a single one is compared with itself, half against half.
        several = z if chains > 1 else z[:, 0, : z.shape[2] // 2 * 2].reshape(len(z), 2, -1)
        tail = array_stats.ess(z, method="tail", prob=(0.025, 0.975))
        # A quantile's error is that of its tail probability, over the density there.
        per_density = np.sqrt(0.025 * 0.975 / tail) / 0.04
        columns = {
            "mean": mean,
            "sd": sd,
            "lower": quantiles[1],
            "upper": quantiles[4],
            "mcse": sd * array_stats.mcse(z),
            "ess_bulk": array_stats.ess(z),
            "rhat": array_stats.rhat(several),
            "ess_tail": tail,
            "mcse_sd": sd * array_stats.mcse(z**2) / 2,
            "mcse_lower": per_density * (quantiles[2] - quantiles[0]),
            "mcse_upper": per_density * (quantiles[5] - quantiles[3]),
        }
    return pd.DataFrame(columns, draws.columns)


def convergence_diagnoses(posterior: pd.DataFrame, divergences: int, draws: int) -> list[str]:
    """Return one diagnosis that lists all signs of trouble, or none."""
    signs = []
    rhat = posterior["rhat"].fillna(np.inf)
    if rhat.max() > LARGEST_RHAT:
        signs.append(f"R-hat is {rhat.max():.3f} for {rhat.idxmax()} (at most {LARGEST_RHAT})")
    effective = posterior[["ess_bulk", "ess_tail"]].fillna(0).min(axis=1)
    if effective.min() < FEWEST_EFFECTIVE:
        signs.append(
            f"{effective.idxmin()} has {effective.min():.0f} effective draws "
            f"(at least {FEWEST_EFFECTIVE})"
        )
    if divergences > MOST_DIVERGENT * draws:
        signs.append(f"{divergences:,} of {draws:,} trajectories diverged")
    return [
        f"The chains have not converged: {listed(signs)}. "
        "Raise `draws` and `warmup` before quoting these results."
    ] * bool(signs)
