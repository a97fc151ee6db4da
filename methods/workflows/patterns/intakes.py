"""Prepare the food groups: energy percentages, the two halves, and top-coding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.arrays import Flags, Ints
from ...core.errors import InputError
from ...core.numerics.rng import RStream
from ...core.rtypes.columns import numeric_columns, row_name

SAMPLES = ("derivation", "replication", "whole")


@dataclass(frozen=True, eq=False)
class Intakes:
    """The food groups of the people who have all of them."""

    foods: pd.DataFrame
    rows: Ints
    """Their positions in the data."""
    derivation: Flags

    def samples(self, top_code: float = np.inf) -> dict[str, pd.DataFrame]:
        """Return both halves and the whole, clipped at ``top_code`` SDs from the whole's mean."""
        whole = self.foods
        if np.isfinite(top_code):
            values = whole.to_numpy()
            means, reach = values.mean(axis=0), top_code * values.std(axis=0, ddof=1)
            clipped = np.clip(values, means - reach, means + reach)
            whole = pd.DataFrame(clipped, whole.index, whole.columns, copy=False)
        halves = (whole[self.derivation], whole[~self.derivation], whole)
        return dict(zip(SAMPLES, halves, strict=True))


def prepare_intakes(
    data: pd.DataFrame, columns: Sequence[str], energy: str | None, seed: int
) -> Intakes:
    """Turn the columns into percentages of ``energy``, if it is given, and draw half the rows."""
    foods = numeric_columns(data, columns)
    values = foods.to_numpy()
    if energy is not None:
        total = numeric_columns(data, [energy]).to_numpy()
        if (total <= 0).any():
            row = int((total <= 0).argmax())
            raise InputError(
                row_name(row) + f": {energy!r} is {total[row, 0]:g}, but total energy must be "
                "positive. Correct it, or make it missing.",
                column=energy,
            )
        values = 100 * values / total
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    if len(rows) < 2 * (len(columns) + 2):
        raise InputError(
            f"{len(rows):,} rows have every food group, but two halves of {len(columns)} groups "
            f"need at least {2 * (len(columns) + 2):,}. Merge groups, or impute missing values."
        )
    derivation = np.zeros(len(rows), dtype=bool)
    derivation[RStream(seed).sample(len(rows), len(rows) // 2)] = True
    kept = values if len(rows) == len(values) else values[rows]
    return Intakes(
        pd.DataFrame(kept, data.index[rows], foods.columns, copy=False), rows, derivation
    )


def pattern_names(k: int) -> pd.Index:
    """Name the patterns of a solution as the paper does: 3A, 3B, 3C."""
    return pd.Index([f"{k}{chr(ord('A') + place)}" for place in range(k)])
