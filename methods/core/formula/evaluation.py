"""Evaluate expressions on a data frame, with a fixed list of R's functions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..contrasts import contrasts_of
from ..errors import suggestion
from ..rtypes.columns import checked_vector, column
from ..rtypes.spelling import quote_name
from ..rtypes.vectors import Factor, Numbers, Vector, to_factor, to_vector
from . import contrast_functions, factor_functions, numeric_functions, operators, splines
from .matrices import BUILT_IN_NAMES, matrix_columns
from .survival_functions import SPECIALS, SURV
from .syntax import Node
from .unsupported import unsupported_function
from .values import Arguments, Matrix, Value, as_numbers, as_vector, scalar

FUNCTIONS = {
    **numeric_functions.FUNCTIONS,
    **factor_functions.FUNCTIONS,
    **contrast_functions.FUNCTIONS,
    **splines.FUNCTIONS,
    "Surv": SURV,
}
_QUALIFIED = ("survival::Surv", "stats::poly", "stats::relevel", "splines::ns", "splines::bs")
_CONSTANTS = {"TRUE": 1.0, "T": 1.0, "FALSE": 0.0, "F": 0.0, "NA": np.nan}
_NUMBERS = {"pi": np.pi, "Inf": np.inf, "NaN": np.nan}
_TAKE_ANY_TEXT = ("factor", "as.factor", "ordered", "as.ordered", "as.character", "interaction")
_NO_ROWS = np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Memory:
    """What the fitted data decided, so that new data get the same coding."""

    calls: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, Vector] = field(default_factory=dict)
    """The type and levels of each column, without its values."""
    matrices: dict[str, list[str]] = field(default_factory=dict)
    """The columns of each matrix."""


class Evaluator:
    """Evaluates on every row, complete or not, as R does before it drops any."""

    def __init__(
        self, data: pd.DataFrame, memory: Memory | None = None, specials: Sequence[str] = ()
    ) -> None:
        self.data, self.memory = data, memory or Memory()
        self.rows = len(data)
        self.is_new = memory is not None
        self.specials = specials
        self.names = frozenset(data.columns.tolist())
        self.columns: dict[tuple[str, bool], Vector] = {}

    def variable(self, node: Node, *, used: bool = True) -> Value:
        """Return one value for each row. A variable that is not ``used`` only marks rows."""
        if node.kind == "name":
            value: Value = self.name(node, any_text=not used)
        else:
            with np.errstate(all="ignore"):
                value = self.call(node) if node.calls(*self.specials) else self.evaluate(node)
        if len(value) != self.rows:
            raise node.error(f"{node.label} does not give one value for each row.")
        if isinstance(value, Factor) and value.kind == "character":
            return to_factor(value)
        return value

    def evaluate(self, node: Node) -> Value:
        if node.kind == "number":
            whole = node.value.endswith("L") and node.label.isdigit()
            number = scalar(float(node.value.rstrip("L")))
            return Numbers(number.values, "integer") if whole else number
        if node.kind == "text":
            return Factor(np.zeros(1, dtype=np.int64), (node.value,), "character")
        if node.kind == "constant":
            return _constant(node)
        if node.kind == "name":
            return self.name(node)
        if node.kind == "call":
            if node.value in SPECIALS:
                raise node.error(f"{node.value}() can only be a term of its own, in a Cox model.")
            return self.call(node)
        if node.kind == "group":
            return self.evaluate(node.children[0])
        operands = (as_vector(self.evaluate(child), child) for child in node.children)
        result = next(operands)
        if node.kind == "unary":
            return operators.unary(node, result)
        for step, operand in enumerate(operands):
            result = operators.binary(node, step, result, operand)
        return result

    def call(self, node: Node) -> Value:
        name = node.value.partition("::")[2] if node.value in _QUALIFIED else node.value
        if name in self.specials:
            parameters, body = SPECIALS.get(name, SPECIALS["cluster"])
        elif name in FUNCTIONS:
            parameters, body = FUNCTIONS[name]
        else:
            raise node.error(self.unknown_function(node))
        any_text = name in _TAKE_ANY_TEXT or name in self.specials

        def evaluate(child: Node) -> Value:
            return self.name(child, any_text) if child.kind == "name" else self.evaluate(child)

        return body(Arguments(node, parameters.split(), evaluate, self.memory.calls))

    def unknown_function(self, node: Node) -> str:
        written = node.source[node.start : node.end]
        for name in self.data.columns:
            if isinstance(name, str) and name.startswith(written):
                return f"a column name with brackets goes in backticks: {quote_name(name)}."
        return unsupported_function(node.value, [*FUNCTIONS, *self.specials])

    def name(self, node: Node, any_text: bool = False) -> Value:
        name, matrices = node.value, self.memory.matrices
        if not self.is_new and (columns := matrix_columns(name, self.data.columns)):
            matrices[name] = columns
        return (
            self.matrix(node, matrices[name]) if name in matrices else self.column(node, any_text)
        )

    def matrix(self, node: Node, columns: list[str]) -> Matrix:
        parts = [replace(node, value=name, label=quote_name(name)) for name in columns]
        names = tuple(name.removeprefix(f"{node.value}.") for name in columns)
        # The kind of censoring was lost when the matrix became columns.
        if names in (("time", "status"), ("start", "stop", "status")):
            written = ", ".join(part.label for part in parts)
            raise node.error(f"a stored Surv is not supported. Write Surv({written}).")
        values = [as_numbers(self.column(part), part).values for part in parts]
        return Matrix(np.column_stack(values), names)

    def column(self, node: Node, any_text: bool = False) -> Vector:
        name = node.value
        if (name, any_text) in self.columns:
            return self.columns[name, any_text]
        is_column = name in (self.memory.columns if self.is_new else self.names)
        if not is_column and name in BUILT_IN_NAMES:
            return _constant(node)
        if name not in self.names:
            raise node.error(self.unknown_column(node))
        series = column(self.data, name)
        vector = to_vector(series) if any_text or self.is_new else checked_vector(series)
        if self.is_new:
            vector = _conformed(node, vector, self.memory.columns[name])
        else:
            if isinstance(vector, Factor) and (stored := contrasts_of(self.data, name)):
                vector = replace(vector, contrasts=stored)
            self.memory.columns[name] = vector.take(_NO_ROWS)
        self.columns[name, any_text] = vector
        return vector

    def unknown_column(self, node: Node) -> str:
        data = "the new data" if self.is_new else "the data"
        for name in self.data.columns:
            spelt_out = isinstance(name, str) and node.source.startswith(name, node.start)
            if spelt_out and len(name) > len(node.value):
                return f"a column name with symbols goes in backticks: {quote_name(name)}."
        return f"{data} have no column {node.value!r}. {suggestion(node.value, self.data.columns)}"


def _constant(node: Node) -> Numbers:
    if node.value in _CONSTANTS:
        return Numbers(np.array([_CONSTANTS[node.value]]), "logical")
    if node.value not in _NUMBERS:
        raise node.error("NULL, or an argument that is left out, is not a value.")
    return scalar(_NUMBERS[node.value])


def _conformed(node: Node, vector: Vector, fitted: Vector) -> Vector:
    """Give a column of new data the type and the levels that it had in the fitted data."""
    if isinstance(fitted, Factor):
        factor = to_factor(vector).extending(fitted.levels)
        return Factor(factor.codes, factor.levels, fitted.kind)
    if isinstance(vector, Factor):
        if vector.levels:
            raise node.error(f"{node.label} held numbers in the fitted data, but now holds text.")
        return Numbers(np.full(len(vector), np.nan), fitted.kind)
    observed = vector.values[~vector.missing()]
    if fitted.kind == "logical" and not np.isin(observed, (0, 1)).all():
        raise node.error(f"{node.label} held logicals in the fitted data, but now holds numbers.")
    fractional = fitted.kind == "integer" and not (
        np.isfinite(observed).all() and (observed == np.floor(observed)).all()
    )
    return Numbers(vector.values, "double" if fractional else fitted.kind)
