"""What the declarations of clusters share."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ....methods.core.arrays import Ints
from ..declaration import Kind, Quantity, Rule
from ..problem import Awkward, Draw
from ..scales import CLOSED_FORM, EXACT, N, column_means
from .factors import disturbed

PARTITION = (
    N,
    Quantity("cluster", EXACT, row_level=True),
    Quantity("centers", Rule(Kind.CLOSED_FORM, column_means)),
    Quantity("size", EXACT),
    Quantity("totss", CLOSED_FORM, bookkeeping=True),
)


def blobs(draw: Draw, awkward: Collection[Awkward]) -> tuple[pd.DataFrame, Ints]:
    """Draw overlapping clouds of rows, and each row's cloud. R refuses missing cells here."""
    rng, n = draw.generator(), draw.integer(60, 300)
    k, p = draw.integer(2, 5), draw.integer(2, 10)
    labels = rng.permutation(np.arange(n) % k)
    centres = rng.normal(0, draw.choice([1.0, 3.0, 0.3]), (k + 1, p))
    if "rare_levels" in awkward:
        labels[0], centres[k] = k, 30
    values = (centres[labels] + rng.normal(size=(n, p))).round(0 if "ties" in awkward else 4)
    data = pd.DataFrame(values).add_prefix("x")
    return disturbed(data, [kind for kind in awkward if kind != "missing"], rng), labels
