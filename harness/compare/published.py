"""Check figures, as a manuscript prints them, at their printed precision."""

import operator
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from math import erfc, sqrt
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError, suggestion
from ...methods.core.numerics.wald import wald_margin
from ..base.values import Value
from ..catalogue.declaration import Quantity, Values
from ..model.findings import PublishedFigure
from .sides import Comparison

_TIMES_TEN = re.compile(r"\s*[x\u00d7*]\s*10\^")
_TYPOGRAPHY = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00b7": ".", "\u2264": "<=", "\u2265": ">="}
)
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = rf"(?:[<>]=?\s*)?[-+]?(?:{_DIGITS})(?:[eE][-+]?\d{{1,3}})?(?:\s*(?:%|million|billion))?"
_FIGURE = re.compile(
    rf"({_NUMBER})\**(?:\s*[(\[](?:95\s*% CI:?)?\s*"
    rf"({_NUMBER})\s*(?:(?:[,;-]|to)\s*({_NUMBER})\s*)?[)\]]\**)?"
)
_PARTS = re.compile(r"([<>]=?)?\s*(.*?)\s*(%|million|billion)?")
_UNITS = {None: 0, "%": -2, "million": 6, "billion": 9}
_STARS = (0.05, 0.01, 0.001)
_TESTED_BY_P = ("coef", "se", "odds_ratio", "hazard_ratio", "estimate", "statistic", "z", "p")
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def check_published(
    table: Mapping[str, Any], comparison: Comparison
) -> tuple[PublishedFigure, ...]:
    """Compare each figure of a ``[published]`` table with Python, converged R and default R."""
    answer = comparison.answer
    aligned_default = {
        name: each.r_default
        for name, each in comparison.quantities.items()
        if each.r_default is not None
    }
    sides = {"python": comparison.python, "r": answer.values}
    if answer.default:
        sides["r_default"] = {**answer.default, **aligned_default}
    figures, levels = [], _STARS if "stars" in answer.values else table.get("stars", _STARS)
    printed_figures = {k: v for k, v in table.items() if k != "stars" or k in answer.values}
    for (name, *labels), printed in _leaves(printed_figures, ()):
        label = f"{name}[{', '.join(labels)}]" if labels else name
        numbers = _parse(label, printed)
        judged = comparison.quantities.get(name)
        quantity = judged.quantity if judged else None
        values, matches, refusal = {}, [], None
        for side, given in sides.items():
            try:
                candidates = _candidates(given, name, labels, len(numbers), quantity)
            except InputError as error:
                refusal = error if side == "r" or refusal is None else refusal
                continue
            fitting = [each for each in candidates if all(map(_rounds_to, each, numbers))]
            values[side] = (fitting or candidates)[0]
            matches += [side] if fitting else []
        if not values:
            raise InputError(f"[published] {label}: {refusal}", option="published")
        figures.append(PublishedFigure(label, str(printed), values, tuple(matches)))
        if stars := re.search(r"\*+(?!\s*10\^)", str(printed)):
            bound = _star_bound(label, len(stars[0]), levels)
            found = {side: _p_value(sides[side], name, labels) for side in values}
            p = {side: (each,) for side, each in found.items() if each is not None}
            if not p:
                raise InputError(
                    f"[published] {label}: there is no p-value to check its stars against. Return "
                    f"one as '{name}_p', or leave the stars out.",
                    option="published",
                )
            earned = tuple(side for side in p if p[side][0] < bound)
            figures.append(PublishedFigure(f"stars of {label}", f"p < {bound:g}", p, earned))
    return tuple(figures)


def _star_bound(label: str, count: int, levels: Any) -> float:
    """Return the p-value that so many stars claim to be under."""
    listed = isinstance(levels, list | tuple) and len(levels) >= count
    if not (listed and all(isinstance(each, float) and 0 < each < 1 for each in levels)):
        raise InputError(
            f"[published] {label}: say what {count} stars mean, with a level for each number of "
            "stars, as in stars = [0.1, 0.05, 0.01].",
            option="published",
        )
    return float(sorted(levels, reverse=True)[count - 1])


def _p_value(values: Values, name: str, labels: list[str]) -> float | None:
    """Find the p-value that tests a figure: its own, its row's, its model's, or else Wald's."""
    places = [(f"{name}_p", labels), (f"p_{name}", labels), (name, [*labels[:-1], "p"])]
    for other, where in [*places, *[("p", labels)] * (name in _TESTED_BY_P)]:
        with suppress(InputError):
            if isinstance(p := _pick(values, other, where), float):
                return p
    if name in ("coef", "se", "odds_ratio", "hazard_ratio"):
        with suppress(InputError, ZeroDivisionError, TypeError):
            z = float(_pick(values, "coef", labels)) / float(_pick(values, "se", labels))
            return erfc(abs(z) / sqrt(2))
    return None


