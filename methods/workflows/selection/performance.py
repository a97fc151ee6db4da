"""Tabulate and compare how well models classify held-out rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from ...core.arrays import Flags, Floats
from ...core.na import NA
from ...core.numerics.wald import wald_p
from ...htests.mcnemar import symmetry_test
from ...roc.curve import Confusion, Curve
from ...roc.roc_test import delong_test


@dataclass(frozen=True, eq=False)
class Classifier:
    """Held-out predictions as a curve, and the rows that they call cases."""

    curve: Curve
    called: Flags

    @classmethod
    def of(cls, cases: Flags, eta: Floats, called: Flags | None = None) -> "Classifier | None":
        """Classify at the curve's best threshold unless told how. NA predictions give None."""
        if np.isnan(eta).any():
            return None
        curve = Curve.of(cases, eta)
        return cls(curve, curve.level_of_row >= curve.best()[0] if called is None else called)


def performance_table(classifiers: Mapping[str, Classifier | None]) -> pd.DataFrame:
    """Return each model's area, confusion counts and rates."""
    rows = []
    for each in classifiers.values():
        counts = Confusion.of(each.curve.cases, each.called) if each else Confusion(NA, NA, NA, NA)
        rows.append({"auc": each.curve.auc if each else NA, **asdict(counts), **counts.rates()})
    values = np.array([list(row.values()) for row in rows], dtype=float)
    return pd.DataFrame(values, list(classifiers), list(rows[0]))


def compare_classifiers(first: Classifier | None, second: Classifier | None) -> pd.Series:
    """Return McNemar's p for sensitivity and for specificity, and DeLong's for the area."""
    p = np.full(3, NA)
    if first and second:
        for place, rows in enumerate((first.curve.cases, ~first.curve.cases)):
            changes = Confusion.of(first.called[rows], second.called[rows])
            p[place] = symmetry_test(np.array([changes.fn]), np.array([changes.fp]))[1]
        p[2] = wald_p(delong_test(first.curve, second.curve)[0])
    return pd.Series(p, ["sensitivity", "specificity", "auc"])
