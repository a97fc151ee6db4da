"""Item curves, and the trace, drift and forest plots."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..core.figures.forest import forest
from ..core.figures.style import GREY, PALETTE, literal, new_figure

if TYPE_CHECKING:
    from .fit import ItemFit
    from .longitudinal import LongitudinalFit
    from .posterior import BayesFit

_MOST_CURVES = 24
_MOST_TRACES = 6
_MOST_POINTS = 1000
_MOST_DRIFTING = 40


def item_curves(fit: ItemFit) -> Figure:
    """Draw the chance of each answer against the trait, with a panel for each item."""
    names = list(fit.categories)[:_MOST_CURVES]
    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    figure, panels = new_figure(rows, columns, width=7.2, height=1.0 + 1.35 * rows)
    scores = np.asarray(fit.scores, dtype=float)
    scores = scores[np.isfinite(scores)]
    centre, reach = (scores.mean(), max(4.0, 3 * scores.std())) if len(scores) else (0.0, 4.0)
    traits = np.linspace(centre - reach, centre + reach, 161)
    by_length = sorted((fit.categories[name] for name in names), key=len, reverse=True)
    answers = list(dict.fromkeys(answer for each in by_length for answer in each))
    colours = dict(
        zip(answers, colormaps["viridis"](np.linspace(0, 0.88, len(answers))), strict=True)
    )
    for panel, name in zip(panels, names, strict=False):
        for answer, chance in fit.probabilities(name, traits).items():
            panel.plot(traits, chance, color=colours[answer], linewidth=1.2)
        panel.set(ylim=(0, 1.02), yticks=[0, 0.5, 1])
        panel.set_title(literal(str(name)[:24]), fontsize="medium")
        panel.tick_params(labelsize="small")
    for panel in panels[len(names) :]:
        panel.set_visible(False)
    handles = [Line2D([], [], color=colour) for colour in colours.values()]
    labels = list(map(literal, colours))
    figure.legend(
        handles, labels, title="Answer", loc="outside upper center", ncols=6, frameon=False
    )
    shown = f" (first {len(names)} of {len(fit.categories)} items)" * (
        len(fit.categories) > len(names)
    )
    figure.supxlabel(f"Trait{shown}", fontsize="medium")
    figure.supylabel("Probability", fontsize="medium")
    return figure


def traces(fit: BayesFit) -> Figure:
    """Draw every chain of the parameters that have the fewest effective draws."""
    # A contrast with the reference level repeats a coefficient.
    parameters = fit.posterior.drop_duplicates(["mean", "sd"])
    worst = parameters.sort_values("ess_bulk", na_position="first").head(_MOST_TRACES)
    figure, panels = new_figure(_MOST_TRACES // 2, 2, width=7.2, height=5.2)
    for panel, (name, row) in zip(panels, worst.iterrows(), strict=False):
        chains = fit.draws[name].unstack("chain")
        panel.plot(chains.iloc[:: -(-len(chains) // _MOST_POINTS)], linewidth=0.4, alpha=0.75)
        title = f"{literal(str(name)[:40])}\nESS {row['ess_bulk']:,.0f}, R-hat {row['rhat']:.3f}"
        panel.set_title(title, fontsize="small")
        panel.tick_params(labelsize="small")
    figure.supxlabel("Draw (the parameters that mix most slowly)", fontsize="medium")
    return figure


def drift_plot(fit: LongitudinalFit) -> Figure:
    """Draw each drift with its interval: a row for each item, and a panel for each parameter."""
    items = fit.drift.index.unique("item")
    shown = items[items.isin(fit.drift_tests["p"].nsmallest(_MOST_DRIFTING).index)]
    parameters = list(fit.drift.index.unique("parameter"))[:7]
    figure, panels = new_figure(1, len(parameters), width=7.2, height=1.4 + 0.26 * len(shown))
    for panel, parameter in zip(panels, parameters, strict=True):
        drifts = fit.drift.xs(parameter, level="parameter").reindex(shown)
        panel.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
        for row, (mean, lower, upper) in enumerate(drifts[["mean", "lower", "upper"]].to_numpy()):
            flagged = lower > 0 or upper < 0
            colour = PALETTE[1] if flagged else PALETTE[0]
            panel.plot([lower, upper], [row, row], color=colour)
            panel.plot(mean, row, "o", color=colour, ms=4, mfc=colour if flagged else "white")
        labels = [literal(str(name)[:30]) if panel is panels[0] else "" for name in shown]
        panel.set_yticks(range(len(shown)), labels)
        title = "Discrimination" if parameter == "a" else f"Threshold {parameter[1:]}"
        panel.set_title(title, fontsize="medium")
        panel.set_ylim(len(shown) - 0.4, -0.6)
        panel.tick_params(axis="y", length=0)
    part = f"; {len(shown)} of {len(items)} items" * (len(items) > len(shown))
    label = f"Follow-up less baseline, with 95% credible interval (filled: excludes 0{part})"
    figure.supxlabel(label, fontsize="medium")
    return figure


def effects_forest(coef: pd.Series, intervals: pd.DataFrame, kind: str) -> dict[str, Figure]:
    """Return the forest plot of the effects on the trait by its title, if there are any."""
    label = f"Effect on the trait, in residual SDs ({kind})"
    if not len(coef):
        return {}
    figure = forest(coef, intervals, label=label, ratio=False)
    figure.axes[0].locator_params(axis="x", nbins=5)
    return {"Effects": figure}
