"""The values of expressions, and the arguments that a function is called with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .. import limits
from ..arrays import Flags, Floats, Ints
from ..errors import suggestion
from ..rtypes.vectors import Factor, Numbers, Vector, to_factor
from .syntax import Node

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Matrix:
    """Several columns under one name, as from ``poly``, ``cbind`` or ``Surv``."""

    values: Floats
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Flags:
        return np.asarray(np.isnan(self.values).any(axis=1))

    def take(self, rows: Ints) -> "Matrix":
        return Matrix(self.values[rows], self.names)


Value = Vector | Matrix


def scalar(value: float) -> Numbers:
    return Numbers(np.array([value], dtype=np.float64))


def logical(truth: Flags, missing: Flags | bool = False) -> Numbers:
    return Numbers(np.where(missing, np.nan, truth), "logical")


def as_vector(value: Value, node: Node) -> Vector:
    if isinstance(value, Matrix):
        raise node.error(f"{node.label} has several columns, so it can only be a term of its own.")
    return value


def as_numbers(value: Value, node: Node) -> Numbers:
    vector = as_vector(value, node)
    if isinstance(vector, Factor):
        example = f" (such as {vector.levels[0]!r})" if vector.levels else ""
        raise node.error(f"{node.label} holds text or categories{example}, but must be numbers.")
    return vector


def as_text(vector: Vector) -> Factor:
    """Do as R's ``as.character``."""
    factor = vector if isinstance(vector, Factor) else to_factor(vector)
    return Factor(factor.codes, factor.levels, "character")


def common_length(values: Sequence[Value], node: Node) -> int:
    """Return the length that values share. R would recycle a short one, which hides mistakes."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        raise node.error(
            f"lists of {min(lengths):,} and {max(lengths):,} values cannot be paired. "
            "To test for one of several values, write x %in% c(...)."
        )
    return lengths.pop() if lengths else 1


class Arguments:
    """A call's arguments, matched to parameters by name, by the start of a name, or by place."""

    def __init__(
        self,
        node: Node,
        parameters: Sequence[str],
        evaluate: Callable[[Node], Value],
        memory: dict[str, Any],
    ) -> None:
        self.node, self.evaluate, self._memory = node, evaluate, memory
        self.named: dict[str, Node] = {}
        self.rest: list[tuple[str, Node]] = []
        """What fell to ``...``, each with its name if it has one."""
        names = [name for name in parameters if name not in ("...", "*")]
        leading = list(parameters[: min(map([*parameters, "...", "*"].index, ("...", "*")))])
        unplaced = []
        for tag, child in zip(node.tags, node.children, strict=True):
            matches = [tag] if tag in names else [n for n in leading if tag and n.startswith(tag)]
            if len(matches) == 1 and matches[0] in self.named:
                raise child.error(f"{node.value}() is given {matches[0]!r} twice.")
            if len(matches) == 1:
                self.named[matches[0]] = child
            elif not tag or (node.calls("c", "cbind", "strata") and "." not in tag):
                unplaced.append((tag, child))
            else:
                raise child.error(
                    f"the argument {tag!r} of {node.value}() is not supported. "
                    + suggestion(tag, names)
                )
        free = [name for name in leading if name not in self.named]
        for tag, child in unplaced:
            if free:
                self.named[free.pop(0)] = child
            elif "..." in parameters:
                self.rest.append((tag, child))
            else:
                raise child.error(f"{node.value}() has too many arguments.")
        self.named = {name: x for name, x in self.named.items() if x.label not in ("NULL", "")}

    def __contains__(self, name: str) -> bool:
        return name in self.named

    def __getitem__(self, name: str) -> Node:
        if name not in self.named:
            raise self.node.error(f"{self.node.value}() needs the argument {name!r}.")
        return self.named[name]

    def vector(self, name: str) -> Vector:
        return as_vector(self.evaluate(self[name]), self[name])

    def numbers(self, name: str) -> Floats:
        return as_numbers(self.evaluate(self[name]), self[name]).values

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self:
            return default
        values = self.numbers(name)
        if len(values) != 1 or not np.isfinite(values[0]):
            raise self[name].error(f"{name!r} must be one number.")
        return float(values[0])

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.number(name, default))

    def texts(self, name: str) -> list[str]:
        text = as_text(self.vector(name))
        if text.missing().any() or not len(text):
            raise self[name].error(f"{name!r} cannot be missing.")
        return [text.levels[code] for code in text.codes]

    def vectors(self) -> list[Vector]:
        """Return the values of ``...``."""
        if not self.rest:
            raise self.node.error(f"{self.node.value}() needs an argument.")
        vectors, cells = [], 0
        for _, child in self.rest:
            vectors.append(as_vector(self.evaluate(child), child))
            cells += len(vectors[-1])
            if cells > limits.MATRIX_CELLS // 4:
                raise self.node.error(f"{self.node.value}() has too many arguments for these data.")
        return vectors

    def all_numbers(self) -> list[Numbers]:
        pairs = zip(self.vectors(), self.rest, strict=True)
        return [as_numbers(vector, child) for vector, (_, child) in pairs]

    def remember(self, compute: Callable[[], T]) -> T:
        """Compute something from the fitted data once, so that new data are treated the same."""
        if self.node.label not in self._memory:
            self._memory[self.node.label] = compute()
        remembered: T = self._memory[self.node.label]
        return remembered


Function = tuple[str, Callable[[Arguments], Value]]
"""Parameters, separated by spaces, and a body. Those after ``*`` or ``...`` must be named."""
