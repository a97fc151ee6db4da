"""Score a count model's forecasts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.errors import InputError
from ..core.formula import model_frame
from ..core.method import Model, describe_model, method
from ..core.result import Result
from .engine import CountData
from .fit import CountFit
from .given import check_scorable, count_fit
from .inputs import new_count_data, whole_counts
from .scoring import MEASURES, by_count, pooled_tail, score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountScores(Result):
    """A model's mean scores, where smaller is better, and its frequencies of each count.

    Attributes:
        n, loglik: The number of rows scored, and their log-likelihood.
        scores: The logarithmic ``logs``, quadratic ``qs``, spherical ``sphs``, ranked probability
            ``rps``, Dawid-Sebastiani ``dss`` and squared error ``ses``; and ``rmse``, the root mean
            square of ``observed_counts - expected_counts``.
        observed_counts, expected_counts: The frequencies of 0 to the largest observed count, and
            then of all above it.
        fit: The model's result.
    """

    _internal = "restart"

    n: int
    scores: pd.Series
    loglik: float
    observed_counts: pd.Series
    expected_counts: pd.Series
    fit: CountFit

    @property
    def restart(self) -> Mapping[str, Any]:
        """Return the point from which R can confirm the model's maximum."""
        return self.fit.restart

    def tables(self) -> dict[str, pd.DataFrame]:
        counts = pd.DataFrame({"Observed": self.observed_counts, "Expected": self.expected_counts})
        return {"Scores": self.scores.to_frame("Score"), "Counts": pooled_tail(counts)}

    def figures(self) -> dict[str, Figure]:
        """Return a hanging rootogram, by title."""
        from .plots import hanging_bars

        name = self.fit.frame.response_name
        return {"Rootogram": hanging_bars(self.observed_counts, self.expected_counts, name)}


@method
def count_scores(data: pd.DataFrame | None = None, *, model: Model) -> CountScores:
    """Score a count model by the six rules of Czado, Gneiting and Held (2009).

    Args:
        data: The rows to score. By default, a fitted model's own.
        model: A fitted result, or a mapping such as ``{"method": "negbin", "formula": "y ~ x"}``,
            which is fitted to ``data``.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.negbin("dmft ~ age + motivation", children[:300])
        >>> held_out = rparity.methods.count_scores(children[300:], model=fit)
        >>> held_out.scores[["logs", "rps"]].round(2).to_dict()
        {'logs': 1.49, 'rps': 1.1}
    """
    fit = count_fit(model, data, "count_scores")
    rows, positions, notes = fit.data, fit.frame.rows, fit.notes
    if data is not None and isinstance(model, Result):
        rows, positions = _complete_rows(fit, data)
        dropped = len(data) - len(rows.y)
        notes = (f"{dropped:,} incomplete rows were not scored.",) if dropped else ()
    check_scorable(fit, rows, positions)
    weights = rows.case_weights
    scored = score(fit.estimate.distribution(rows), rows.y, weights[None])
    measures = pd.Series(scored.measures[0], MEASURES)
    unbounded = ", ".join(measures.index[~np.isfinite(measures)])
    certain = f"The model is certain of some rows' counts, so these are not finite: {unbounded}."
    return CountScores(
        n=int(np.count_nonzero(weights)),
        scores=measures.drop("loglik"),
        loglik=float(measures["loglik"]),
        observed_counts=by_count(scored.observed[0]),
        expected_counts=by_count(scored.expected[0]),
        fit=fit,
        notes=notes,
        diagnoses=(*fit.diagnoses, *([certain] if unbounded else [])),
    )


def _complete_rows(fit: CountFit, data: pd.DataFrame) -> tuple[CountData, Ints]:
    weights = describe_model(fit).get("weights")
    frame = model_frame(f"{fit.frame.response_label} ~ 1", data, weights=weights)
    y = whole_counts(frame, "count_scores")
    rows = replace(new_count_data(fit.frame, data).take(frame.rows), y=y, weights=frame.weights)
    complete = ~rows.incomplete()
    if not rows.case_weights[complete].any():
        raise InputError("no row of the data has all the model's variables, so none can be scored.")
    return rows.take(complete), frame.rows[complete]
