"""Search all the subsets of some risk factors for the best count models."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.formula import ModelFrame, model_frame
from ..core.limits import check_limit
from ..core.method import method
from .engine import CountData
from .inputs import checked_counts
from .search import strategies, summaries
from .search.candidates import Candidates, find_candidates
from .search.challengers import challengers
from .search.enumeration import Outcome
from .search.progress import counting_fits
from .search.ranking import Ranked, contenders, rank, refit_contenders
from .search.result import SMALL, CountSearch
from .search.screening import Screen, by_importance
from .search.shortlist import Shortlist
from .search.space import TYPES, Component, CountType, Criterion, Group, Space, ZeroPart

_ALL_TYPES = get_args(CountType)
_MOST_COLUMNS = 500
_MOST_RANKED = 1_000_000
_FEW_ENOUGH_FOR_FULL_FITS = 128


@method
def count_search(
    formula: str,
    data: pd.DataFrame,
    *,
    types: Sequence[CountType] | CountType = _ALL_TYPES,
    zero_part: Sequence[ZeroPart] | ZeroPart = ("same", "intercept"),
    criteria: Sequence[Criterion] | Criterion = ("aic", "bic"),
    top: int = 10,
    keep: Sequence[str] | str = (),
    strategy: Literal["bound", "enumerate"] = "bound",
    weights: str | None = None,
    seed: int = 1,
    max_hours: float = 1.0,
    jobs: int | None = None,
    progress: bool | None = None,
) -> CountSearch:
    """Rank the count models that subsets of the formula's terms give.

    Every model uses the same complete rows. A winner's tests ignore the search that chose it;
    ``count_validation`` corrects its scores. The ranking of a zero-inflated type is not proved,
    since its likelihood can have several peaks, and ``notes`` says where that matters.

    Args:
        formula: The count and its candidate terms, with no ``|``. A factor enters whole, an
            interaction only with its margins, and an ``offset()`` every count part.
        types: The types of model; by default all six. Zero parts have the logit link.
        zero_part: ``"same"`` has the count part's terms, ``"intercept"`` none, and ``"free"`` a
            subset of its own.
        criteria: What to rank by.
        top: How many models to rank within each type, zero part and criterion.
        keep: The terms that are in every count part, and in every zero part that has terms.
        strategy: ``"bound"`` skips models that cannot reach the top. ``"enumerate"`` fits them all,
            and gives ``importance``.
        seed: It picks the sample that a check against R refits. The search is not random.
        max_hours: A search that is estimated to take longer is refused.
        progress: Whether to show a progress bar. By default, on a terminal.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> formula = "dmft ~ age + gender + motivation + brushing"
        >>> types = ["negbin", "hurdle_negbin"]
        >>> search = rparity.methods.count_search(formula, children, types=types)
        >>> search.models_considered, search.model()["formula"]
        (48, 'dmft ~ age + motivation + brushing | age + motivation + brushing')
    """
    kinds, zero_parts = _listed("types", types), _listed("zero_part", zero_part)
    for name, value in (("top", top), ("max_hours", max_hours), ("jobs", jobs)):
        if value is not None and not value > 0 and (name, value) != ("jobs", -1):
            raise InputError(f"option {name!r} of count_search is {value}, but must be above 0.")
    frame = model_frame(formula, data, weights=weights)
    two_part = any(TYPES[kind].kind != "glm" for kind in kinds)
    name = "a zero-inflated or hurdle model" if two_part else "a count model"
    arrays = _zeros_first(frame, checked_counts(frame, name, needs_zeros=two_part))
    candidates = find_candidates(frame, [keep] if isinstance(keep, str) else keep)
    screen = Screen(candidates, arrays, jobs)
    strategies.refuse_if_hopeless(
        screen, _groups(candidates, kinds, zero_parts), strategy, max_hours
    )

    screen = by_importance(screen)
    groups = _groups(screen.candidates, kinds, zero_parts)
    considered = sum(group.size for group in groups)
    rates = {"aic": 2.0, "bic": math.log(len(arrays.y))}
    penalties = {name: rates[name] for name in _listed("criteria", criteria)}
    rows = len(penalties) * sum(min(top, group.size) for group in groups)
    check_limit(rows, _MOST_RANKED, "best would have {} rows", "Lower top.")
    shortlists = {
        space: Shortlist(space, np.array(list(penalties.values())), top)
        for group in groups
        for space in group.spaces
    }
    few = SMALL if considered <= SMALL else _FEW_ENOUGH_FOR_FULL_FITS
    in_full = frozenset(
        s.components[0] for s in shortlists if s.may_be_multimodal and s.size <= few
    )
    everything = sum(strategies.fits_to_enumerate(list(shortlists)).values())
    with counting_fits(progress, everything if strategy == "enumerate" else None) as advance:
        screen = replace(screen, exact=considered <= SMALL, in_full=in_full, advance=advance)
        if strategy == "enumerate":
            outcomes = strategies.enumerate_all(screen, shortlists)
        else:
            outcomes = strategies.bound_all(screen, groups, shortlists, max_hours)
        ranked: list[Ranked] = []
        multimodal = []
        for group in groups:
            screened = contenders(group, shortlists)
            several_maxima = refit_contenders(screen, group, screened)
            first = group.spaces[0]
            lifted = challengers(screen, group, shortlists[first], outcomes[first])
            several_maxima |= refit_contenders(screen, group, lifted)
            screened |= lifted
            multimodal += [group] * several_maxima
            for criterion, penalty in penalties.items():
                ranked += rank(screen, group, list(screened), criterion, penalty, top)

    importance, by_type = None, None
    if strategy == "enumerate":
        importance, by_type = summaries.importance_tables(groups, outcomes, penalties, arrays)
    return CountSearch(
        n=len(arrays.y),
        models_considered=considered,
        models_fitted=sum(_models_fitted(group, outcomes) for group in groups),
        best=summaries.best_table(ranked),
        inclusion=summaries.inclusion_table(screen.candidates, ranked),
        effects=summaries.effects_table(ranked),
        importance=importance,
        importance_by_type=by_type,
        _screen=Screen(screen.candidates, arrays, screen.jobs, refits=screen.refits),
        _ranked=ranked,
        _seed=seed,
        notes=(*frame.notes, *_notes(groups, outcomes, in_full)),
        diagnoses=tuple(_diagnoses(groups, outcomes, multimodal, ranked)),
    )


def _listed(option: str, given: Sequence[str] | str) -> list[str]:
    if not len(given):
        raise InputError(
            f"option {option!r} of count_search is empty. Leave it out for the default."
        )
    return [given] if isinstance(given, str) else list(dict.fromkeys(map(str, given)))


def _zeros_first(frame: ModelFrame, y: Floats) -> CountData:
    design = frame.design
    advice = "Leave out factors with many levels."
    check_limit(len(design.names), _MOST_COLUMNS, "the terms have {} columns", advice)
    used = np.arange(len(y)) if frame.weights is None else np.flatnonzero(frame.weights)
    whole = CountData(y, design.matrix, None, frame.weights, design.offset)
    return whole.take(used[np.argsort(y[used] > 0, kind="stable")])


def _groups(candidates: Candidates, kinds: Sequence[str], zero_parts: Sequence[str]) -> list[Group]:
    return [
        Group(candidates, kind, zero_part)
        for kind in kinds
        for zero_part in (["none"] if TYPES[kind].kind == "glm" else zero_parts)
    ]


def _models_fitted(group: Group, outcomes: Mapping[Space, Outcome]) -> int:
    counts = [outcomes[space].fitted for space in group.spaces]
    # Every pair of a free hurdle's parts is then known, but only the parts were fitted.
    return group.size if math.prod(counts) == group.size else min(sum(counts), group.size)


def _named(groups: Iterable[Group]) -> str:
    return ", ".join(f"{group.type} ({group.zero_part})" for group in groups)


def _with(
    guarantee: str, groups: Sequence[Group], outcomes: Mapping[Space, Outcome]
) -> list[Group]:
    return [g for g in groups if any(outcomes[space].guarantee == guarantee for space in g.spaces)]


def _notes(
    groups: Sequence[Group], outcomes: Mapping[Space, Outcome], in_full: Collection[Component]
) -> Iterator[str]:
    if local := _with("local", groups, outcomes):
        yield (
            f"{_named(local)} had too many models to bound, and got a local search: no model that "
            "differs by one term from a ranked one belongs in the ranking, but others might."
        )
    screened = {
        group: space
        for group in groups
        for space in group.spaces
        if space.may_be_multimodal and space.components[0] not in in_full and group not in local
    }
    if screened:
        skipped = any(outcomes[space].fitted < space.size for space in screened.values())
        yield (
            f"The rankings of {_named(screened)} are not proved: a model that ranks only by "
            "separating some zeros from all positive counts may be missing."
            + ' Bounding skipped some models; strategy = "enumerate" tries each.'
            * skipped
        )


def _diagnoses(
    groups: Sequence[Group],
    outcomes: Mapping[Space, Outcome],
    multimodal: Sequence[Group],
    ranked: Sequence[Ranked],
) -> Iterator[str]:
    doubtful = _with("doubtful bounds", groups, outcomes)
    if unsure := [group for group in groups if group in multimodal or group in doubtful]:
        yield (
            f"The likelihoods of {_named(unsure)} have several peaks, as they do when inflation is "
            "weak for the number of terms. A model outside these rankings may have a higher one. "
            "The hurdle types are free of this."
        )
    if unsettled := list(dict.fromkeys(row.group for row in ranked if not row.fit.converged)):
        yield f"Some ranked models of {_named(unsettled)} did not converge."
