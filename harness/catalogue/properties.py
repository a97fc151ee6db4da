"""The properties from which each method's declaration picks."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...methods.core.formula import formula_columns
from .declaration import Context, Property, Values, Variation

_FACTOR = 7.3


def row_order(*, but: tuple[str, ...] = (), groups: str = "") -> Property:
    """Shuffling the rows changes nothing, except the quantities in ``but``.

    ``groups`` is an option that names a column whose values are numbered as they first appear.
    """

    def vary(case: Context) -> Variation:
        shuffled = case.data.sample(frac=1, random_state=1)
        if column := case.options.get(groups):
            firsts = case.data.drop_duplicates(column)
            shuffled = pd.concat([firsts, shuffled.drop(index=firsts.index)])
        return Variation(shuffled, expected=lambda v: {k: v[k] for k in v if k not in but})

    return Property("row order", vary)


def rescaling(*unchanged: str, per_unit: tuple[str, ...] = ()) -> Property:
    """Changing a variable's unit divides its ``per_unit`` cells, and leaves ``unchanged`` alone."""

    def vary(case: Context) -> Variation | None:
        name = next(_plain_numbers(case), None)
        if name is None:
            return None

        def expected(values: Values) -> Values:
            scaled = {k: _divided(values[k], name) for k in per_unit if k in values}
            return _only(values, unchanged) | {k: v for k, v in scaled.items() if v is not None}

        return Variation(case.data.assign(**{name: case.data[name] * _FACTOR}), expected=expected)

    return Property("rescaling", vary)


def common_rescaling(*unchanged: str) -> Property:
    """Changing the unit of every measured variable at once leaves ``unchanged`` alone."""

    def vary(case: Context) -> Variation | None:
        numbers = case.data.select_dtypes("number")
        # A power of two scales exactly, so that ties stay ties.
        scaled = {name: column * 8 for name, column in numbers.items() if column.nunique() > 2}
        data = case.data.assign(**scaled)
        return Variation(data, expected=lambda v: _only(v, unchanged)) if scaled else None

    return Property("rescaling", vary)


def relabelled_levels(*unchanged: str) -> Property:
    """Renaming text levels, so as to reverse their order, leaves ``unchanged`` alone."""

    def vary(case: Context) -> Variation | None:
        texts = case.data[_variables(case)].select_dtypes(exclude=["number", "bool", "datetime"])
        left, _, right = str(case.options.get("formula", "")).partition("~")
        # With these, the response's levels in another order make another model.
        if "offset(" in right or case.options.get("link") in ("cloglog", "log"):
            texts = texts.drop(columns=left.strip(" `"), errors="ignore")
        renamed = {}
        for name, column in texts.items():
            levels = sorted(column.dropna().unique(), key=lambda x: str(x).lower(), reverse=True)
            names = {level: f"level{position:04}" for position, level in enumerate(levels)}
            renamed[name] = column.astype(object).map(names)
        data = case.data.assign(**renamed)
        return Variation(data, expected=lambda v: _only(v, unchanged)) if renamed else None

    return Property("relabelled levels", vary)


def weights_as_duplicates(*unchanged: str) -> Property:
    """A row of weight k counts as k copies of it in ``unchanged``."""

    def vary(case: Context) -> Variation:
        copies = np.arange(len(case.data)) % 3 + 1
        name = "copies" + "_" * max(map(len, case.data.columns), default=0)
        repeated = case.data.loc[case.data.index.repeat(copies)].reset_index(drop=True)
        return Variation(
            case.data.assign(**{name: copies}),
            {"weights": name},
            expected=lambda values: _only(values, unchanged),
            baseline=Variation(repeated, {"weights": None}),
        )

    return Property("weights against duplicated rows", vary)


def nested_likelihoods() -> Property:
    """Another predictor, even one of noise, never lowers the log-likelihood."""

    def vary(case: Context) -> Variation | None:
        formula = case.options.get("formula")
        if not isinstance(formula, str) or re.search(r"[~+|]\s*\.(?![\w.])", formula):
            return None
        name = "noise" + "_" * max(map(len, case.data.columns), default=0)
        first, bar, rest = formula.partition("|")
        noise = np.random.default_rng(1).normal(size=len(case.data))
        return Variation(
            case.data.assign(**{name: noise}),
            {"formula": f"{first.rstrip()} + {name} {bar}{rest}".rstrip()},
            expected=lambda values: _only(values, ("loglik",)),
            observed=lambda after, before: {"loglik": min(after["loglik"], before["loglik"])},
        )

    return Property("nested likelihoods", vary)


def sums_to_one(name: str) -> Property:
    """A quantity's cells, or each row of them, are probabilities that sum to one."""

    def totals(values: Values) -> pd.Series:
        return pd.Series(np.atleast_1d(np.abs(values[name].to_numpy(dtype=float)).sum(axis=-1)))

    def vary(case: Context) -> Variation | None:
        if name not in case.python:
            return None
        return Variation(
            case.data,
            expected=lambda values: {name: totals(values) * 0 + 1},
            observed=lambda after, before: {name: totals(after)},
        )

    return Property("probabilities sum to one", vary)


REGRESSION = (
    row_order(),
    rescaling("n", "p", "loglik", "df", "aic", "bic", "fitted", "theta", per_unit=("coef", "se")),
    relabelled_levels("n", "loglik", "df", "aic", "bic", "theta"),
    weights_as_duplicates("coef", "se", "p", "loglik", "aic", "theta"),
    nested_likelihoods(),
)


def _only(values: Values, names: tuple[str, ...]) -> dict[str, object]:
    return {name: values[name] for name in names if name in values}


def _variables(case: Context) -> list[str]:
    formula, columns = case.options.get("formula"), case.options.get("columns")
    if isinstance(formula, str):
        return list(formula_columns(formula, case.data))
    return list(case.data if columns is None else columns)


def _plain_numbers(case: Context) -> Iterator[str]:
    """Yield the measured variables that enter only as they are, with no function or product."""
    formula = str(case.options.get("formula", ""))
    terms = [term.strip(" `") for term in re.split(r"[+|]", formula.partition("~")[2])]
    for name, column in case.data[_variables(case)].select_dtypes("number").items():
        mentions = len(re.findall(rf"(?<![\w.]){re.escape(name)}(?![\w.])", formula))
        plain = mentions == terms.count(name) and not re.search(r"[*:^/]\s*\(|\)\s*[*:^/]", formula)
        if plain and column.nunique() > 2 and name != case.options.get("weights"):
            yield name


def _divided(value: pd.Series | pd.DataFrame, name: str) -> pd.Series | pd.DataFrame | None:
    """Return the cells with those of a variable divided, or None if no label names it."""
    if not np.ndim(value):
        return None
    own = value.axes[-1].astype(str).str.fullmatch(rf"(count_|zero_)?`?{re.escape(name)}`?")
    return value / np.where(own, _FACTOR, 1) if own.any() else None
