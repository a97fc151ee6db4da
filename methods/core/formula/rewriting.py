"""Ask a formula what it uses, and write new formulas."""

from collections.abc import Iterable

import pandas as pd

from ..errors import suggestion
from .contrast_functions import CONTRAST_NAMES
from .matrices import BUILT_IN_NAMES, matrix_columns
from .syntax import Node, parse
from .terms import expand, split_parts


def formula_columns(formula: str, data: pd.DataFrame) -> list[str]:
    """Return the columns that a formula reads, in order of appearance, with a dot expanded."""
    columns = tuple(map(str, data.columns))
    variables = expand(formula, columns).variables
    nodes = [node for variable in variables for node in variable.walk()]
    settings = {each for node in nodes if node.calls("C") for each in node.children[1:]}
    known, found = dict.fromkeys(columns), []
    for node in (node for node in nodes if node.kind == "name"):
        name = node.value
        if node in settings and name in CONTRAST_NAMES:
            continue
        read = [name] if name in known else matrix_columns(name, known)
        if not read and name not in BUILT_IN_NAMES:
            raise node.error(f"the data have no column {name!r}. {suggestion(name, columns)}")
        found += read
    return list(dict.fromkeys(found))


def build_formula(response: str | None, terms: Iterable[str], *, intercept: bool = True) -> str:
    """Join a response's label and term labels (offsets among them) into a formula."""
    right = " + ".join(terms)
    right = (right or "1") if intercept else f"{right} - 1" if right else "0"
    return f"{response} ~ {right}" if response else f"~ {right}"


def without_offsets(formula: str) -> str:
    """Return the formula with no ``offset()`` terms. One that has none is returned as it is."""
    response, right = parse(formula)
    if not any(node.calls("offset") for node in right.walk()):
        return formula
    parts = " | ".join(_without_offsets(part) or "1" for part in split_parts(right))
    return build_formula(response.label if response else None, [parts])


def _without_offsets(node: Node) -> str:
    if node.calls("offset"):
        return ""
    if node.kind == "group":
        inner = _without_offsets(node.children[0])
        return inner and f"({inner})"
    if node.kind == "chain" and node.value in ("+", "-"):
        signed = zip(("+", *node.tags), map(_without_offsets, node.children), strict=True)
        return " ".join(f"{sign} {text}" for sign, text in signed if text).removeprefix("+ ")
    return node.label
