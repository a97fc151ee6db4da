"""A model matrix, which can be built again for new data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .. import limits
from ..arrays import Flags, Floats, Ints
from ..errors import InputError, suggestion
from ..na import NA
from ..rtypes.columns import quote_name, row_name
from ..rtypes.frame import as_frame
from ..rtypes.vectors import Factor
from .aliasing import aliased_columns
from .coding import Coding, code_terms, column_names, fill, width
from .evaluation import Evaluator, Memory
from .syntax import Node
from .terms import Terms
from .values import Value


@dataclass(frozen=True, eq=False)
class Design:
    """The model matrix of one part of a formula, as R's ``model.matrix`` gives it."""

    matrix: Floats = field(repr=False)
    """One row for each row used. Its columns are contiguous (Fortran order)."""
    names: list[str]
    terms: list[str]
    """R's term labels. Each can be pasted into a formula."""
    assign: Ints
    """Each column's term, counted from 1; the intercept has 0."""
    intercept: bool
    offset: Floats | None = field(repr=False)
    _part: Terms = field(repr=False)
    _codings: list[list[Coding]] = field(repr=False)
    _memory: Memory = field(repr=False)
    _weights: Floats | None = field(repr=False)

    @cached_property
    def aliased(self) -> Flags:
        """Mark the columns whose coefficients R's ``glm`` reports as NA."""
        return aliased_columns(self.matrix, self._weights)

    @property
    def term_variables(self) -> list[tuple[str, ...]]:
        """Return the labels of each term's variables: ``("a", "b")`` for ``a:b``."""
        return [tuple(coding.variable.label for coding in term) for term in self._codings]

    @property
    def offset_terms(self) -> list[str]:
        """Return the offsets as a formula has them, such as ``offset(log(years))``."""
        return [node.label for node in self._part.offsets]

    def terms_with_margins(self, names: Iterable[str], option: str) -> list[int]:
        """Return the positions of the terms that an option names, and of those they contain."""
        variables, named = list(map(set, self.term_variables)), []
        for name in names:
            label = name if name in self.terms else quote_name(name)
            if label not in self.terms:
                raise InputError(
                    f"{option} names {name!r}, which is not a term of the formula. "
                    + suggestion(name, self.terms)
                )
            named.append(variables[self.terms.index(label)])
        return [term for term, own in enumerate(variables) if any(own <= each for each in named)]

    def for_data(self, new: object) -> tuple[Floats, Floats | None]:
        """Return the matrix and offset for every row of new data. An incomplete row is all NA."""
        data = as_frame(new)
        evaluator = Evaluator(data, self._memory, [node.value for node in self._part.specials])
        codings = {coding.variable.label: coding for term in self._codings for coding in term}
        nodes = [*(coding.variable for coding in codings.values()), *self._part.offsets]
        values = {node.label: evaluator.variable(node) for node in nodes}
        incomplete = np.zeros(len(data), dtype=bool)
        for node in nodes:
            value = values[node.label]
            incomplete |= value.missing()
            refuse_infinite(node, value, np.arange(len(data)))
            if isinstance(value, Factor):
                values[node.label] = _with_fitted_levels(value, codings[node.label])
        matrix = _matrix(self._codings, values, self.intercept, len(data))
        matrix[incomplete] = NA
        return matrix, _offset(self._part, values)


def build_design(
    part: Terms,
    values: Mapping[str, Value],
    *,
    rows: int,
    intercept: bool,
    memory: Memory,
    weights: Floats | None,
) -> Design:
    """Build the design from variables that hold only complete rows."""
    codings = code_terms(part, values, intercept)
    matrix = _matrix(codings, values, intercept, rows)
    names, assign = ["(Intercept)"] * intercept, [0] * intercept
    for number, term in enumerate(codings, 1):
        names += column_names(term)
        assign += [number] * (len(names) - len(assign))
    return Design(
        matrix,
        names,
        list(part.labels),
        np.array(assign, dtype=np.int64),
        intercept,
        _offset(part, values),
        part,
        codings,
        memory,
        weights,
    )


def refuse_infinite(node: Node, value: Value, rows: Ints) -> None:
    if not isinstance(value, Factor) and np.isinf(value.values).any():
        row = rows[np.argwhere(np.isinf(value.values))[0, 0]]
        hint = "; the log of 0 is infinite" if "log" in node.label and node.kind != "name" else ""
        raise InputError(
            row_name(row) + f": {node.label} is infinite{hint}. Correct the value or drop the row."
        )


def check_matrix_size(rows: int, columns: int) -> None:
    if columns > limits.MATRIX_COLUMNS or rows * columns > limits.MATRIX_CELLS:
        advice = "Use fewer terms, or factors with fewer levels."
        limits.check_limit(
            columns, limits.MATRIX_COLUMNS, "the model would have {} columns", advice
        )
        what = f"the model matrix ({rows:,} rows by {columns:,} columns) would have {{}} cells"
        limits.check_limit(rows * columns, limits.MATRIX_CELLS, what, advice)


def _matrix(
    codings: Sequence[Sequence[Coding]], values: Mapping[str, Value], intercept: bool, rows: int
) -> Floats:
    widths = [width(term) for term in codings]
    columns = intercept + sum(widths)
    check_matrix_size(rows, columns)
    transposed = np.empty((columns, rows))
    done = int(intercept)
    transposed[:done] = 1
    try:
        with np.errstate(over="raise"):
            for term, size in zip(codings, widths, strict=True):
                fill(transposed[done : done + size], term, values)
                done += size
    except FloatingPointError:
        raise term[0].variable.error("an interaction overflows. Rescale its variables.") from None
    return transposed.T


def _offset(part: Terms, values: Mapping[str, Value]) -> Floats | None:
    offsets = [values[node.label] for node in part.offsets]
    columns = [each.values for each in offsets if not isinstance(each, Factor)]
    return np.sum(columns, axis=0) if columns else None


def _with_fitted_levels(factor: Factor, coding: Coding) -> Factor:
    matched = factor.with_levels(coding.levels)
    unknown = np.flatnonzero(matched.missing() & ~factor.missing())
    if len(unknown):
        level = factor.levels[factor.codes[unknown[0]]]
        raise InputError(
            row_name(unknown[0]) + f" of the new data: {coding.variable.label} is {level!r}, "
            f"which the fitted data did not have. {suggestion(level, coding.levels)}"
        )
    return matched
