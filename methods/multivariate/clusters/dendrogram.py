"""The top of Ward's tree."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...core.figures.style import GREY, PALETTE, new_figure
from .agglomeration import Tree

_LEAVES = 24


def dendrogram(tree: Tree, cluster: pd.Series | None) -> Figure:
    """Draw the last merges. Each leaf is a group of rows, and shows its size."""
    n = len(tree.kept) + 1
    leaves = min(_LEAVES, n)
    _, firsts, sizes = np.unique(tree.cut(leaves), return_index=True, return_counts=True)
    merges = list(zip(tree.kept, tree.absorbed, tree.height, strict=True))[n - leaves :]
    members = {first: [first] for first in firsts}
    for kept, absorbed, _ in merges:
        members[kept] += members.pop(absorbed)
    order = members[0]

    labels = np.ones(n, dtype=int) if cluster is None else cluster.to_numpy()
    k = int(labels.max())
    figure, (panel,) = new_figure()
    tips = {first: (float(position), 0.0) for position, first in enumerate(order)}
    for left, (kept, absorbed, height) in zip(range(leaves - 1, 0, -1), merges, strict=True):
        (x1, y1), (x2, y2) = tips[kept], tips.pop(absorbed)
        colour = PALETTE[(labels[kept] - 1) % len(PALETTE)] if left >= k else GREY
        panel.plot([x1, x1, x2, x2], [y1, height, height, y2], color=colour, linewidth=1.2)
        tips[kept] = (x1 + x2) / 2, height
    if 1 < k < leaves:
        panel.axhline(tree.height[n - k - 1 : n - k + 1].mean(), color=GREY, ls="--", linewidth=0.8)
    size_of = dict(zip(firsts, sizes, strict=True))
    panel.set_xticks(
        range(leaves), [size_of[first] for first in order], fontsize=8, rotation=90 * (n > 999)
    )
    panel.set(xlabel="Rows in each branch", ylabel="Height", ylim=(0, None))
    return figure