def _leaves(
    table: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, entry in table.items():
        if isinstance(entry, list):
            entry = dict(enumerate(entry, start=1))
        if isinstance(entry, Mapping):
            yield from _leaves(entry, (*path, str(key)))
        else:
            yield (*path, str(key)), entry


def _parse(label: str, printed: Any) -> list[str]:
    if isinstance(printed, float):
        raise InputError(
            f'[published] {label}: put the figure in quotes, as "{printed}". Its printed decimals '
            "set the tolerance, and a bare number loses its trailing zeros.",
            option="published",
        )
    text = _TIMES_TEN.sub("e", str(printed).translate(_TYPOGRAPHY)).strip()
    found = _FIGURE.fullmatch(text)
    # "0,123" is a decimal comma, not a thousands separator.
    if not found or re.search(r"(?<![\d.,])0,\d{3}", text):
        raise InputError(
            f'[published] {label}: {printed!r} is not a figure. Write it as "1187.2", "<0.001", '
            '"63%", "0.104 (0.021)" or "0.80 (0.69, 0.93)", with a decimal point.',
            option="published",
        )
    numbers = [number for number in found.groups() if number]
    if numbers[0].endswith("%"):
        return [number if number.endswith("%") else f"{number}%" for number in numbers]
    return numbers


def _rounds_to(value: float, printed: str) -> bool:
    bound, digits, unit = _PARTS.fullmatch(printed).groups()  # type: ignore[union-attr]
    number = Decimal(digits.replace(",", "")).scaleb(_UNITS[unit])
    if bound:
        return bool(_BOUNDS[bound](value, float(number)))
    half_a_unit = 0.5 * 10.0 ** int(number.as_tuple().exponent)
    # A value on the edge may have been rounded either way.
    return abs(value - float(number)) <= half_a_unit * (1 + 1e-9)


def _candidates(
    values: Values, name: str, labels: list[str], count: int, quantity: Quantity | None
) -> list[tuple[float, ...]]:
    """Return each way of reading a figure of ``count`` numbers from one side's values."""
    picked = _pick(values, name, labels)
    if isinstance(picked, pd.Series):
        # A row of a table, or an interval, may hold all the figure's numbers itself.
        wanted = {1: ["mean"], 2: ["mean", "sd"], 3: ["mean", "lower", "upper"]}[count]
        if picked.index.isin(wanted).sum() == count:
            return [tuple(picked[wanted])]
        if len(picked) == 1:
            picked = picked.iloc[0]
    if not isinstance(picked, float):
        known = suggestion("", picked.index) if np.ndim(picked) else "It is text."
        raise InputError(f"this is not one number. {known}")
    errors = [each for each in (f"{name}_se", f"se_{name}") if each in values]
    errors += ["se"] if name in ("coef", "odds_ratio", "hazard_ratio") and "se" in values else []
    se = float(_pick(values, errors[0], labels)) if errors and count > 1 else None
    if count == 1:
        return [(picked,)]
    if count == 2:
        if se is None:
            raise InputError(f"{name} has no standard error to compare with the bracket.")
        # Papers print a ratio with the error of its logarithm, or with the delta method's.
        is_logged = name.endswith("_ratio") and errors[0] == "se"
        return [(picked, se), (picked, picked * se)] if is_logged else [(picked, se)]
    intervals = [*(quantity.intervals if quantity else ()), f"{name}_ci"]
    ends = [np.ravel(_pick(values, each, labels)) for each in intervals if each in values]
    if se is not None:
        margin = np.array([-1, 1]) * wald_margin(se)
        ends.append(picked * np.exp(margin) if name.endswith("_ratio") else picked + margin)
    if not ends:
        raise InputError(f"{name} has no interval to compare with the bracket.")
    return [(picked, float(each[0]), float(each[-1])) for each in ends]


def _pick(values: Values, name: str, labels: list[str]) -> Value:
    if name not in values:
        raise InputError(f"there is no such quantity here. {suggestion(name, values)}")
    value = values[name]
    for label in labels:
        known = value.index.astype(str) if np.ndim(value) else pd.Index([])
        if label not in known:
            raise InputError(f"there is no label {label!r}. {suggestion(label, known)}")
        value = value.iloc[known.get_loc(label)]
    return value
