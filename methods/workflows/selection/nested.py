"""Screen and select, on all the rows or afresh without each one."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.parallel import map_tasks
from ...htests.ties import PREDICTOR_NOISE, merge_ties
from ...regression.glm_estimate import Glm, GlmEstimate
from ...regression.stepwise import walk
from ...roc.curve import Curve
from ...roc.held_out import predict_rows, without_noise
from .screening import Candidate, Comparison, Screen

_FAR = 1e6
"""Stands for an infinite score, so that there is a midpoint between it and its neighbour."""


@dataclass(frozen=True, eq=False)
class Selection:
    """What one run of the procedure chose. Terms are counted from 0."""

    comparisons: list[Comparison]
    screened: list[int]
    selected: tuple[int, ...]
    estimate: GlmEstimate

    def curve(self) -> Curve:
        """Return the composite score's ROC curve on the rows that it was fitted to."""
        scores = merge_ties(np.clip(self.estimate.eta, -_FAR, _FAR))
        return Curve.of(self.estimate.model.y > 0, scores)


@dataclass(frozen=True, eq=False)
class Procedure:
    """A univariate screen, then forward selection among the candidates that pass it."""

    model: Glm
    candidates: list[Candidate]
    screen: Screen
    level: float
    k: float

    def select(self, rows: Flags | slice = slice(None)) -> Selection:
        """Run the procedure on some of the rows."""
        cases = self.model.y > 0
        comparisons = [self.screen.compare(each, cases, rows) for each in self.candidates]
        screened = passing(comparisons, self.level)
        model = self.model if isinstance(rows, slice) else self.model.take(rows)
        final = walk(model, (), screened, "forward", self.k)[-1]
        return Selection(comparisons, screened, final.terms, model.fit(final.terms))


@dataclass(frozen=True, eq=False)
class NestedValidation:
    """Predictions of rows that had no part in the screen, selection, fit or threshold."""

    eta: Floats
    called: Flags
    frequency: Floats
    """The proportion of the folds that selected each candidate."""


def passing(comparisons: list[Comparison], level: float) -> list[int]:
    """Return the candidates whose p-value is below a level. A level of 1 passes all that vary."""
    return [term for term, each in enumerate(comparisons) if each.p < level or each.p <= 1 == level]


def validate_nested(procedure: Procedure, jobs: int | None) -> NestedValidation:
    """Repeat the whole procedure without each row, and predict that row."""
    model, n = procedure.model, len(procedure.model.y)
    # Small folds spend their time in Python, where threads only get in each other's way.
    tasks = [(procedure, rows) for rows in np.array_split(np.arange(n), -(-n // 32))]
    batches = map_tasks(_select_without, tasks, jobs=jobs if n > 2000 else 1)
    folds = [fold for batch in batches for fold in batch]
    rows_of = defaultdict(list)
    for row, (terms, _) in enumerate(folds):
        rows_of[terms].append(row)
    eta, frequency = np.empty(n), np.zeros(len(procedure.candidates))
    for terms, rows in rows_of.items():
        eta[rows] = predict_rows(model, terms, np.array(rows), jobs)
        frequency[list(terms)] += len(rows)
    thresholds = np.array([threshold for _, threshold in folds])
    called = np.clip(eta, -_FAR, _FAR) > thresholds + PREDICTOR_NOISE
    return NestedValidation(without_noise(eta), called, frequency / n)


def _select_without(procedure: Procedure, rows: Ints) -> list[tuple[tuple[int, ...], float]]:
    """Return each fold's terms, and the best threshold of its score."""
    folds, everyone = [], np.arange(len(procedure.model.y))
    for row in rows:
        selection = procedure.select(everyone != row)
        curve = selection.curve()
        folds.append((tuple(sorted(selection.selected)), float(curve.thresholds[curve.best()[0]])))
    return folds
