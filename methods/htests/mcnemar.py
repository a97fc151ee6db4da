"""McNemar's test for paired categories, and Bowker's extension to more than two."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, chdtrc

from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.method import method, takes_summaries
from ..core.na import NA
from .inference import Significance
from .tables import square_table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class McNemar(Significance):
    """A test that a square table is symmetric. It is NA if two categories have no discordant pair.

    Attributes:
        observed: The table of counts.
    """

    observed: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"Observed": self.observed}


@method
@takes_summaries
def mcnemar(
    data: pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    correct: bool = True,
    exact: bool = False,
    weights: str | None = None,
) -> McNemar:
    """Test whether pairs change as often one way as the other, as ``mcnemar.test`` does.

    With more than two categories it is Bowker's test.

    Args:
        data: A row for each pair or, with ``x`` and ``y`` left out, a table of counts,
            whose rows and columns are paired by position.
        x, y: The columns of categories, which are matched by label.
        correct: Correct a 2 by 2 table for continuity.
        exact: Test the discordant pairs as ``binom.test`` does. The statistic is the smaller count.
        weights: A column that says how many pairs each row stands for.

    Example:
        >>> import rparity
        >>> answers = rparity.load_data("builtin:quality-of-life")
        >>> round(rparity.methods.mcnemar(answers, x="brushing_12", y="brushing_15").p, 2)
        0.58
        >>> round(rparity.methods.mcnemar([[794, 150], [86, 570]]).statistic, 2)
        16.82
    """
    table, notes = square_table(data, x, y, weights)
    x, y = table.index.name, table.columns.name
    counts, diagnoses = table.to_numpy(), []
    if not (used := (counts + counts.T).any(axis=0)).all():
        diagnoses.append(
            f"There is an empty category ({quoted(table.index[~used])}). The test is of the others."
        )
        table, counts = table.iloc[used, used], counts[used][:, used]
    if len(table) < 2:
        raise InputError(
            f"{x!r} and {y!r} have a single category ({quoted(table.index)}), so no pair can "
            "change. The test needs at least two."
        )
    if exact and len(table) > 2:
        raise InputError(f"the exact test is for two categories, but there are {len(table)}.")
    upper = np.triu_indices(len(table), 1)
    forth, back = counts[upper], counts.T[upper]
    statistic, p = _exact(forth[0], back[0]) if exact else symmetry_test(forth, back, correct)
    if np.isnan(p):
        first, second = (table.index[side[np.argmin(forth + back)]] for side in upper)
        diagnoses.append(
            f"There are no discordant pairs between {first!r} and {second!r}, so the test is "
            "undefined." + " Merge sparse categories." * (len(table) > 2)
        )
    return McNemar(
        title=f"McNemar's {'exact' if exact else 'chi-square'} test of {x} and {y}",
        n=int(counts.sum()),
        statistic=statistic,
        df=None if exact else len(forth),
        p=p,
        observed=table,
        notes=notes,
        diagnoses=tuple(diagnoses),
    )


def symmetry_test(forth: Floats, back: Floats, correct: bool = True) -> tuple[float, float]:
    """Return chi-square and p, from the pairs that change each way between any two categories."""
    if not (forth + back).all():
        return NA, NA
    gap = np.abs(forth - back)
    if correct and len(gap) == 1 and gap[0]:
        gap = gap - 1
    statistic = float((gap**2 / (forth + back)).sum())
    return statistic, float(chdtrc(len(gap), statistic))


def _exact(forth: float, back: float) -> tuple[float, float]:
    fewer, more = sorted((float(forth), float(back)))
    return (fewer, min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))) if more else (NA, NA)
