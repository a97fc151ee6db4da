"""Compare each candidate predictor between cases and controls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ...core.arrays import Flags, Floats
from ...core.errors import InputError
from ...core.na import NA
from ...core.numerics.contingency import chi_square, cross_counts
from ...htests.samples import Samples
from ...htests.shapiro import FEWEST, MOST, shapiro_wilk
from ...htests.ttest import mean_difference
from ...htests.wilcox import rank_statistic, shifted_values
from ...regression.glm_estimate import Glm
from ...roc.curve import Curve


@dataclass(frozen=True, eq=False)
class Candidate:
    """One term's values: numbers, or the codes of categories."""

    values: Floats
    categorical: bool


@dataclass(frozen=True)
class Comparison:
    """The test that was chosen for a candidate, and its p-value."""

    test: str
    p: float
    normality: tuple[float, float] = (NA, NA)
    """Shapiro-Wilk p-values of the controls and of the cases."""


@dataclass(frozen=True)
class Screen:
    """The rule that chooses each candidate's test."""

    normality: float
    var_equal: bool

    def compare(self, candidate: Candidate, cases: Flags, rows: Flags | slice) -> Comparison:
        """Use t if both classes look normal, else Mann-Whitney; chi-square for categories."""
        values, cases = candidate.values[rows], cases[rows]
        if not np.ptp(values):
            return Comparison("none", NA)
        if candidate.categorical:
            counts = cross_counts(values.astype(np.int64), cases.astype(np.int64))
            return Comparison("chi-square", chi_square(counts).p)
        groups = values[~cases], values[cases]
        normality = _normality(groups[0]), _normality(groups[1])
        if all(p > self.normality for p in normality):
            difference, se, df = mean_difference(*groups, self.var_equal)
            return Comparison("t", 2 * float(stdtr(df, -abs(difference / se))), normality)
        ranked = rank_statistic(shifted_values(Samples(groups, (), False, "")))
        p = ranked.p("two.sided", None, True) if ranked.variance else NA
        return Comparison("Mann-Whitney", p, normality)


def read_candidates(model: Glm) -> list[Candidate]:
    """Return the terms' values. A number with only two values is a category."""
    design, candidates = model.frame.design, []
    variables = {name.strip("`"): each for name, each in model.frame.variables.items()}
    for term, label in enumerate(design.terms):
        columns = model.matrix[:, design.assign == term + 1]
        variable = variables.get(label.strip("`"))
        if len(design.term_variables[term]) > 1 or (
            columns.shape[1] > 1 and isinstance(variable, pd.DataFrame)
        ):
            raise InputError(
                f"{label} is not a single variable, so it cannot be compared between the classes. "
                "List the candidates one by one; step takes interactions and polynomials."
            )
        # Stored contrasts can code many levels in one column.
        is_factor = isinstance(variable, pd.Series) and variable.dtype == "category"
        if variable is not None and is_factor and columns.shape[1] < variable.nunique() - 1:
            columns = variable.cat.codes.to_numpy()[:, None]
        distinct, codes = np.unique(columns, axis=0, return_inverse=True)
        categorical = is_factor or columns.shape[1] > 1 or len(distinct) == 2
        values = codes.ravel().astype(float) if categorical else columns[:, 0]
        candidates.append(Candidate(values, categorical))
    return candidates


def univariate_table(
    labels: list[str], candidates: list[Candidate], comparisons: list[Comparison], cases: Flags
) -> pd.DataFrame:
    """Return each candidate's summaries by class, its test, and its own ROC area."""
    columns = [
        f"{summary}_{group}"
        for group in ("controls", "cases")
        for summary in ("mean", "sd", "cv", "normality")
    ]
    numbers = np.full((len(labels), len(columns) + 3), NA)
    for row, candidate, comparison in zip(numbers, candidates, comparisons, strict=True):
        row[-1], values = comparison.p, candidate.values
        if candidate.categorical:
            continue
        for start, group, p in zip((0, 4), (~cases, cases), comparison.normality, strict=True):
            mean, sd = values[group].mean(), values[group].std(ddof=1)
            row[start : start + 4] = mean, sd, _percent(sd, mean, sd), p
        row[8], row[9] = (
            _percent(row[4] - row[0], row[4], row[5]),
            Curve.of(cases, values, "auto").auc,
        )
    table = pd.DataFrame(numbers, labels, [*columns, "relative_difference", "auc", "p"])
    table.insert(table.shape[1] - 1, "test", [each.test for each in comparisons])
    return table


def _normality(values: Floats) -> float:
    return shapiro_wilk(values)[1] if FEWEST <= len(values) <= MOST and np.ptp(values) else NA


def _percent(part: float, mean: float, sd: float) -> float:
    # A mean that is zero but for rounding has no percentages.
    return 100 * part / abs(mean) if abs(mean) > 1e-6 * sd else NA
