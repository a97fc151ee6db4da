"""Ask whether the rows with missing values differ from the complete ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.errors import InputError
from ..core.method import method
from ..core.na import NA
from ..core.numerics.contingency import chi_square, cross_counts
from ..core.result import Result
from ..core.rtypes.columns import column

_MOST_VALUES = 20


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Missingness(Result):
    """For each variable, a chi-square test of complete against incomplete rows.

    Attributes:
        n_complete, n_incomplete: The numbers of rows.
        missing: The number of missing values in each variable.
        statistic, df, p: Each variable's test, among the rows that have it. NA where it is
            constant, or was recorded in no incomplete row.
    """

    n_complete: int
    n_incomplete: int
    missing: pd.Series
    statistic: pd.Series
    df: pd.Series
    p: pd.Series

    def heading(self) -> str:
        return f"{self.n_complete:,} complete rows against {self.n_incomplete:,} incomplete ones"

    def tables(self) -> dict[str, pd.DataFrame]:
        columns = {
            "Missing": self.missing,
            "Chi-square": self.statistic,
            "df": self.df,
            "p": self.p,
        }
        return {"Tests of homogeneity": pd.DataFrame(columns)}


@method
def missingness(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    bins: int = 4,
    correct: bool = True,
) -> Missingness:
    """Test each variable's distribution in complete against incomplete rows, by ``chisq.test``.

    A small p is evidence that values are not missing completely at random.

    Args:
        columns: The variables to test; by default all. A row is complete if it has all of them.
        bins: A numeric variable with more than 20 values is cut at its quantiles into this many
            groups. With 0, every value is a category.
        correct: Apply Yates's correction to 2 by 2 tables.

    Example:
        >>> import rparity.cases
        >>> recruited = rparity.cases.simulate("caries-recruited", n=3000)
        >>> columns = ["gender", "snacks", "motivation"]
        >>> tests = rparity.methods.missingness(recruited, columns=columns)
        >>> tests.n_incomplete, tests.p.round(2).to_dict()
        (146, {'gender': 0.28, 'snacks': 0.22, 'motivation': 0.15})
    """
    if bins < 0 or bins == 1:
        raise InputError(f"bins is {bins}, but must be at least 2, or 0 to cut no variable.")
    names = list(dict.fromkeys(data.columns if columns is None else columns))
    if len(names) < 2:
        raise InputError("missingness needs at least two columns: one with gaps, and one to test.")
    coded = [_categories(column(data, name), bins) for name in names]
    absent = np.array([codes < 0 for codes, _ in coded])
    incomplete = np.minimum(absent.sum(axis=0), 1)
    if incomplete.all() or not incomplete.any():
        kind = "no complete rows" if incomplete.any() or not len(data) else "no missing values"
        raise InputError(
            f"these columns have {kind}, so there are no two groups to compare. "
            "Give the data as they were before any exclusions, and choose the columns."
        )
    tables = [cross_counts(codes[codes >= 0], incomplete[codes >= 0]) for codes, _ in coded]
    tests = [chi_square(t, correct=correct) if min(t.shape) > 1 else None for t in tables]
    labels = pd.Index([str(name) for name in names])

    def gather(name: str) -> pd.Series:
        return pd.Series([getattr(test, name, NA) for test in tests], labels, dtype=float)

    def remark(text: str, flags: Sequence[bool]) -> tuple[str, ...]:
        return (f"{text}: {', '.join(labels[flags])}.",) if any(flags) else ()

    untested = "Not tested, being constant or recorded in no incomplete row"
    sparse = "Some expected counts are below 5, so p may be inaccurate for"
    return Missingness(
        n_complete=len(data) - int(incomplete.sum()),
        n_incomplete=int(incomplete.sum()),
        missing=pd.Series(absent.sum(axis=1), labels),
        statistic=gather("statistic"),
        df=gather("df"),
        p=gather("p"),
        notes=remark(f"Cut at quantiles into at most {bins} groups", [cut for _, cut in coded])
        + remark(untested, [test is None for test in tests]),
        diagnoses=remark(sparse, [bool(test and test.sparse) for test in tests]),
    )


def _categories(values: pd.Series, bins: int) -> tuple[Ints, bool]:
    """Return a code for each row, or -1 where it is missing, and whether the values were cut."""
    codes, distinct = pd.factorize(values)
    if not (bins and len(distinct) > _MOST_VALUES and pd.api.types.is_numeric_dtype(values)):
        return codes, False
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    ordered = np.sort(numbers[codes >= 0])
    bins = min(bins, len(ordered))
    # Each cut is an observed value, which belongs to the group below it.
    cuts = ordered[-(-len(ordered) * np.arange(1, bins) // bins) - 1]
    return np.where(codes < 0, -1, np.searchsorted(cuts, numbers)), True
