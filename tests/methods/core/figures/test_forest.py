import numpy as np
import pandas as pd

from rparity.methods.core.figures.forest import forest


def test_each_row_is_printed_with_enough_decimals_to_show_its_interval():
    rows = pd.DataFrame([[1.5, 1.1, 2], [1.00002, 0.99991, 1.00013], [np.inf, np.nan, np.nan]])
    (printed,) = forest(rows[0], rows[[1, 2]], label="Odds ratio").axes[0].child_axes
    assert [label.get_text() for label in printed.get_yticklabels()] == [
        "1.50 (1.10, 2.00)",
        "1.00002 (0.99991, 1.00013)",
        "not determined",
    ]
