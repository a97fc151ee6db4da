"""Compare all that Python gave with one answer from R."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Floats
from ...methods.core.errors import listed, suggestion
from ..base.failure import SideFailure
from ..base.labels import (
    by_row_number,
    is_unlabelled,
    match_labels,
    names_same_rows,
    with_text_labels,
)
from ..base.values import Value, axes
from ..catalogue.declaration import CaseValues, Kind, Method, Quantity, Values
from ..model.findings import QuantityReport, Verdict
from ..sides.answer import Answer
from ..sides.objects import plain_quantity
from .divisor import divisor_ratios
from .overlap import overlap
from .quantity import Standard, compare_quantity

_SUMMARIES = ("mean", "sd", "lower", "upper")
_OF_A_MODEL = re.compile(r"(?i)coef|param|beta|anova")


@dataclass(frozen=True)
class Comparison:
    """Every quantity's verdict against one answer from R."""

    answer: Answer
    python: Values
    """Under R's labels, and aligned."""
    quantities: Mapping[str, QuantityReport]
    alignments: tuple[str, ...]
    unchecked: tuple[str, ...]

    @property
    def differing(self) -> set[str]:
        """The names of the quantities that differ."""
        return {name for name, each in self.quantities.items() if each.verdict == "differ"}

    @property
    def verdict(self) -> Verdict:
        """The worst of the quantities' verdicts."""
        verdicts = {each.verdict for each in self.quantities.values()}
        order: tuple[Verdict, ...] = ("differ", "inconclusive", "agree")
        return next((verdict for verdict in order if verdict in verdicts), "error")


