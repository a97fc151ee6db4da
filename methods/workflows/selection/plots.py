"""The plot of the screen's relative differences."""

from collections.abc import Collection

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...core.figures.style import GREY, PALETTE, literal, new_figure

_MOST_BARS = 40


def relative_differences(percent: pd.Series, selected: Collection[str]) -> Figure:
    """Draw each candidate's difference between the classes, and mark the selected ones."""
    shown = percent[percent.abs().nlargest(_MOST_BARS).index].sort_values()
    figure, (panel,) = new_figure(height=1.2 + 0.26 * max(len(shown), 3))
    colours = [PALETTE[0] if name in selected else "#c4c4c4" for name in shown.index]
    panel.barh(range(len(shown)), shown, color=colours)
    panel.set_yticks(range(len(shown)), [literal(name) for name in shown.index])
    panel.axvline(0, color=GREY, linewidth=0.8)
    panel.set_xlabel("Cases less controls, % of the cases' mean")
    keys = [Patch(color=PALETTE[0], label="selected"), Patch(color="#c4c4c4", label="not selected")]
    figure.legend(handles=keys, loc="outside upper right", ncols=2, frameon=False)
    return figure
