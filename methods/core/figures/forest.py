"""The forest plot of estimates and their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from ..arrays import Floats
from .style import GREY, PALETTE, literal, new_figure

_MOST_ROWS = 60
_LONGEST_LABEL = 40


def forest(
    estimates: pd.Series, intervals: pd.DataFrame, *, label: str, ratio: bool = True
) -> Figure:
    """Draw a row for each estimate. ``intervals`` has the same rows, and the lower end first.

    Ratios get a log axis and a line at 1; other estimates get a line at 0. A value that the data do
    not determine is named instead of drawn.
    """
    if len(estimates) > _MOST_ROWS:
        label = f"{label}; first {_MOST_ROWS} of {len(estimates)}"
    values = np.column_stack([estimates, intervals.iloc[:, [0, -1]]]).astype(float)[:_MOST_ROWS]
    drawn = np.where((np.abs(values) < 1e100) & ((values > 1e-100) | (not ratio)), values, np.nan)
    rows = np.arange(len(values))
    figure, (panel,) = new_figure(width=7.0, height=0.9 + 0.3 * max(len(rows), 2))
    panel.axvline(float(ratio), color=GREY, linewidth=0.8, linestyle="--")
    for row, (estimate, lower, upper) in enumerate(drawn):
        panel.plot([lower, upper], [row, row], color=PALETTE[0])
        panel.plot([estimate], [row], "s", color=PALETTE[0], markersize=5)
    if ratio:
        _log_axis(panel)
    panel.set_yticks(rows, [_shortened(name) for name in estimates.index[:_MOST_ROWS]])
    panel.set(xlabel=literal(label), ylim=(max(len(rows), 1) - 0.4, -0.6))
    printed = panel.secondary_yaxis("right")
    printed.set_ticks(rows, [_printed(each) for each in values], fontsize="small")
    for axis, side in ((panel, "left"), (printed, "right")):
        axis.spines[side].set_visible(False)
        axis.tick_params(axis="y", length=0)
    return figure


def _log_axis(panel: Axes) -> None:
    panel.set_xscale("log")
    lowest, highest = panel.get_xlim()
    if highest / lowest < 5:
        panel.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    else:
        between = (1.0, 2.0, 5.0) if highest / lowest < 300 else (1.0,)
        panel.xaxis.set_major_locator(LogLocator(subs=between, numticks=6))
    panel.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    panel.xaxis.set_minor_locator(NullLocator())


def _shortened(name: object) -> str:
    text = str(name)
    return literal(text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…")


def _printed(row: Floats) -> str:
    estimate, lower, upper = row
    if np.isnan(lower) and np.isnan(upper):
        return f"{estimate:.3g}" if np.isfinite(estimate) and estimate else "not determined"
    if not 1e-7 < upper - lower < 1e4:
        return f"{estimate:.3g} ({lower:.3g}, {upper:.3g})"
    # Two decimals, as journals print them, or as many as show the interval's width to two digits.
    places = max(2, 1 - int(np.floor(np.log10(upper - lower))))
    return f"{estimate:.{places}f} ({lower:.{places}f}, {upper:.{places}f})"
