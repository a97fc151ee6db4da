"""The calibration plot of a binary model."""

import pandas as pd
from matplotlib.figure import Figure

from ..core.figures.style import GREY, new_figure


def calibration(groups: pd.DataFrame) -> Figure:
    """Draw each risk group's observed proportion of cases against its mean predicted one."""
    figure, (panel,) = new_figure(width=5.0, height=4.8)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    panel.plot(groups["expected"] / groups["n"], groups["observed"] / groups["n"], "o")
    panel.set(xlabel="Mean predicted probability", ylabel="Observed proportion", aspect="equal")
    return figure
