"""Read a survival formula's times, strata, clusters and weights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.formula import ModelFrame, model_frame
from ..core.numerics.rows import row_blocks
from ..core.rtypes.columns import column, quote_name
from .likelihood import Ties
from .risk_sets import FollowUp, distinct_times


@dataclass(frozen=True, eq=False)
class SurvivalData:
    """The complete rows of a survival formula."""

    frame: ModelFrame
    follow_up: FollowUp
    strata: list[str] | None
    """The strata's labels, as R has them."""
    cluster: Ints | None

    @property
    def has_entry_times(self) -> bool:
        return bool(self.follow_up.start[0] >= 0)

    @property
    def reference_weights(self) -> Floats:
        """The weights of the covariates' means. R has none for Surv(start, stop, event)."""
        weights = self.follow_up.weights
        return np.ones(len(weights)) if self.has_entry_times else weights

    def needs_robust(self, asked: bool | None, ties: Ties) -> bool:
        """Say whether errors are robust, and refuse options that these data cannot have."""
        by_default = self.cluster is not None or bool((self.follow_up.weights % 1).any())
        robust = by_default if asked is None else asked
        if ties == "exact" and (robust or (self.follow_up.weights != 1).any()):
            raise InputError('ties="exact" has no weights or robust errors. Use ties="efron".')
        if asked and self.has_entry_times and self.cluster is None:
            raise InputError(
                "robust errors for Surv(start, stop, event) need to know which rows are one "
                "subject's. Name that column in the option 'cluster'."
            )
        if robust and self.cluster is not None and not self.cluster.any():
            raise InputError("robust errors need several clusters, but all rows are in one.")
        return robust

    def notes(self, *, robust: bool) -> tuple[str, ...]:
        """Say which rows were dropped, and what robust errors assume of the rest."""
        if not (robust and self.has_entry_times and self.cluster is None):
            return self.frame.notes
        return (
            *self.frame.notes,
            "The robust errors take each row for a different subject. If some have several rows, "
            "name the column that identifies them in the option 'cluster'.",
        )


def survival_data(
    formula: str, data: pd.DataFrame, weights: str | None, cluster: str | None, subset: str | None
) -> SurvivalData:
    """Evaluate the formula, and check that it describes follow-up with some events."""
    if cluster is not None:
        column(data, cluster)
        formula = f"{formula} + cluster({quote_name(cluster)})"
    frame = model_frame(
        formula,
        data,
        weights=weights,
        subset=subset,
        specials=("strata", "cluster"),
        force_intercept=True,
        keep_levels=True,
    )
    response, clusters = frame.response, frame.specials["cluster"]
    if not isinstance(response, pd.DataFrame) or "status" not in response.columns[-1:]:
        raise InputError("a Cox model's response is Surv(time, event) or Surv(start, stop, event).")
    if len(clusters) > 1:
        raise InputError("a Cox model takes one cluster() term, or the option 'cluster'.")
    event = response["status"].to_numpy() == 1
    if not event.any():
        raise InputError(f"{frame.response_name} has no events, so there is nothing to fit.")
    weight = np.ones(len(event)) if frame.weights is None else frame.weights
    if not weight.all():
        raise InputError(
            frame.where(int(np.argmin(weight))) + f": {weights!r} is 0, but a Cox model's weights "
            "must be positive. Leave such rows out.",
            column=weights,
        )
    times, places = distinct_times(response.to_numpy()[:, :-1].ravel(order="F"))
    stop = places[-len(event) :]
    start = places[: len(event)] if "start" in response else np.full(len(event), -1)
    if (start == stop).any():
        raise InputError(
            frame.where(int(np.argmax(start == stop))) + ": start and stop differ only by rounding "
            "error, so the interval is empty. Correct it, or use a larger unit of time."
        )
    stratum, labels = _strata(frame.specials["strata"], len(event))
    codes = pd.factorize(clusters[0])[0] if clusters else None
    return SurvivalData(frame, FollowUp(times, start, stop, event, stratum, weight), labels, codes)


def _strata(terms: list[pd.Series], rows: int) -> tuple[Ints, list[str] | None]:
    """Number the combinations of the strata() terms that occur, the first term varying slowest."""
    stratum, labels = np.zeros(rows, dtype=np.int64), None
    for term in terms:
        levels = [str(level) for level in term.cat.categories]
        stratum, seen = pd.factorize(stratum * len(levels) + term.cat.codes.to_numpy(), sort=True)
        pairs = zip(*np.divmod(seen, len(levels)), strict=True)
        labels = [
            levels[own] if labels is None else f"{labels[i]}, {levels[own]}" for i, own in pairs
        ]
    return stratum, labels


def standardised(matrix: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the columns centred and scaled, their scales, and R's reference value for each.

    R measures a column from its mean, unless it holds only -1, 0 and 1.
    """
    centre = weights @ matrix / weights.sum()
    scale, reference = np.ones(len(centre)), centre.copy()
    for j, values in enumerate(matrix.T):
        lowest, highest = values.min(), values.max()
        if lowest == highest:
            centre[j] = lowest
        else:
            scale[j] = np.abs(values - centre[j]).mean()
        if lowest >= -1 and highest <= 1 and (values == np.rint(values)).all():
            reference[j] = 0
    x = np.empty(matrix.shape)
    for block in row_blocks(len(x), len(centre)):
        x[block] = (matrix[block] - centre) / scale
    return x, scale, reference
