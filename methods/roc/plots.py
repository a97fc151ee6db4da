"""ROC curves, calibration, odds ratios and the screen's relative differences."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..core.figures.style import GREY, PALETTE, literal, new_figure
from .curve import Curve

_MOST_BARS = 40


def roc_curves(
    curves: Mapping[str, tuple[pd.DataFrame, float]], best: tuple[float, float, float] | None = None
) -> Figure:
    """Draw curves with their areas. ``best`` marks a specificity, sensitivity and threshold."""
    figure, (panel,) = new_figure(width=5.0, height=4.8)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    lines = [
        panel.plot(1 - points["specificity"], points["sensitivity"])[0]
        for points, _ in curves.values()
    ]
    labels = [f"{literal(name)} (AUC {auc:.3f})" for name, (_, auc) in curves.items()]
    if best and np.isfinite(best[2]):
        lines += panel.plot([1 - best[0]], [best[1]], "o", color="black", markersize=5)
        labels.append(f"best threshold, {best[2]:.4g}")
    panel.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
    panel.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    panel.legend(lines, labels, loc="lower right", fontsize="small", edgecolor="none")
    return figure


def compared_curves(curves: Mapping[str, Curve]) -> Figure:
    """Draw several scores' curves in one panel."""
    return roc_curves({name: (each.to_frame(), each.auc) for name, each in curves.items()})


def calibration(groups: pd.DataFrame) -> Figure:
    """Draw each risk group's observed share of cases against its mean predicted one."""
    figure, (panel,) = new_figure(width=5.0, height=4.8)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    panel.plot(groups["expected"] / groups["n"], groups["observed"] / groups["n"], "o")
    panel.set(xlabel="Mean predicted probability", ylabel="Observed share", aspect="equal")
    return figure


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
