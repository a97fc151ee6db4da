"""Correct a count model's scores for optimism."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.limits import check_limit
from ..core.method import Model, describe_model, method
from ..core.na import NA
from ..core.parallel import map_tasks
from ..core.result import Result
from .fit import CountFit
from .given import check_scorable, count_fit
from .scoring import MEASURES, by_count, pooled_tail, score
from .validation.resampling import Resample, resamples
from .validation.trial import Outcome, Trial, run_trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .validation.selection import Selection

_SCHEMES = ("bootstrap", "cross_validation")
_ROWS_PER_TASK = 30_000
_MOST_RESAMPLES = 1_000_000
_MOST_ROWS_FITTED = 1_000_000_000_000
_MOST_FREQUENCIES = 50_000_000
_WHY_LEFT_OUT = {
    "lost_level": "lost a factor level",
    "degenerate": "gave a forecast that was certain of some count, and so an infinite score",
    "failed": "could not be fitted",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountValidation(Result):
    """The measures of ``count_scores`` and the log-likelihood, as they are and as corrected.

    Whatever comes from a kind of resample is None if none of that kind was asked for.

    Attributes:
        n: The number of rows.
        apparent: The measures of the fit to all rows.
        optimism: The bootstrap fits' mean measure on their own rows, minus that on the original
            rows.
        corrected: ``apparent - optimism``.
        cross_validated: The mean over folds. A fold's ``rmse`` and ``loglik`` are on its own,
            smaller scale.
        observed_counts, adjusted_counts: The frequency of each count, and the bootstrap fits' mean
            expected frequencies on the original rows.
        resamples: How many were ``used``, and how many were left out: ``lost_level`` where some
            coefficient cannot be estimated, ``degenerate`` where a score is infinite, or
            ``failed``.
        selected: For a search, its winner on all rows, and with ``reselect`` in each resample.
        fit: The model's result on all rows.
    """

    _internal = "restart"

    n: int
    apparent: pd.Series
    optimism: pd.Series | None
    corrected: pd.Series | None
    cross_validated: pd.Series | None
    observed_counts: pd.Series
    adjusted_counts: pd.Series | None
    resamples: pd.DataFrame
    selected: pd.Series | None
    fit: CountFit
    _maxima: Mapping[str, Mapping[str, float]]

    @property
    def scores(self) -> pd.DataFrame:
        """The apparent, corrected and cross-validated measures side by side."""
        names = ("apparent", "optimism", "corrected", "cross_validated")
        columns = {name: getattr(self, name) for name in names}
        return pd.DataFrame({name: each for name, each in columns.items() if each is not None})

    @property
    def restart(self) -> Mapping[str, Any]:
        """Return the points from which R can confirm each maximum."""
        return {"whole": self.fit.restart, "peaks": self._maxima}

    def heading(self) -> str:
        winner = "" if self.selected is None else self.selected.iloc[0]
        return f"count_validation of {winner or self.fit.heading()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Fit and predictive performance": self.scores}
        if self.adjusted_counts is not None:
            counts = {"Observed": self.observed_counts, "Adjusted": self.adjusted_counts}
            tables["Observed and bootstrap-adjusted counts"] = pooled_tail(pd.DataFrame(counts))
        if self.selected is not None and len(self.selected) > 1:
            proportions = self.selected.iloc[1:].value_counts(normalize=True).rename_axis(None)
            tables["Models selected most often"] = proportions.head(5).to_frame("Proportion")
        return tables | {"Resamples": self.resamples}

    def figures(self) -> dict[str, Figure]:
        """Return a hanging rootogram of the adjusted counts, or else of the fit, by title."""
        from .plots import hanging_bars

        if self.adjusted_counts is None:
            return self.fit.figures()
        name = self.fit.frame.response_name
        figure = hanging_bars(self.observed_counts, self.adjusted_counts, name)
        return {"Rootogram of the bootstrap-adjusted counts": figure}


@method
def count_validation(
    data: pd.DataFrame | None = None,
    *,
    model: Model,
    bootstraps: int = 500,
    folds: int = 5,
    repeats: int = 100,
    reselect: bool = False,
    criterion: Literal["aic", "bic"] = "aic",
    seed: int = 1,
    jobs: int | None = None,
) -> CountValidation:
    """Validate a count model by the bootstrap and by repeated cross-validation.

    A row is drawn with its weight, so expand a table of frequencies into rows first.

    Args:
        data: The rows to resample. By default, a fitted model's own.
        model: A fitted result, or a mapping such as ``{"method": "negbin", "formula": "y ~ x"}``.
            Of a ``count_search``, the winner by its first criterion is validated.
        bootstraps: The number of bootstrap samples; 0 for none.
        folds, repeats: Of the cross-validation; 0 repeats for none.
        reselect: Repeat the search in each resample, which corrects for the selection too. With any
            other model, search the subsets of its terms.
        criterion: That of a search which names none.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.negbin("dmft ~ age + motivation", children)
        >>> found = rparity.methods.count_validation(model=fit, bootstraps=20, repeats=2)
        >>> found.scores.loc["rps", ["apparent", "corrected"]].round(2).to_dict()
        {'apparent': 1.12, 'corrected': 1.11}
    """
    total = _resample_count(bootstraps, folds, repeats, jobs)
    fit, selection, winner, fits_each = _model_to_validate(model, data, reselect, criterion, jobs)
    rows, weights = fit.data, fit.data.case_weights
    n, advice = len(rows.y), "Lower bootstraps and repeats, or search fewer models."
    if repeats and folds > n:
        raise InputError(f"folds is {folds:,}, but there are only {n:,} rows to divide.")
    check_scorable(fit, rows, fit.frame.rows, total + 1)
    check_limit(total * fits_each * n, _MOST_ROWS_FITTED, "the refits would read {} rows", advice)
    frequencies = total * int(rows.y.max())
    check_limit(frequencies, _MOST_FREQUENCIES, "the resamples would give {} frequencies", advice)

    run = selection.run_trial if selection and reselect else partial(run_trial, fit)
    drawn = resamples(n, bootstraps, folds, repeats, seed)
    size = 1 if reselect else max(1, _ROWS_PER_TASK // n)
    tasks = ((run, batch) for batch in iter(lambda: list(islice(drawn, size)), []))
    trials = [trial for batch in map_tasks(_run_batch, tasks, jobs=jobs) for trial in batch]

    whole = score(fit.distribution(), rows.y, weights[None])
    booted, folded = (
        [t.scored for t in trials if t.scored and t.is_fold == is_fold] for is_fold in (False, True)
    )
    apparent = pd.Series(whole.measures[0], MEASURES)
    optimism = _mean([each.measures[0] - each.measures[1] for each in booted], apparent)
    observed = by_count(whole.observed[0])
    choices = {"all rows": winner} | {t.resample: t.selected for t in trials if reselect}
    tally = _tally(trials)
    return CountValidation(
        n=int(np.count_nonzero(weights)),
        apparent=apparent,
        optimism=optimism if bootstraps else None,
        corrected=(apparent - optimism).where(optimism.notna(), optimism) if bootstraps else None,
        cross_validated=_mean([each.measures[1] for each in folded], apparent) if repeats else None,
        observed_counts=observed,
        adjusted_counts=_mean([e.expected[1] for e in booted], observed) if bootstraps else None,
        resamples=tally,
        selected=pd.Series(choices, dtype=object) if selection else None,
        fit=fit,
        _maxima={trial.resample: trial.maximum for trial in trials if trial.maximum},
        notes=(*(selection.notes if selection else ()), *fit.notes, *_left_out(tally, many=False)),
        diagnoses=(*fit.diagnoses, *_left_out(tally, many=True)),
    )


def _resample_count(bootstraps: int, folds: int, repeats: int, jobs: int | None) -> int:
    for name, value, least in (
        ("bootstraps", bootstraps, 0),
        ("repeats", repeats, 0),
        ("folds", folds, 2 if repeats else 0),
        ("jobs", 1 if jobs in (None, -1) else jobs, 1),
    ):
        if value is not None and value < least:
            raise InputError(f"{name} is {value}, but must be at least {least}.")
    total = bootstraps + folds * repeats
    if not total:
        raise InputError("bootstraps and repeats are both 0, so there is nothing to validate with.")
    check_limit(total, _MOST_RESAMPLES, "that is {} resamples", "Lower bootstraps and repeats.")
    return total


def _model_to_validate(
    model: Model, data: pd.DataFrame | None, reselect: bool, criterion: str, jobs: int | None
) -> tuple[CountFit, Selection | None, str | None, int]:
    """Return the fit to all rows, any search and its winner, and the fits per resample."""
    options = describe_model(model)
    searched = options["method"] == "count_search"
    if not (searched or reselect):
        fit = count_fit(model if data is None else options, data, "count_validation")
        return fit, None, None, 1
    from .validation.selection import Selection, search_within

    if data is None and isinstance(model, Result) and model.call:
        data = model.call.data
    if data is None:
        raise InputError("count_validation needs data to search, or a fitted result.")
    if options.get("subset"):
        raise InputError("a search takes no subset. Choose the rows beforehand.", option="subset")
    if not searched:
        options = search_within(count_fit(options, data, "count_validation"), criterion)
    selection = Selection.of({"criteria": criterion, **options}, data)
    winner, search = selection.choose(selection.data, jobs)
    selection = replace(selection, notes=(*selection.notes, *search.notes, *search.diagnoses))
    return selection.whole_fit(winner), selection, winner, search.models_fitted if reselect else 1


def _run_batch(run: Callable[[Resample], Trial], batch: Sequence[Resample]) -> list[Trial]:
    return [run(resample) for resample in batch]


def _mean(rows: Sequence[Floats], like: pd.Series) -> pd.Series:
    return pd.Series(np.mean(rows, axis=0) if rows else np.full(len(like), NA), like.index)


def _tally(trials: Sequence[Trial]) -> pd.DataFrame:
    counts = Counter((trial.is_fold, trial.outcome) for trial in trials)
    outcomes = get_args(Outcome)
    table = [[counts[is_fold, outcome] for outcome in outcomes] for is_fold in (False, True)]
    return pd.DataFrame(table, _SCHEMES, outcomes)


def _left_out(tally: pd.DataFrame, *, many: bool) -> Iterator[str]:
    """Tell of the resamples left out: where they are over a tenth, or else where they are fewer."""
    for kind, (_, counts) in zip(("bootstrap samples", "folds"), tally.iterrows(), strict=True):
        total, lost = counts.sum(), counts.sum() - counts["used"]
        if lost and (lost > total / 10) == many:
            causes = (
                f"{counts[name]:,} {why}" for name, why in _WHY_LEFT_OUT.items() if counts[name]
            )
            advice = " The rest may flatter the model. Merge rare levels, or use fewer terms."
            yield f"{lost:,} of {total:,} {kind} were left out: {'; '.join(causes)}.{advice * many}"
