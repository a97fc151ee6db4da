"""Turn terms into columns, with R's contrasts and R's names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from .. import limits
from ..arrays import Floats
from ..contrasts import MOST_POLYNOMIAL_LEVELS, polynomial_contrasts
from ..rtypes.vectors import Factor, Numbers
from .syntax import Node
from .terms import Terms
from .values import Matrix, Value


@dataclass(frozen=True, eq=False, slots=True)
class Coding:
    """How one variable enters one term."""

    variable: Node
    suffixes: Sequence[str]
    """What R appends to the variable's name for each column."""
    levels: tuple[str, ...] = ()
    contrasts: Floats | None = None
    """One row for each column. Without it, the columns mark the last levels."""

    def columns(self, value: Value) -> Floats:
        """Return one row for each column."""
        if isinstance(value, Matrix):
            return value.values.T
        if isinstance(value, Numbers) and not self.levels:
            return value.values[None, :]
        codes = value.codes if isinstance(value, Factor) else value.values
        if self.contrasts is not None:
            return self.contrasts[:, np.asarray(codes, dtype=np.int64)]
        marked = np.arange(len(self.levels) - len(self.suffixes), len(self.levels))
        return np.asarray(marked[:, None] == codes)


def code_terms(terms: Terms, values: Mapping[str, Value], intercept: bool) -> list[list[Coding]]:
    """Give a factor contrasts where an earlier term holds the rest of its term, else indicators."""
    codings = []
    earlier = {place: {-1 - place} for place in terms.margins}
    has_constant = intercept
    for position, term in enumerate(terms.terms):
        coded = []
        for place in term:
            node = terms.variables[place]
            value = values[node.label]
            if isinstance(value, Matrix):
                coded.append(Coding(node, value.names if len(value.names) > 1 else ("",)))
            elif isinstance(value, Numbers) and value.kind != "logical":
                coded.append(Coding(node, ("",)))
            else:
                holders = [earlier.get(other, set()) for other in term if other != place]
                has_margin = not holders or bool(set.intersection(*holders))
                coded.append(_code_factor(node, value, contrasts=has_margin and has_constant))
                has_constant = True
        for place in term:
            earlier.setdefault(place, set()).add(position)
        codings.append(coded)
    return codings


def width(term: Sequence[Coding]) -> int:
    return prod(len(coding.suffixes) for coding in term)


def column_names(term: Sequence[Coding]) -> list[str]:
    """Name a term's columns. The first variable changes fastest."""
    pieces = [[coding.variable.label + end for end in coding.suffixes] for coding in term]
    if len(pieces) == 1:
        return pieces[0]
    return [":".join(reversed(names)) for names in product(*reversed(pieces))]


def fill(rows: Floats, term: Sequence[Coding], values: Mapping[str, Value]) -> None:
    """Write a term's columns into ``rows``, in place, so that a large term is never copied."""
    done = len(term[0].suffixes)
    rows[:done] = term[0].columns(values[term[0].variable.label])
    for coding in term[1:]:
        columns = coding.columns(values[coding.variable.label])
        for place in reversed(range(len(columns))):
            np.multiply(rows[:done], columns[place], out=rows[place * done : (place + 1) * done])
        done *= len(columns)


def _code_factor(node: Node, value: Numbers | Factor, *, contrasts: bool) -> Coding:
    levels = value.levels if isinstance(value, Factor) else ("FALSE", "TRUE")
    if len(levels) < 2:
        raise node.error(
            f"{node.label} is {levels[0]!r} in every row used, but a factor needs two levels. "
            "Leave it out."
        )
    if len(levels) > limits.FACTOR_LEVELS:
        raise node.error(
            f"{node.label} has {len(levels):,} levels, but the limit is {limits.FACTOR_LEVELS:,}. "
            "Leave out an identifier, convert numbers held as text, or merge levels."
        )
    if not contrasts:
        return Coding(node, levels, levels)
    if isinstance(value, Factor) and (stored := value.contrasts):
        return Coding(node, stored["names"], levels, np.array(stored["columns"], dtype=float))
    if value.kind != "ordered":
        return Coding(node, levels[1:], levels)
    if len(levels) > MOST_POLYNOMIAL_LEVELS:
        raise node.error(
            f"{node.label} has {len(levels)} ordered levels, and past {MOST_POLYNOMIAL_LEVELS} "
            "R's polynomial contrasts are inaccurate. "
            f"Write factor({node.label}, ordered = FALSE)."
        )
    columns, suffixes = polynomial_contrasts(len(levels))
    return Coding(node, suffixes, levels, columns)
