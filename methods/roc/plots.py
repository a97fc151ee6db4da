"""ROC curves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..core.figures.style import GREY, literal, new_figure
from .curve import Curve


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
