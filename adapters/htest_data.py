"""The data and options from which R repeats a test that was called on arrays or on a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Floats
from ..methods.core.rtypes.columns import quote_name
from .adapter import Question, Reading, Unsupported
from .slices import Several

_ALTERNATIVES = {
    **dict.fromkeys(["two-sided", "two_sided", "2-sided", "2s"]),
    **dict.fromkeys(["less", "smaller"], "less"),
    **dict.fromkeys(["greater", "larger"], "greater"),
}


def side(alternative: str | None) -> str | None:
    """Return R's name for an alternative, or None for its default."""
    if alternative is not None and alternative.lower() not in _ALTERNATIVES:
        raise Unsupported(f"rparity does not know the alternative {alternative!r}.")
    return _ALTERNATIVES[alternative.lower()] if alternative else None


def dashed(alternative: str | None) -> str | None:
    """Return scipy's and pingouin's name for one of R's alternatives."""
    return alternative and alternative.replace(".", "-")


def numbers(values: Any) -> Floats:
    """Copy values as floats, with NaN for those that are missing or masked."""
    try:
        if isinstance(values, pd.Series | pd.DataFrame):
            return np.array(values.to_numpy(dtype=float, na_value=np.nan))
        return np.array(np.ma.asarray(values, dtype=float).filled(np.nan))
    except (TypeError, ValueError):
        raise Unsupported("its values are not all numbers.") from None


def sample(values: Any, axis: int | None = 0) -> pd.Series:
    """Copy the one sample that lies along an axis, with its name."""
    array = numbers(values)
    if axis is not None and array.ndim > 1:
        # An axis that it lacks is one of another argument, against which it was broadcast.
        sizes = [array.shape[j] for j in np.ravel(axis) if -array.ndim <= j < array.ndim]
        if np.prod(sizes) != array.size:
            raise Several
    name = getattr(values, "name", None)
    return pd.Series(array.ravel(), name=name if isinstance(name, str) and name else None)


def number(value: Any) -> float:
    """Return a lone number, which may come in an array."""
    if np.size(value) != 1:
        raise Several
    return float(numbers(value).item())


def side_by_side(samples: Sequence[pd.Series]) -> pd.DataFrame:
    """Return samples of the same subjects as columns, under their own names if those differ."""
    if len(set(map(len, samples))) > 1:
        raise Unsupported("its samples are paired, but differ in length.")
    names = [each.name for each in samples]
    if None in names or len(set(names)) < len(names):
        many = len(samples) > 2
        names = [f"x{j + 1}" if many else "xy"[j] for j in range(len(samples))]
    return pd.DataFrame(dict(zip(names, samples, strict=True)))


def of_columns(method: str, samples: Sequence[pd.Series], /, **options: Any) -> Question:
    """Ask about one sample ``x``, or about ``x`` and ``y`` of the same subjects."""
    data = side_by_side(samples)
    return Question(method, data, dict(zip("xy", data.columns, strict=False)) | options)


def of_groups(method: str, samples: Sequence[pd.Series], **options: Any) -> Question:
    """Ask about independent samples, as a response by a group."""
    names = {each.name for each in samples}
    name = names.pop() if len(names) == 1 and not names & {None, "sample", "."} else "value"
    codes = np.repeat(np.arange(len(samples)), list(map(len, samples)))
    groups = pd.Categorical.from_codes(codes, [str(j + 1) for j in range(len(samples))])
    data = pd.DataFrame({name: np.concatenate(samples), "sample": groups})
    return Question(method, data, {"formula": f"{quote_name(name)} ~ sample", **options})


def of_samples(method: str, samples: Sequence[pd.Series], paired: bool, **options: Any) -> Question:
    """Ask about one sample, two, or pairs."""
    if len(samples) == 2 and not paired:
        return of_groups(method, samples, **options)
    return of_columns(method, samples, paired=len(samples) == 2 or None, **options)


def of_table(method: str, table: Any, dimensions: int = 2, **options: Any) -> Question:
    """Ask about counts, as a row for each cell. Each axis is numbered from 1, in its own order."""
    counts = numbers(table)
    if counts.ndim != dimensions or min(counts.shape) < 2:
        raise Unsupported(f"R's test does not take a table of shape {counts.shape}.")
    if not np.isfinite(counts).all():
        raise Unsupported("some of its counts are missing.")
    names = dict(zip(("x", "y", "strata"), ("row", "column", "stratum")[:dimensions], strict=False))
    positions = np.indices(counts.shape).reshape(dimensions, -1) + 1
    data = pd.DataFrame(dict(zip(names.values(), positions, strict=True)))
    return Question(
        method, data.assign(count=counts.ravel()), names | {"weights": "count"} | options
    )


def of_successes(count: Any, trials: Any, **options: Any) -> Question:
    """Ask about one proportion, or about one for each group."""
    counts, totals = np.broadcast_arrays(sample(count), sample(trials))
    data = pd.DataFrame(
        {"successes": counts, "trials": totals, "group": np.arange(len(counts)) + 1}
    )
    columns = {"x": "successes", "trials": "trials", "group": "group" if len(data) > 1 else None}
    return Question("proportion", data, columns | options)


def answered(question: Question, values: Mapping[str, Any], **more: Any) -> Question:
    """Add the values that the call returned, and further fields of ``Question``."""
    plain = {
        name: number(value) if np.size(value) == 1 else value for name, value in values.items()
    }
    return replace(question, reading=Reading(plain), **more)


def has_ties(values: Any) -> bool:
    """Say whether any value that is present occurs twice."""
    return bool(pd.Series(values).dropna().duplicated().any())
