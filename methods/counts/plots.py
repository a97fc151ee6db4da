"""Pictures of how well a count model fits."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..core.figures.style import GREY, PALETTE, literal, new_figure
from .fit import CountFit
from .given import check_scorable
from .scoring import by_count, score

_MOST_BARS = 60


def rootogram(fit: CountFit) -> Figure:
    """Draw a hanging rootogram: a bar that ends off the zero line is a poorly fitted count."""
    check_scorable(fit, fit.data, fit.frame.rows)
    scored = score(fit.distribution(), fit.data.y, fit.data.case_weights[None])
    observed, expected = by_count(scored.observed[0]), by_count(scored.expected[0])
    return hanging_bars(observed, expected, fit.frame.response_name)


def hanging_bars(observed: pd.Series, expected: pd.Series, response: object) -> Figure:
    """Hang the roots of the observed frequencies from those of the expected ones."""
    counts = len(observed) - 1
    width = -(-counts // _MOST_BARS)
    starts = np.arange(0, counts, width)
    seen, foreseen = (
        np.sqrt(np.add.reduceat(each.to_numpy()[:-1], starts)) for each in (observed, expected)
    )
    middles = starts + (width - 1) / 2
    figure, (panel,) = new_figure()
    panel.use_sticky_edges = False
    panel.bar(middles, seen, 0.85 * width, foreseen - seen, color=PALETTE[5], label="Observed")
    panel.plot(middles, foreseen, "o-", color=PALETTE[1], markersize=4, label="Expected")
    panel.axhline(0, color=GREY, linewidth=1)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    grouped = f", in groups of {width:,}" if width > 1 else ""
    panel.set(xlabel=f"{literal(response)}{grouped}", ylabel="Square root of frequency")
    panel.legend(frameon=False)
    return figure
