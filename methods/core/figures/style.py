"""The look that all figures share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#767676"


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 6.4, height: float = 3.8
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels. It bypasses pyplot, so it opens no window."""
    figure = Figure(figsize=(width, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.set_prop_cycle(color=PALETTE)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def literal(label: object) -> str:
    """Return a user's label so that matplotlib does not read it as mathematics."""
    return str(label).replace("$", r"\$")
