"""The signs of factors, which some models leave free."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ..declaration import Values

_LABEL = re.compile(r"(.+?)(=~|~~|~\*~|~1|~|\|)(.*?)(\.g\d+)?")
_SIGNED = ("coef", "std_all", "std_lv", "epc")

Factor = tuple[str, str]
"""A factor's name, and its group's suffix."""


def signed_by(label: str) -> list[Factor]:
    """Return the variables whose sign a parameter takes."""
    if not (match := _LABEL.fullmatch(label)):
        return []
    lhs, _, rhs, group = match.groups(default="")
    return [(lhs, group), (rhs, group)]


def _signs(labels: pd.Index, flipped: set[Factor]) -> Any:
    return np.array([(-1) ** sum(each in flipped for each in signed_by(x)) for x in labels])


def align(python: Values, r: Values) -> tuple[Values, list[str]]:
    """Reverse a factor only where the model is the same model afterwards."""
    names = ("coef", "std_all", "std_lv")
    anchor = next((n for n in names if isinstance(python.get(n), pd.Series) and n in r), None)
    if anchor is None or "std_all" not in r:
        return python, []
    products = python[anchor].reindex(r[anchor].index) * r[anchor]
    agreement = (np.sign(pd.to_numeric(products)) * r["std_all"] ** 2).dropna()
    loadings: dict[Factor, list[str]] = defaultdict(list)
    for label in agreement.index[agreement.index.str.contains("=~")]:
        loadings[signed_by(label)[0]].append(label)
    flipped: set[Factor] = set()
    # A higher-order factor's loadings change with the signs of the factors below it.
    for _ in loadings:
        below = {f: _signs(pd.Index(own), flipped - {f}) for f, own in loadings.items()}
        found = {f for f, own in loadings.items() if agreement[own] @ below[f] < 0}
        if found == flipped:
            break
        flipped = found
    if not flipped or not _same_model(r, flipped):
        return python, []
    aligned = dict(python)
    for name in _SIGNED:
        if isinstance(value := python.get(name), pd.Series):
            aligned[name] = value * _signs(value.index, flipped)
    groups = {signed_by(label)[0][1] for label in r["coef"].index}
    if isinstance(scores := python.get("scores"), pd.DataFrame):
        everywhere = [all((name, g) in flipped for g in groups) for name in scores.columns]
        aligned["scores"] = scores * np.where(everywhere, -1, 1)
    spelled = ", ".join(sorted(name + group for name, group in flipped))
    return aligned, [f"The sign of Python's {spelled} was reversed."]


def _same_model(r: Values, flipped: set[Factor]) -> bool:
    """Say whether reversing factors keeps every fixed value and equality in R's solution."""
    coef, fixed = r["coef"], r["std_all"].drop(r["coef"].index, errors="ignore")
    if (_signs(fixed.index[fixed != 0], flipped) < 0).any():
        return False
    signs = pd.Series(_signs(coef.index, flipped))
    return bool((signs.groupby([f"{value:.11e}" for value in coef]).nunique() == 1).all())
