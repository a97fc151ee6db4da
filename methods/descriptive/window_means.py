"""Summarise repeated measurements by their means in windows of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import InputError, suggestion
from ..core.method import method
from ..core.na import NA
from ..core.result import Result
from ..core.rtypes.columns import column, numeric_columns, row_name


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WindowMeans(Result):
    """One row for each eligible subject.

    Attributes:
        n, excluded: The numbers of subjects who are eligible, and who are not.
        means: A column ``<value>_<window>`` for each window and increment, indexed by subject. NA
            where a subject has no value in the window.
    """

    n: int
    excluded: int
    means: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        summary = {
            "Subjects": self.means.count(),
            "Mean": self.means.mean(),
            "SD": self.means.std(),
        }
        return {f"Window means of {self.n:,} subjects": pd.DataFrame(summary)}


@method
def window_means(
    data: pd.DataFrame,
    *,
    id: str,
    time: str,
    values: Sequence[str],
    windows: Mapping[str, Sequence[float]],
    increments: Mapping[str, Sequence[str]] | None = None,
    periods: Sequence[Sequence[float]] | None = None,
    min_periods: int | None = None,
) -> WindowMeans:
    """Average each subject's values within windows of time, passing over missing ones.

    Args:
        data: A row for each subject and occasion.
        id, time, values: The columns of the subject, the occasion's time and the measurements.
        windows: By name, the first and last time, both included.
        increments: By name, two windows; the increment is the second's mean less the first's.
        periods: Spans of time, each as its first and last. By default every subject is eligible.
        min_periods: A subject is eligible with a measurement in this many periods; by default all.

    Example:
        >>> import rparity
        >>> visits = rparity.load_data("builtin:beverages")
        >>> windows = {"early": [9, 11], "late": [15, 17]}
        >>> found = rparity.methods.window_means(
        ...     visits, id="id", time="age", values=["milk"], windows=windows
        ... )
        >>> found.means.mean().round(1).to_dict()
        {'milk_early': 11.7, 'milk_late': 12.3}
    """
    increments = increments or {}
    names = _column_names(values, windows, increments)
    codes, subjects = pd.factorize(column(data, id))
    times = numeric_columns(data, [time]).to_numpy()[:, 0]
    measured = numeric_columns(data, values).to_numpy()
    seen = ~np.isnan(measured)
    returned = seen.any(axis=1)
    for name, lacking in ((id, codes < 0), (time, np.isnan(times))):
        if (lacking & returned).any():
            raise InputError(
                row_name(int(np.argmax(lacking & returned))) + f" has values but no {name!r}.",
                column=name,
            )
    if not returned.any():
        raise InputError(f"no usable rows: none has a value in {', '.join(map(repr, values))}.")

    means = {}
    for name, span in windows.items():
        rows = np.flatnonzero(returned & _within(times, span, f"the window {name!r}"))
        means[name] = _means(codes[rows], measured[rows], len(subjects))
    for name, (first, second) in increments.items():
        means[name] = means[second] - means[first]
    cells = np.hstack(list(means.values()))
    eligible = _eligible(
        codes[returned], times[returned], len(subjects), periods or (), min_periods
    )
    excluded = len(subjects) - int(eligible.sum())
    index = pd.Index(subjects, name=id)[eligible]
    return WindowMeans(
        n=len(index),
        excluded=excluded,
        means=pd.DataFrame(np.where(np.isnan(cells), NA, cells)[eligible], index, names),
        notes=(f"{excluded:,} of {len(subjects):,} subjects are not eligible.",) * bool(excluded),
    )


def _column_names(
    values: Sequence[str],
    windows: Mapping[str, Sequence[float]],
    increments: Mapping[str, Sequence[str]],
) -> list[str]:
    if not windows:
        raise InputError("windows is empty. Name at least one, as in { early = [9, 9.5] }.")
    for name, pair in increments.items():
        if len(pair) != 2:
            raise InputError(
                f"the increment {name!r} must name two windows: the earlier, then the later."
            )
        for window in pair:
            if window not in windows:
                raise InputError(
                    f"the increment {name!r} names {window!r}, which is no window. "
                    + suggestion(window, windows)
                )
    names = pd.Index([f"{value}_{name}" for name in (*windows, *increments) for value in values])
    if not names.is_unique:
        raise InputError(
            f"two results would both be called {names[names.duplicated()][0]!r}. Rename one."
        )
    return list(names)


def _within(times: Floats, span: Sequence[float], what: str) -> Flags:
    if len(span) != 2 or not span[0] <= span[1]:
        raise InputError(f"{what} is {list(span)}, but must be its first time, then its last.")
    return (times >= span[0]) & (times <= span[1])


def _means(codes: Ints, measured: Floats, subjects: int) -> Floats:
    means = np.empty((subjects, measured.shape[1]))
    for j, cells in enumerate(measured.T):
        seen = ~np.isnan(cells)
        with np.errstate(invalid="ignore"):
            means[:, j] = np.bincount(codes, np.where(seen, cells, 0), subjects) / np.bincount(
                codes, seen, subjects
            )
    return means


def _eligible(
    codes: Ints, times: Floats, subjects: int, periods: Sequence[Sequence[float]], least: int | None
) -> Flags:
    least = len(periods) if least is None else least
    if not 0 <= least <= len(periods):
        raise InputError(f"min_periods is {least}, but there are {len(periods)} periods.")
    covered = np.zeros(subjects, dtype=int)
    for number, span in enumerate(periods, 1):
        covered += (
            np.bincount(codes[_within(times, span, f"period {number}")], minlength=subjects) > 0
        )
    if not (covered >= least).any():
        raise InputError(f"no subject has a measurement in {least} of the periods.")
    return covered >= least
