"""Repeat the choice of a model in each resample."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ...core.formula import model_frame
from ...core.method import describe_model
from ..count_search import count_search
from ..engine import CountModel
from ..fit import CountFit, fit_formula
from ..search.result import CountSearch
from ..search.space import TYPES
from .resampling import Resample
from .trial import Trial, run_trial

NO_MODEL = "none"


@dataclass(frozen=True, eq=False)
class Selection:
    """A search, and the complete rows on which it is made."""

    options: Mapping[str, Any]
    data: pd.DataFrame
    notes: tuple[str, ...]
    _fits: dict[str, CountFit] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Mapping[str, Any], data: pd.DataFrame) -> "Selection":
        """Take the options of ``count_search``, and keep only what finds its winner."""
        if not isinstance(options.get("formula"), str):
            raise InputError("a count_search model needs a formula that lists the candidates.")
        criteria = options.get("criteria", "aic")
        winner_only = {
            "criteria": criteria if isinstance(criteria, str) else list(criteria)[:1],
            "top": 1,
            "progress": False,
        }
        search = {name: value for name, value in options.items() if name != "method"}
        frame = model_frame(options["formula"], data, weights=options.get("weights"))
        return cls(search | winner_only, data.iloc[frame.rows], frame.notes)

    def choose(self, data: pd.DataFrame, jobs: int | None = 1) -> tuple[str, CountSearch]:
        """Return the winner on some rows, as "type: formula", and the search that found it."""
        # The undecorated search does not warn, once for each resample, of the same thing.
        search = count_search.__wrapped__(data=data, **{**self.options, "jobs": jobs})  # type: ignore[attr-defined]
        winner = search.best.loc[search.best["value"].idxmin()]
        return f"{winner['type']}: {winner['formula']}", search

    def whole_fit(self, selected: str) -> CountFit:
        """Fit a winner to all the rows."""
        if selected in self._fits:
            return self._fits[selected]
        kind, _, formula = selected.partition(": ")
        fit = fit_formula(TYPES[kind], formula, self.data, self.options.get("weights"))
        if len(self._fits) * len(self.data) < 1_000_000:
            self._fits[selected] = fit
        return fit

    def run_trial(self, resample: Resample) -> Trial:
        """Choose on the resample, and score the choice."""
        try:
            selected, _ = self.choose(self.data.iloc[resample.rows])
        except InputError:
            return Trial(resample.name, resample.is_fold, "failed", selected=NO_MODEL)
        return replace(run_trial(self.whole_fit(selected), resample), selected=selected)


def search_within(fit: CountFit, criterion: str) -> dict[str, Any]:
    """Describe the search for the best model of the fit's type among the subsets of its terms."""
    kinds: dict[CountModel, str] = {model: name for name, model in TYPES.items()}
    count, zero = fit.frame.designs[0], fit.frame.designs[-1]
    if fit.model not in kinds or not (count.intercept and zero.intercept):
        raise InputError(
            "reselect searches as count_search does, so the model needs intercepts, Poisson or "
            "negative binomial counts, and a logit for any zero part."
        )
    zero_part = "same" if zero.terms == count.terms else "free" if zero.terms else "intercept"
    terms = [*dict.fromkeys([*count.terms, *zero.terms]), *count.offset_terms]
    return {
        "formula": f"{fit.frame.response_label} ~ {' + '.join(terms or ['1'])}",
        "types": [kinds[fit.model]],
        "zero_part": [zero_part],
        "criteria": [criterion],
        "weights": describe_model(fit).get("weights"),
    }