@dataclass(frozen=True)
class Judge:
    """Holds Python's values, and compares them with any answer from R."""

    method: Method | None
    python: Values
    data_index: pd.Index
    standard: Standard
    python_may_omit: bool = False
    r_may_omit: bool = False
    required_of_r: Collection[str] = ()
    """The quantities that R must give, even if it may omit others."""
    required_of_python: Collection[str] = ()
    data: pd.DataFrame = field(default_factory=pd.DataFrame)
    options: Mapping[str, Any] = field(default_factory=dict)
    zeros: Mapping[str, Floats] = field(default_factory=dict)
    """For each cell of some quantities, the size up to which it is only rounding error."""

    def against(self, answer: Answer) -> Comparison:
        """Match labels, align what the mathematics leaves free, and judge every quantity."""
        declared = self._declared(answer)
        python, alignments = self._aligned(answer, declared)
        standard = replace(self.standard, divisors=self._divisors(answer))
        quantities, unchecked = {}, []
        for name, quantity in declared.items():
            ours, theirs = python.get(name), answer.values.get(name)
            if ours is None or theirs is None:
                r_may_omit = self.r_may_omit and name not in self.required_of_r
                python_may_omit = self.python_may_omit and name not in self.required_of_python
                if python_may_omit if ours is None else r_may_omit or answer.lacks(name):
                    unchecked.append(name)
                else:
                    quantities[name] = self._one_sided(quantity, ours, answer)
                continue
            r_values, undetermined = answer.values, answer.undetermined_cells(name)
            if answer.outdated:
                ours, theirs, undetermined, cut = overlap(quantity, ours, answer, standard.native)
                r_values = {**r_values, name: theirs}
                unchecked += cut
            if self.python_may_omit and _is_separable(quantity, ours, theirs):
                given = axes(theirs)[-1].isin(axes(ours)[-1])
                unchecked += [f"{name}[{label}]" for label in axes(theirs)[-1][~given]]
                r_values = {**r_values, name: theirs.loc(axis=theirs.ndim - 1)[given]}
                ours = match_labels(ours, r_values[name]).value
                undetermined = None if undetermined is None else undetermined[..., given]
            if quantity.rule.kind is Kind.MONTE_CARLO and len(axes(ours)) == 2:
                unchecked += [f"{name}[{each}]" for each in _SUMMARIES if each not in ours]
            r_values = CaseValues(r_values, self.data, self.options)
            quantities[name] = compare_quantity(
                quantity, ours, r_values, standard, undetermined, self.zeros.get(name)
            )
        return Comparison(answer, python, quantities, tuple(alignments), tuple(unchecked))

    def _declared(self, answer: Answer) -> dict[str, Quantity]:
        given = {**self.python, **answer.values}
        if self.method is None:
            own = {each.name: each for part in answer.parts for each in part.quantities()}
            rows = len(self.data_index)
            return {
                name: own.get(name) or plain_quantity(name, x, rows) for name, x in given.items()
            }
        known = {quantity.name: quantity for quantity in self.method.quantities}
        for name in given:
            if name not in known:
                side = "Python" if name in self.python else "R"
                raise SideFailure(
                    f"{side} returned {name!r}, which is not a quantity of {self.method.name}. "
                    + suggestion(name, known)
                )
        return {name: quantity for name, quantity in known.items() if name in given}

    def _aligned(
        self, answer: Answer, declared: Mapping[str, Quantity]
    ) -> tuple[Values, list[str]]:
        python: dict[str, Value] = {}
        respelled: dict[str, str] = {}
        renumbered, relabelled, reordered = [], [], []
        for name, value in self.python.items():
            if name not in answer.values:
                python[name] = with_text_labels(value)
                continue
            theirs, unnamed = answer.values[name], answer.unnamed_axes.get(name, ())
            if name in answer.per_row and axes(value):
                value = by_row_number(value, theirs.index, self.data_index)
            elif self.method is None and names_same_rows(value, theirs, self.data_index):
                value = value.set_axis(theirs.index)
                renumbered.append(name)
            is_table = len(axes(value)) == 2 and not is_unlabelled(value.columns)
            if declared[name].rule.kind is Kind.MONTE_CARLO and is_table:
                from .posterior import with_known_columns

                value = with_known_columns(value, "Python")
            terms = self.method is not None or _has_model_terms(name, answer.values)
            matched = match_labels(value, theirs, unnamed, terms=terms)
            python[name] = matched.value
            if self.method is None:
                relabelled += [name] * matched.relabelled
                reordered += [name] * matched.reordered
            if not declared[name].row_level:
                respelled |= matched.respelled
        alignments = [_respelling_sentence(respelled)] if respelled else []
        if relabelled:
            alignments.append(
                f"Python's labels of {listed(relabelled, 4)} were not checked: R has none."
            )
        if reordered:
            alignments.append(f"Python's {listed(reordered, 4)} was put in R's order, by label.")
        if renumbered:
            alignments.append(f"The rows of {listed(renumbered, 4)} were numbered from 1, as in R.")
        aligners = [self.method.align] if self.method else [x.aligned for x in answer.parts]
        for align in filter(None, aligners):
            r_values = CaseValues(answer.values, self.data, self.options)
            aligned, sentences = align(python, r_values)
            alignments += sentences
            for name, value in aligned.items():
                theirs = answer.values.get(name)
                python[name] = value if theirs is None else match_labels(value, theirs).value
        return python, alignments

    def _divisors(self, answer: Answer) -> tuple[tuple[str, float], ...]:
        n, coef = answer.values.get("n"), answer.values.get("coef")
        sizes = [int(n)] if isinstance(n, float) and np.isfinite(n) else []
        parameters = int(np.size(coef)) if coef is not None else 1
        return tuple(divisor_ratios([*sizes, len(self.data_index)], parameters))

    def _one_sided(self, quantity: Quantity, ours: Value, answer: Answer) -> QuantityReport:
        theirs = answer.values.get(quantity.name)
        open_cells = answer.undetermined_cells(quantity.name)
        return QuantityReport(
            quantity,
            "inconclusive" if open_cells is not None and open_cells.all() else "differ",
            ours,
            theirs,
            self.standard.tolerance(quantity.name, quantity.rule.kind),
            problem=f"only {'R' if ours is None else 'Python'} gives it",
        )


def _is_separable(quantity: Quantity, ours: Value, theirs: Value) -> bool:
    return quantity.separable and len(axes(ours)) == len(axes(theirs)) > 0


def _has_model_terms(name: str, r: Values) -> bool:
    """Say whether a user's quantity has the labels of one that plainly comes from a model."""
    own = [axis for axis in axes(r[name]) if axis.dtype.kind != "i"]
    return any(
        (_OF_A_MODEL.search(other) or "(Intercept)" in axis or "Residuals" in axis)
        and any(each.isin(axis).all() for each in own)
        for other, value in r.items()
        for axis in axes(value)
    )


def _respelling_sentence(respelled: Mapping[str, str]) -> str:
    pairs = [f"{ours} as {theirs}" for ours, theirs in respelled.items()]
    return f"Labels were respelled: {listed(pairs, 4)}."
