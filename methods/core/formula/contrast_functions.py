"""``C``, which gives a factor its contrasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contrasts import (
    MOST_POLYNOMIAL_LEVELS,
    NAMED_CONTRASTS,
    StoredContrasts,
    stored_contrasts,
)
from ..errors import suggestion
from ..limits import FACTOR_LEVELS
from ..rtypes.vectors import Factor, Numbers, to_factor
from .syntax import Node
from .values import Arguments, Function, Matrix, as_numbers

CONTRAST_NAMES = {short: name for name in NAMED_CONTRASTS for short in (name[6:], name)}
"""What ``C`` takes as bare names: ``sum`` is ``contr.sum``."""


def _with_contrasts(call: Arguments) -> Factor:
    vector = call.vector("object")
    if isinstance(vector, Numbers) and vector.kind != "logical":
        raise call.node.error(f"R's C() takes a factor. Write factor({call['object'].label}).")
    factor = to_factor(vector)
    if isinstance(vector, Numbers):
        factor = factor.with_levels(("FALSE", "TRUE"))
    return replace(factor, contrasts=call.remember(lambda: _contrasts(call, factor)))


def _contrasts(call: Arguments, factor: Factor) -> StoredContrasts:
    levels, most = factor.levels, len(factor.levels) - 1
    if not 0 < most < FACTOR_LEVELS:
        raise call["object"].error(f"contrasts need from 2 to {FACTOR_LEVELS:,} levels.")
    columns, names = _chosen(call, factor)
    count = min(call.number("how.many", most), most)
    if count not in range(1, len(columns) + 1):
        raise call.node.error(
            f"how.many must be from 1 to {len(columns)}, the number of contrasts given."
        )
    return stored_contrasts(levels, columns[: int(count)], names[: int(count)])


def _chosen(call: Arguments, factor: Factor) -> tuple[Floats, Sequence[str]]:
    levels = factor.levels
    if "contr" not in call:
        return _named("contr.poly" if factor.kind == "ordered" else "contr.treatment", levels, call)
    node = call["contr"]
    if node.kind in ("name", "text"):
        known = CONTRAST_NAMES if node.kind == "name" else NAMED_CONTRASTS
        if node.value not in known:
            raise node.error(f"{node.label} names no contrasts. {suggestion(node.value, known)}")
        return _named(CONTRAST_NAMES[node.value], levels, call)
    if "base" in call:
        raise call["base"].error("base goes with contrasts that are given by name.")
    if node.calls(*NAMED_CONTRASTS):
        inner = Arguments(node, ["n", "base"], call.evaluate, {})
        if inner.number("n") != len(levels):
            raise inner["n"].error(f"{call['object'].label} has {len(levels)} levels.")
        return _named(node.value, [str(each + 1) for each in range(len(levels))], inner)
    return _written_out(call, node, len(levels))


def _named(name: str, levels: Sequence[str], call: Arguments) -> tuple[Floats, Sequence[str]]:
    if name == "contr.poly" and len(levels) > MOST_POLYNOMIAL_LEVELS:
        raise call.node.error(
            f"past {MOST_POLYNOMIAL_LEVELS} levels, R's polynomial contrasts are inaccurate."
        )
    if "base" not in call:
        return NAMED_CONTRASTS[name](levels)
    base = call.number("base")
    if name != "contr.treatment" or base not in range(1, len(levels) + 1):
        raise call["base"].error(
            f"base is for treatment contrasts: a level's place, from 1 to {len(levels)}."
        )
    others = [place for place in range(len(levels)) if place + 1 != base]
    return np.eye(len(levels))[others], [levels[place] for place in others]


def _written_out(call: Arguments, node: Node, size: int) -> tuple[Floats, Sequence[str]]:
    value = call.evaluate(node)
    if not isinstance(value, Matrix):
        value = Matrix(as_numbers(value, node).values[:, None], ("1",))
    if len(value) != size or not np.isfinite(value.values).all():
        raise node.error(f"each contrast needs a number for each of the {size} levels.")
    return value.values.T, value.names


FUNCTIONS: dict[str, Function] = {"C": ("object contr how.many * base", _with_contrasts)}
