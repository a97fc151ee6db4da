"""Simulated serum fatty acids, shaped like the study of Tramini and others (2014).

The group sizes and the six largest relative differences are the paper's. The concentrations, their
spreads and their correlations are plausible values, not its data. The default seed is one at which
the workflow selects the paper's three acids.
"""

import numpy as np
import pandas as pd

# Mean among cases in mg/L, coefficient of variation, the cases' excess as a share of their mean,
# and loadings on total lipids, on fish intake, and on saturated against n-6 intake.
_ACIDS = {
    "myristic": (34, 0.32, 0.05, 0.60, 0.00, 0.45),
    "palmitic": (680, 0.19, 0.03, 0.78, 0.00, 0.25),
    "palmitoleic": (72, 0.33, 0.04, 0.58, 0.00, 0.45),
    "stearic": (215, 0.20, 0.116, 0.50, 0.05, 0.00),
    "oleic": (640, 0.21, 0.02, 0.72, 0.00, 0.20),
    "linoleic": (850, 0.12, -0.038, 0.55, 0.00, -0.50),
    "gammalinolenic": (14, 0.33, 0.114, 0.45, -0.20, 0.00),
    "dhgl": (50, 0.25, 0.05, 0.58, -0.20, 0.00),
    "arachidonic": (225, 0.19, 0.112, 0.45, 0.10, -0.45),
    "alphalinolenic": (17, 0.30, -0.02, 0.42, 0.25, 0.00),
    "epa": (27, 0.55, -0.339, 0.10, 0.70, 0.00),
    "dha": (68, 0.40, -0.25, 0.10, 0.70, 0.00),
}
FATTY_ACIDS = tuple(_ACIDS)


def simulate(n: int = 56, seed: int = 1249) -> pd.DataFrame:
    """Return ``periodontitis`` (1 for 29 of every 56 patients) and 12 correlated fatty acids."""
    rng = np.random.default_rng(seed)
    diseased = rng.permutation(np.arange(n) < round(n * 29 / 56))
    table = np.array(list(_ACIDS.values()))
    (mean, variation, excess), loadings = table[:, :3].T, table[:, 3:]
    own = np.sqrt(1 - np.square(loadings).sum(axis=1))
    deviates = rng.normal(size=(n, 3)) @ loadings.T + own * rng.normal(size=(n, len(table)))
    levels = mean * (1 - excess * ~diseased[:, None] + variation * deviates)
    # Nothing is reported below the assay's limit.
    data = pd.DataFrame(np.maximum(levels, 1.0).round(1), columns=list(_ACIDS))
    data.insert(0, "periodontitis", diseased.astype(np.int64))
    return data
