"""Arithmetic on labelled parameters, with its derivatives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from ..core.arrays import Floats

Differentiated = tuple[Any, Floats]
"""A value, and its gradient in the estimates."""

# Each gives its value, and then its slope in each argument.
FUNCTIONS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "sqrt": lambda x: (np.sqrt(x), 0.5 / np.sqrt(x)),
    "exp": lambda x: (np.exp(x), np.exp(x)),
    "log": lambda x: (np.log(x), 1 / x),
    "abs": lambda x: (np.abs(x), np.sign(x)),
    "pnorm": lambda x: (ndtr(x), np.exp(-x * x / 2) / np.sqrt(2 * np.pi)),
    "plogis": lambda x: (expit(x), expit(x) * expit(-x)),
}
_OPERATORS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "+": lambda x, y: (x + y, 1, 1),
    "-": lambda x, y: (x - y, 1, -1),
    "*": lambda x, y: (x * y, y, x),
    "/": lambda x, y: (x / y, 1 / y, -x / y**2),
    "^": lambda x, y: (x**y, y * x ** (y - 1), x**y * np.log(x)),
}


@dataclass(frozen=True)
class Operation:
    """An operator or a function, applied to the values before it."""

    name: str


Expression = tuple[float | str | Operation, ...]
"""Numbers, labels and operations, in postfix order."""


def evaluate(
    expression: Expression, known: Mapping[str, Differentiated], size: int
) -> Differentiated:
    """Return an expression's value, and its gradient in ``size`` estimates."""
    stack: list[Differentiated] = []
    for step in expression:
        if isinstance(step, Operation):
            count = 1 if step.name in FUNCTIONS else 2
            values, gradients = zip(*stack[-count:], strict=True)
            value, *slopes = (FUNCTIONS | _OPERATORS)[step.name](*map(np.float64, values))
            # A constant adds nothing, even where its slope is not defined, as in (-1)^2.
            parts = [a * b for a, b in zip(slopes, gradients, strict=True) if b.any()]
            stack[-count:] = [(value, sum(parts, np.zeros(size)))]
        else:
            stack.append(known[step] if isinstance(step, str) else (step, np.zeros(size)))
    return stack[0]
