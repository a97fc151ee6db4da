"""Split one of lme4's formulas into its fixed part and its random terms."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..rtypes.spelling import quote_name
from .rewriting import build_formula, formula_columns
from .syntax import Node, parse
from .terms import expand


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary together over the levels of a grouping."""

    effects: str
    """A right-hand side, such as ``1 + time``."""
    groups: tuple[str, ...]
    """The columns whose combinations are the levels, in order of appearance in the formula."""


def split_random(formula: str) -> tuple[str, list[RandomTerm]]:
    """Return the fixed formula and the random terms, with ``||`` and ``a/b`` written out."""
    response, right = parse(formula)
    order = [node.value for node in right.walk() if node.kind == "name"]
    added = right.kind == "chain" and right.value in ("+", "-")
    fixed, terms = [], []
    for sign, node in (
        zip(("+", *right.tags), right.children, strict=True) if added else [("+", right)]
    ):
        bar = node.children[0] if node.kind == "group" else node
        if not (bar.kind == "chain" and bar.value in ("|", "||")):
            fixed.append(f"{sign} {node.label}")
            continue
        if bar is node or sign == "-" or len(bar.children) != 2:
            raise node.error("a random term is added in brackets, as in y ~ x + (1 | subject).")
        terms += [
            RandomTerm(effects, tuple(sorted(groups, key=order.index)))
            for groups in _groupings(bar.children[1])
            for effects in _effects(bar)
        ]
    if not terms:
        raise right.error("there is no random term. Add one, as in y ~ x + (1 | subject).")
    text = " ".join(fixed).removeprefix("+ ") or "1"
    return build_formula(response.label if response else None, [text]), terms


def mixed_columns(formula: str, data: pd.DataFrame) -> list[str]:
    """Return the columns that a formula with random terms reads."""
    fixed, terms = split_random(formula)
    names = formula_columns(fixed, data)
    for term in terms:
        groups = map(quote_name, term.groups)
        names += formula_columns(" + ".join([f"~ {term.effects}", *groups]), data)
    return list(dict.fromkeys(names))


def _effects(bar: Node) -> list[str]:
    left = bar.children[0].label
    if bar.value == "|":
        return [left]
    terms = expand(f"~ {left}", ()).parts[0]
    return ["1"] * terms.intercept + [f"0 + {label}" for label in terms.labels]


def _groupings(node: Node) -> Iterator[list[str]]:
    terms = expand(f"~ {node.label}", ()).parts[0]
    operators = {tag for each in node.walk() if each.kind == "chain" for tag in each.tags}
    if not terms.terms or operators - {":", "/"} or any(x.kind != "name" for x in terms.variables):
        raise node.error("a grouping is a column, or columns joined by : or /. Make it a column.")
    for term in terms.terms:
        yield [terms.variables[place].value for place in term]
