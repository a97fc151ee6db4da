"""Give a column its value labels, or the type that the user asks for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Ints
from ...methods.core.errors import InputError, at_row, listed
from ...methods.core.rtypes.columns import as_factor
from ...methods.core.rtypes.spelling import number_label
from ...methods.core.rtypes.vectors import to_factor, to_vector
from .raw import cleaned
from .settings import ColumnType, advice

_TRUTHS = {
    **dict.fromkeys(("TRUE", "True", "true", "T"), True),
    **dict.fromkeys(("FALSE", "False", "false", "F"), False),
}


def logicals(text: pd.Series) -> pd.Series | None:
    """Return the text as logicals, if that is what it holds. "F" alone is more often a sex."""
    if not text[:20].dropna().isin(list(_TRUTHS)).all():
        return None
    words = set(text.dropna().unique())
    if not words <= _TRUTHS.keys() or words in ({"F"}, {"T"}, set()):
        return None
    return _flags(text.map(_TRUTHS))


def with_labels(
    name: str, codes: pd.Series, labels: Mapping[Any, str], notes: list[str], *, always: bool
) -> pd.Series:
    """Make a factor, in the order of the codes, if each code that occurs has a label."""
    found = sorted(codes.dropna().unique())
    known = [code for code in found if code in labels]
    if len(known) < len(found) and not always and codes.dtype.kind in "fiu":
        if known:
            shown = listed([f"{number_label(code)} = {labels[code]}" for code in known], 4)
            notes.append(
                f"{name}: only some values have labels ({shown}), so it was kept as numbers. "
                f"If those mean missing, {advice('na')}."
            )
        return codes
    names = [cleaned(labels.get(code, "")) or _text(code) for code in found]
    times = Counter(names)
    levels = [
        f"{label} ({_text(code)})" if times[label] > 1 else label
        for code, label in zip(found, names, strict=True)
    ]
    return pd.Series(pd.Categorical.from_codes(pd.Index(found).get_indexer(codes), levels))


def converted(
    name: str, series: pd.Series, kind: ColumnType | Sequence[str | float] | None, lines: Ints
) -> pd.Series:
    """Apply an entry of ``types``: the name of a type, or a factor's levels in order."""

    def complete(result: pd.Series, wanted: str) -> pd.Series:
        lost = np.flatnonzero(result.isna() & series.notna())
        if len(lost):
            raise InputError(
                at_row(lines[lost[0]])
                + f": {name!r} is {_text(series.iloc[lost[0]])!r}, but types in "
                f"[read] asks for {wanted}.",
                column=name,
            )
        return result

    if kind is None or (kind == "number" and series.dtype.kind in "fiu"):
        return series
    if kind == "number" and series.dtype.kind == "b":
        return series.astype("Int64")
    factor = as_factor(series)
    text = factor.astype(object)
    if kind == "number":
        return complete(pd.Series(to_factor(to_vector(series)).numbers()), "numbers")
    if kind in ("factor", "ordered"):
        return factor.cat.as_ordered() if kind == "ordered" else factor.cat.as_unordered()
    if kind == "text":
        return text.infer_objects()
    if kind == "logical":
        return _flags(complete(text.map({**_TRUTHS, "1": True, "0": False}), "TRUE or FALSE"))
    if kind == "date":
        iso = text.where(text.map(lambda each: isinstance(each, str) and each[4:5] == "-"))
        times = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True)
        days = (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
        return complete(days, "dates such as 2024-01-31")
    levels = list(dict.fromkeys(map(_text, kind)))
    return complete(factor.cat.set_categories(levels, ordered=False), f"one of {listed(levels)}")


def _flags(truths: pd.Series) -> pd.Series:
    return truths.astype("boolean" if truths.isna().any() else bool)


def _text(value: Any) -> str:
    return number_label(value) if isinstance(value, float) else str(value)
