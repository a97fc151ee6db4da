"""Pieces of a formula that are easily taken to mean something else in Python."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from ....methods.core.errors import InputError, listed
from ....methods.core.formula import model_frame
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
        rf"^\s*cbind\(\s*{_NAME}\s*,\s*{_NAME}\s*\)",
        (r"cbind(\1, \2)", r"cbind(\2, \1)"),
        "reference-level",
        "with the columns of successes and failures exchanged",
        'put the successes first, as in "successes + failures ~ x".',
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


def missing_terms(context: Context) -> Iterator[Convention]:
    """R's formula without the terms for which Python has no coefficient."""
    formula, ours = context.options.get("formula"), context.python.get("coef", 0.0)
    if not (isinstance(formula, str) and np.ndim(ours)):
        return
    try:
        design = model_frame(formula, context.data, specials=("strata", "cluster")).design
    except InputError:
        return
    kept = design.assign[np.isin(design.names, ours.axes[-1])]
    absent = [term for at, term in enumerate(design.terms, 1) if at not in kept]
    if absent and len(kept):
        yield Convention(
            "specification",
            f"without {listed(absent, 4)} in the model",
            "give both sides the same terms.",
            options={"formula": " - ".join([formula, *absent])},
        )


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
