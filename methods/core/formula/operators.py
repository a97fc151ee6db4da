"""R's arithmetic, comparisons and logic, with its rules for missing values."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..errors import suggestion
from ..rtypes.vectors import LARGEST_INTEGER, Factor, Numbers, Vector
from .syntax import Node
from .values import as_numbers, as_text, common_length, logical

_LONGEST_SEQUENCE = 100_000
_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def unary(node: Node, operand: Vector) -> Numbers:
    numbers = as_numbers(operand, node.children[0])
    if node.value == "!":
        return logical(numbers.values == 0, numbers.missing())
    values = -numbers.values if node.value == "-" else numbers.values
    return Numbers(values, "double" if numbers.kind == "double" else "integer")


def binary(node: Node, step: int, left: Vector, right: Vector) -> Numbers:
    """Apply one of a chain's operators to the result so far and the next operand."""
    operator = node.tags[step]
    if operator == "%in%":
        return _among(left, right)
    common_length([left, right], node)
    if operator in _COMPARISONS and (isinstance(left, Factor) or isinstance(right, Factor)):
        return _compare_text(node, left, right)
    left, right = as_numbers(left, node.children[0]), as_numbers(right, node.children[step + 1])
    a, b = left.values, right.values
    if operator in _ARITHMETIC:
        whole = "double" not in (left.kind, right.kind) and operator not in ("/", "^")
        values = _ARITHMETIC[operator](a, b)
        if whole:
            values[np.isinf(values)] = np.nan
        if whole and (np.abs(values) > LARGEST_INTEGER).any():
            raise node.error(
                "this overflows R's integers, and R would drop those rows. "
                f"Write as.numeric({node.children[0].label})."
            )
        return Numbers(values, "integer" if whole else "double")
    missing = left.missing() | right.missing()
    if operator in _COMPARISONS:
        return logical(_COMPARISONS[operator](a, b), missing)
    if operator == "&":
        false = (a == 0) | (b == 0)
        return logical(~false, missing & ~false)
    if operator == "|":
        true = (np.abs(a) > 0) | (np.abs(b) > 0)
        return logical(true, missing & ~true)
    if operator == ":" and len(a) == len(b) == 1:
        return sequence(node, a[0], b[0], 1.0 if b[0] >= a[0] else -1.0)
    advice = f" Write {operator[0]} to combine columns." if operator in ("&&", "||") else ""
    raise node.error(f"{operator} is not supported here.{advice}")


def sequence(node: Node, first: float, last: float, step: float) -> Numbers:
    steps = (last - first) / step if step else np.inf
    if not 0 <= steps < _LONGEST_SEQUENCE:
        raise node.error(f"a sequence must reach its end within {_LONGEST_SEQUENCE:,} steps.")
    values = first + step * np.arange(int(steps + 1e-10) + 1)
    return Numbers(np.minimum(values, last) if step > 0 else np.maximum(values, last))


def _among(values: Vector, table: Vector) -> Numbers:
    if isinstance(values, Numbers) and isinstance(table, Numbers):
        found = np.isin(values.values, table.values)
    else:
        found = ~as_text(values).with_levels(as_text(table).without_unused().levels).missing()
    return logical(found | (values.missing() & table.missing().any()))


def _compare_text(node: Node, left: Vector, right: Vector) -> Numbers:
    operator = node.value
    ordered = [
        side for side in (left, right) if isinstance(side, Factor) and side.kind == "ordered"
    ]
    a, b = as_text(left), as_text(right)
    if operator in ("==", "!="):
        levels = tuple(dict.fromkeys([*a.levels, *b.levels]))
    elif ordered:
        levels = ordered[0].levels
        for level in (*a.levels, *b.levels):
            if level not in levels:
                raise node.error(f"{level!r} is not a level. {suggestion(level, levels)}")
    else:
        raise node.error(f"{operator} needs numbers or an ordered factor, not plain categories.")
    truth = _COMPARISONS[operator](a.with_levels(levels).codes, b.with_levels(levels).codes)
    return logical(truth, a.missing() | b.missing())
