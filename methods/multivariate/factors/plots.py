"""The scree plot and the heat map of loadings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...core.figures.style import GREY, PALETTE, literal, new_figure

_MOST_LABELLED_ROWS = 80


def scree_plot(
    values: pd.Series, retained: Mapping[str, int], simulated: pd.Series | None = None
) -> Figure:
    """Plot the eigenvalues, and ring the last that each criterion retains."""
    figure, (panel,) = new_figure()
    panel.axhline(1, color=GREY, linewidth=0.8, linestyle=":")
    panel.plot(values.index, values, marker="o", markersize=3.5, label="observed")
    if simulated is not None:
        panel.plot(simulated.index, simulated, "--", color=GREY, label="uncorrelated normal data")
    # Rings of different sizes stay visible where criteria agree.
    for place, (name, count) in enumerate(retained.items(), start=1):
        panel.scatter(
            [count] if count else [],
            values.iloc[count - 1 : count] if count else [],
            s=(5 + 4.5 * place) ** 2,
            facecolors="none",
            edgecolors=PALETTE[place],
            linewidths=1.4,
            label=f"{name}: {count}",
        )
    panel.set(xlabel="Component", ylabel="Eigenvalue", ylim=(0, 1.1 * values.max()))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend(frameon=False, labelspacing=0.9, loc="upper right")
    return figure


def loadings_map(loadings: pd.DataFrame, salient: float = 0.25) -> Figure:
    """Colour the loadings, grouped by main factor, and print those that reach ``salient``."""
    sizes = np.nan_to_num(np.abs(loadings.to_numpy()))
    loadings = loadings.iloc[np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))]
    rows, factors = loadings.shape
    figure, (panel,) = new_figure(
        width=min(3.2 + 0.55 * factors, 16), height=1.2 + 0.22 * min(rows, _MOST_LABELLED_ROWS)
    )
    image = panel.imshow(
        loadings.to_numpy(), cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="none"
    )
    panel.set_xticks(range(factors), map(literal, loadings.columns))
    panel.tick_params(length=0, labeltop=True, labelbottom=False)
    panel.spines[:].set_visible(False)
    panel.set_yticks([])
    if rows <= _MOST_LABELLED_ROWS:
        panel.set_yticks(range(rows), map(literal, loadings.index), fontsize=9)
        for (row, factor), value in np.ndenumerate(loadings.to_numpy()):
            if abs(value) >= salient:
                ink = "white" if abs(value) > 0.6 else "black"
                panel.text(factor, row, f"{value:.2f}", ha="center", va="center", size=8, color=ink)
    figure.colorbar(image, label="Loading", shrink=min(1.0, 14 / rows), aspect=18)
    return figure
