"""Each row's linear predictor from a binary model fitted to the other rows.

Separation has an exact answer here. If leaving a row out separates the rest, that row was all that
held the coefficients back, so its own prediction runs to the wrong class. If the row is itself
separated, its prediction runs to the right class when the other separated rows force it to, and is
otherwise not determined.
"""

from collections.abc import Collection

import numpy as np

from ..core import limits
from ..core.arrays import Flags, Floats, Ints
from ..core.likelihood.links import LINKS
from ..core.likelihood.problem import BINARY, make_rows, make_workspace
from ..core.na import NA
from ..core.numerics.separation import find_separation
from ..core.parallel import map_tasks
from ..htests.ties import merge_ties
from ..regression.glm_estimate import Glm
from .folds import refit_without_each

TASK_WORK = 30_000_000
"""Rows times folds times columns that one task takes on: a fraction of a second."""


def check_work(model: Glm, advice: str, columns: int | None = None) -> None:
    """Refuse a validation that would run for many minutes. ``columns`` sums over several models."""
    rows, columns = len(model.y), columns or model.matrix.shape[1]
    what = f"leaving out each of {rows:,} rows would take {{}} steps (rows squared times columns)"
    limits.check_limit(rows * rows * columns, limits.HELD_OUT_WORK, what, advice)


def held_out(model: Glm, terms: Collection[int] | None = None, jobs: int | None = 1) -> Floats:
    """Return every row's held-out predictor, with equal values for those that are tied."""
    return without_noise(predict_rows(model, terms, np.arange(len(model.y)), jobs))


def without_noise(eta: Floats) -> Floats:
    """Restore ties, unless some predictions are missing and so nothing will be ranked."""
    return eta if np.isnan(eta).any() else merge_ties(eta)


def predict_rows(
    model: Glm, terms: Collection[int] | None, rows: Ints, jobs: int | None = 1
) -> Floats:
    """Return some rows' held-out predictors: infinite at a limit, and NA where not determined."""
    whole = model.fit(terms)
    eta, separated = whole.eta[rows], np.isinf(whole.eta)
    for k in np.flatnonzero(separated[rows]):
        if _could_go_either_way(model, whole.columns, separated, rows[k]):
            eta[k] = NA
    if separated[rows].all():
        return eta
    # The separated rows stay at their limit in every other fold, and tell it nothing.
    rest = model.take(~separated) if separated.any() else model
    places = ((~separated).cumsum() - 1)[rows[~separated[rows]]]
    chosen = np.isin(np.arange(model.matrix.shape[1]), whole.columns)[None]
    pieces = min(len(places), 1 + len(places) * len(rest.y) * len(whole.columns) // TASK_WORK)
    tasks = [(rest, chosen, each) for each in np.array_split(places, pieces)]
    results = map_tasks(refit, tasks, jobs=jobs) if pieces > 1 else [refit(*tasks[0])]
    found = np.concatenate([each[0] for each, _ in results])
    eta[~separated[rows]] = settle(rest, terms, places, found)
    return eta


def refit(model: Glm, chosen: Flags, rows: Ints) -> tuple[Floats, Ints]:
    """Run the compiled folds for each set of columns, with what became of each whole fit."""
    size = model.matrix.shape[1]
    data = make_rows(BINARY, model.matrix, model.y, None, model.offset)
    eta, outcome = np.full((len(chosen), len(rows)), np.nan), np.zeros(len(chosen), dtype=np.int64)
    refit_without_each(
        np.array(model.matrix.T, order="C"),
        np.ascontiguousarray(chosen),
        np.ascontiguousarray(rows),
        LINKS.index(model.link),
        data,
        make_workspace(size),
        np.arange(size),
        np.zeros((2, size)),
        eta,
        outcome,
    )
    return eta, outcome


def settle(model: Glm, terms: Collection[int] | None, rows: Ints, eta: Floats) -> Floats:
    """Fill in the folds that the compiled code left open. The whole fit must not be separated."""
    for k in np.flatnonzero(np.isnan(eta)):
        row = rows[k]
        fold = model.take(np.arange(len(model.y)) != row).fit(terms)
        if fold.fit.separated:
            eta[k] = -np.inf if model.y[row] else np.inf
        else:
            eta[k] = fold.fit.linear(model.matrix[[row]][:, fold.columns], model.offset[[row]])[0]
    return eta


def _could_go_either_way(model: Glm, columns: Ints, separated: Flags, row: int) -> bool:
    """Say whether a separated row would be separated with the opposite outcome too."""
    sides = (2 * model.y - 1) * separated
    sides[row] *= -1
    flipped = find_separation(model.matrix[:, columns], sides)
    return flipped is not None and bool(flipped.rows[row])
