"""Pearson's chi-square tests of independence and of given probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.method import method, takes_summaries
from ..core.numerics.contingency import ChiSquare, chi_square
from ..core.options import OWN_FUNCTIONS, lacks
from .counted import restate_counts
from .inference import Significance
from .tables import count_table
from .tabulated import refuse_counts

_SIMULATED = f"For a p-value that needs no large counts, see fisher. {OWN_FUNCTIONS}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ChiSquareTest(Significance):
    """A test of observed against expected counts.

    Attributes:
        observed, expected: The counts: tables for two columns, and vectors for one.
    """

    observed: pd.DataFrame | pd.Series
    expected: pd.DataFrame | pd.Series

    @property
    def residuals(self) -> pd.DataFrame | pd.Series:
        """Pearson's residuals."""
        return (self.observed - self.expected) / np.sqrt(self.expected)

    def tables(self) -> dict[str, pd.DataFrame]:
        counts = {"Observed": self.observed, "Expected": self.expected}
        return super().tables() | {title: pd.DataFrame(each) for title, each in counts.items()}


@method
@takes_summaries
@lacks(simulate_p_value=_SIMULATED, b=_SIMULATED)
def chisq(
    data: pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    correct: bool = True,
    p: Sequence[float] | Mapping[str, float] | None = None,
    rescale_p: bool = False,
    weights: str | None = None,
) -> ChiSquareTest:
    """Test two columns for independence, or one against ``p``, as ``chisq.test`` does.

    Args:
        data: A row for each subject or, with ``x`` left out, a table or a vector of counts.
        x, y: The columns of categories.
        correct: Apply Yates's correction to a 2 by 2 table.
        p: Without ``y``, each category's probability, in order or by label. By default they are
            equal.
        rescale_p: Divide ``p`` by its sum.
        weights: A column that says how many subjects each row stands for.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> round(rparity.methods.chisq(children, x="snacks", y="gender").p, 2)
        0.51
        >>> round(rparity.methods.chisq([[12, 5], [7, 9]]).statistic, 2)
        1.46
    """
    read: tuple[str, ...] = ()
    if table := restate_counts(data, {"x": x, "y": y, "p": p, "weights": weights}, (1, 2)):
        data, read = table.data, table.notes
        x, y, weights = (table.options[name] for name in ("x", "y", "weights"))
    assert x is not None
    if y is not None and p is not None:
        raise InputError(
            "option 'p' is for a test of one column, or of a vector of counts. Leave it out, or y."
        )
    observed, notes = count_table(data, [x] if y is None else [x, y], weights)
    proportions = _probabilities(p, observed.index, rescale_p)
    refuse_counts(data, {"x": x, "y": y, "p": p, "weights": weights})
    diagnoses: list[str] = []
    if y is None:
        observed, title = observed[0].rename("count"), f"Chi-square test of the proportions of {x}"
        _refuse_single(observed.index)
        test = _goodness_of_fit(observed.to_numpy(), proportions)
        expected = pd.Series(test.expected, observed.index, name="count")
    else:
        observed, diagnoses = _without_empty(observed)
        test = chi_square(observed.to_numpy(), correct=correct)
        expected = pd.DataFrame(test.expected, observed.index, observed.columns)
        title = f"Chi-square test of {x} and {y}" + ", with Yates's correction" * test.corrected
    if test.sparse:
        diagnoses.append(
            f"The smallest expected count is {test.expected.min():.3g}. Below 5 the p-value is "
            "only rough: merge categories, or use an exact test."
        )
    return ChiSquareTest(
        title=title,
        n=int(observed.to_numpy().sum()),
        statistic=test.statistic,
        df=test.df,
        p=test.p,
        observed=observed,
        expected=expected,
        notes=(*read, *notes),
        diagnoses=tuple(diagnoses),
    )


def _without_empty(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    filled = table.to_numpy().any(axis=1), table.to_numpy().any(axis=0)
    diagnoses = [
        f"{labels.name!r} has an empty category ({quoted(labels[~kept])}), of which the data say "
        "nothing. The test is of the others."
        for labels, kept in zip(table.axes, filled, strict=True)
        if not kept.all()
    ]
    table = table.iloc[filled] if diagnoses else table
    for labels in table.axes:
        _refuse_single(labels)
    return table, diagnoses


def _refuse_single(labels: pd.Index) -> None:
    if len(labels) < 2:
        raise InputError(
            f"{labels.name!r} has a single category ({quoted(labels)}) among the complete rows, "
            "so there is nothing to compare. The test needs at least two."
        )


def _probabilities(
    p: Sequence[float] | Mapping[str, float] | None, labels: pd.Index, rescale: bool
) -> Floats:
    if p is None:
        return np.full(len(labels), 1 / len(labels))
    named = isinstance(p, Mapping)
    if len(p) != len(labels) or (named and set(p) != set(labels)):
        raise InputError(f"option 'p' needs one probability for each of {quoted(labels)}.")
    proportions = np.array([p[each] for each in labels] if named else p, dtype=float)
    if rescale and (proportions > 0).all() and np.isfinite(proportions).all():
        proportions /= proportions.sum()
    if not ((proportions > 0).all() and abs(proportions.sum() - 1) < 1e-8):
        raise InputError(
            f"the probabilities in 'p' must be positive and sum to 1, not to {proportions.sum():g}."
            + " To divide them by their sum, set rescale_p." * (not rescale)
        )
    return proportions


def _goodness_of_fit(counts: Floats, proportions: Floats) -> ChiSquare:
    expected, df = counts.sum() * proportions, len(counts) - 1
    statistic = float((np.square(counts - expected) / expected).sum())
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)), expected, corrected=False)
