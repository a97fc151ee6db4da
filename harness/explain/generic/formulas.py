"""Pieces of a formula that are easily taken to mean something else in Python."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from ...catalogue.declaration import CauseCode, Context, Convention, Values

_NAME = r"([\w.]+|`[^`\\]+`)"
_REWRITES: tuple[tuple[str, tuple[str, str], CauseCode, str, str], ...] = (
    (
        rf"I\(\s*{_NAME}\s*\^\s*(\d+)\s*\)",
        (r"I(\1^\2)", r"I(bitwXor(\1, \2))"),
        "coding",
        "when the ^ inside I() is read as bitwise XOR, as Python reads it",
        "write powers as I(x**2) in a Python formula.",
    ),
    (
        rf"\bscale\(\s*{_NAME}\s*\)",
        (r"scale(\1)", r"I(c(scale(\1)) * sqrt(1 + 1/(length(na.omit(\1)) - 1)))"),
        "divisor",
        "when scale() divides by the SD with divisor N, as patsy's does",
        "write scale(x, ddof=1) in a Python formula.",
    ),
    (
        rf"\boffset\(\s*log\(\s*{_NAME}\s*\)\s*\)",
        (r"offset(log(\1))", r"offset(\1)"),
        "coding",
        "when the offset is taken without its logarithm",
        "pass np.log(t) as the offset. statsmodels takes the logarithm only of an exposure.",
    ),
)


def read_as_python(context: Context) -> Iterator[Convention]:
    """R's formula, rewritten to mean what Python may have made of it."""
    formula = context.options.get("formula")
    for pattern, (usual, python), cause, text, fix in _REWRITES if isinstance(formula, str) else ():
        labels = {x.expand(python): x.expand(usual) for x in re.finditer(pattern, str(formula))}
        if labels:
            options = {"formula": re.sub(pattern, python, str(formula))}
            yield Convention(cause, text, fix, options, transform=partial(_relabelled, labels))


def _relabelled(labels: dict[str, str], context: Context) -> Values:
    def usual(label: object) -> object:
        for rewritten, written in labels.items():
            label = label.replace(rewritten, written) if isinstance(label, str) else label
        return label

    renamed = {}
    for name, value in context.r.items():
        for axis in range(np.ndim(value)):
            if value.axes[axis].dtype.kind != "i":
                renamed[name] = value = value.set_axis(value.axes[axis].map(usual), axis=axis)
    return renamed
