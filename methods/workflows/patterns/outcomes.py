"""Relate each pattern to the outcome, by a Cox model of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.formula import model_frame
from ...core.na import NA
from ...core.rtypes.columns import column, quote_name
from ...survival.coxph import coxph


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Log hazard ratios against a reference group."""

    coef: pd.Series
    se: pd.Series
    diagnoses: tuple[str, ...] = ()


class FollowUp:
    """The people who have intakes, a follow-up and every covariate."""

    def __init__(
        self, data: pd.DataFrame, rows: Ints, time: str, event: str, covariates: Sequence[str]
    ) -> None:
        names = dict.fromkeys([time, event, *covariates])
        given = pd.DataFrame({name: column(data, name).array for name in names})
        self._response = f"Surv({quote_name(time)}, {quote_name(event)})"
        self._covariates = [quote_name(name) for name in covariates]
        frame = model_frame(self._formula(["1"]), given)
        self._kept = np.isin(rows, frame.rows)
        self._data = given.iloc[rows[self._kept]]
        self.n = len(self._data)
        status = pd.DataFrame(frame.response)["status"].to_numpy()
        self.events = int(status[np.isin(frame.rows, rows)].sum())
        if not self.events:
            raise InputError(
                f"{event!r} has no events among those who have intakes and covariates."
            )

    def by_quartile(self, name: str, scores: Floats) -> Contrasts:
        """Compare each quartile of a score with the lowest."""
        scores = scores[self._kept]
        quartile = np.searchsorted(np.quantile(scores, [0.25, 0.5, 0.75]), scores)
        return self._fit(name, quartile, [f"{name} Q{q}" for q in range(1, 5)], 0)

    def by_cluster(self, names: pd.Index, membership: Ints, reference: int) -> Contrasts:
        """Compare each cluster with the reference."""
        labels = [f"cluster {name}" for name in names]
        return self._fit(f"{len(names)} clusters", membership[self._kept] - 1, labels, reference)

    def _formula(self, terms: Sequence[str]) -> str:
        return f"{self._response} ~ {' + '.join([*terms, *self._covariates])}"

    def _fit(self, title: str, groups: Ints, labels: Sequence[str], reference: int) -> Contrasts:
        others = {label: groups == j for j, label in enumerate(labels) if j != reference}
        if not (groups == reference).any():
            unknown = pd.Series(NA, list(others))
            return Contrasts(unknown, unknown, (f"Nobody in {labels[reference]} has a follow-up.",))
        if clash := others.keys() & set(self._data.columns):
            raise InputError(f"the column {clash.pop()!r} has the name of a pattern. Rename it.")
        data = self._data.assign(
            **{label: inside.astype(float) for label, inside in others.items()}
        )
        fit = coxph(self._formula([quote_name(label) for label in others]), data)
        coef, se = (each.iloc[: len(others)].set_axis(list(others)) for each in (fit.coef, fit.se))
        return Contrasts(coef, se, tuple(f"Cox model of {title}: {d}" for d in fit.diagnoses))
