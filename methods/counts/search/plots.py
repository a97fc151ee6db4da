"""The picture of a search."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.figures.style import GREY, PALETTE, literal, new_figure
from .result import CountSearch


def model_space(search: CountSearch) -> Figure:
    """Draw, for each criterion, how the types compare and which terms their best models have."""
    criteria = list(dict.fromkeys(search.best["criterion"]))
    height = 1.3 + 0.19 * max(len(search.inclusion), 10)
    figure, panels = new_figure(len(criteria), 2, width=9.5, height=height * len(criteria))
    for criterion, left, right in zip(criteria, panels[::2], panels[1::2], strict=True):
        _types(left, search, criterion)
        _terms(right, search, criterion)
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower right", ncols=4)
    return figure


def _types(panel: Axes, search: CountSearch, criterion: str) -> None:
    best = search.best[search.best["criterion"] == criterion].sort_values("value")
    labels = []
    for place, ((type, part), models) in enumerate(best.groupby(["type", "zero_part"], sort=False)):
        behind = models["value"] - best["value"].min()
        panel.plot(behind, np.full(len(models), place), "|", color=GREY, markersize=9)
        panel.plot(behind.iloc[0], place, "o", color=PALETTE[0], clip_on=False)
        labels.append(type if part == "none" else f"{type} ({part})")
    panel.set_yticks(range(len(labels)), labels)
    panel.set_xscale("symlog", linthresh=10)
    panel.xaxis.set_major_formatter("{x:g}")
    panel.set_xlim(left=0)
    panel.set_ylim(len(labels) - 0.5, -0.5)
    panel.set_xlabel(f"{criterion.upper()} above the best model's")


def _terms(panel: Axes, search: CountSearch, criterion: str) -> None:
    proportions = search.inclusion.sort_values(
        f"{criterion}_included", ascending=False, kind="stable"
    )
    places = np.arange(len(proportions))
    panel.barh(places, proportions[f"{criterion}_included"], 0.8, color="#d9d9d9", label="included")
    for shift, what, colour in ((-0.2, "raises", PALETTE[1]), (0.2, "lowers", PALETTE[0])):
        label = f"significantly {what} the count"
        panel.barh(
            places + shift, proportions[f"{criterion}_{what}"], 0.4, color=colour, label=label
        )
    if search.importance is not None:
        weights = search.importance[criterion][proportions.index]
        panel.plot(weights, places, "kd", markersize=4, label="importance", clip_on=False)
    panel.set_yticks(places, [literal(term) for term in proportions.index])
    panel.set(xlim=(0, 1), ylim=(max(len(proportions), 1) - 0.5, -0.5))
    panel.set_xlabel(f"Proportion of the top models by {criterion.upper()}")
