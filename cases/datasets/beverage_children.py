"""The simulated beverage study with a row for each child: mean intakes, and a level of caries."""

import numpy as np
import pandas as pd

from . import beverages


def simulate(n: int = 396, seed: int = 2017) -> pd.DataFrame:
    """Return the children of ``beverages.simulate``."""
    children = beverages.simulate(n, seed).groupby("id")
    means = children[beverages.BEVERAGES].mean().round(2)
    frame = means.join(children[["sex", "dfs13", "dfs_increment"]].first())
    surfaces = frame["dfs13"] + frame["dfs_increment"]
    level = pd.cut(surfaces, [-1, 1, 5, np.inf], labels=["low", "medium", "high"], ordered=False)
    return frame.assign(
        caries=level.cat.reorder_categories(["low", "medium", "high"])
    ).reset_index()
