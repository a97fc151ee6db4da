"""What the data or the model leave undetermined, and solutions that cannot be right."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..core.errors import quoted
from .estimate import Solution
from .incomplete import IncompleteSample
from .inputs import Rows
from .moments import SINGULAR
from .samples import Sample
from .table import Variables

# Percentages of a total, once rounded, leave an eigenvalue of about this size.
_NEARLY_SINGULAR = 1e-4


def has_saturated_model(sample: Sample) -> bool:
    """Say whether the unrestricted estimates exist, on which the chi-square rests."""
    if isinstance(sample, IncompleteSample) and not (sample.settled and sample.together.all()):
        return False
    return sample.saturated.regular


def of_data(samples: Sequence[Sample], variables: Variables, rows: Rows) -> Iterator[str]:
    """Diagnose each group's covariance matrix."""
    names = pd.Index(variables.observed)
    lost = "There is no chi-square, nor any measure of fit that rests on it."
    for group, sample in enumerate(samples):
        values, vectors = np.linalg.eigh(sample.saturated.correlation)
        where = rows.where(group)
        if values[0] < _NEARLY_SINGULAR:
            involved = np.abs(vectors[:, values < _NEARLY_SINGULAR]).max(axis=1) > 1e-2
            cause = (
                f"{sample.n} rows are too few for {len(names)} variables."
                if sample.n <= len(names)
                else f"{quoted(names[involved])} are linearly dependent, as percentages of a total "
                "are. Leave one out of the model."
            )
            if values[0] < SINGULAR:
                yield f"The covariance matrix is singular{where}: {cause} {lost}"
            else:
                yield f"The covariance matrix is singular{where}, but for rounding: {cause}"
        elif isinstance(sample, IncompleteSample) and not sample.together.all():
            one, other = names[np.argwhere(sample.together == 0)[0]]
            yield f"No row{where} has both {one!r} and {other!r}. {lost}"
        elif isinstance(sample, IncompleteSample) and not sample.settled:
            yield f"Too few values are observed{where} to determine every covariance. {lost}"


def of_solution(solution: Solution, table: pd.DataFrame, df: float, rows: Rows) -> Iterator[str]:
    """Diagnose a model without a maximum, an unidentified one, and an improper solution."""
    if not solution.converged:
        yield (
            "The model did not converge: from every start, estimates run off to infinity or a "
            "variance to zero, so none is given. The usual causes are a factor whose indicators "
            "hardly correlate, a marker that does not measure its factor, and too few rows."
        )
        return
    if flat := solution.expected.flat.shape[1]:
        lost = quoted(table.index[table["est"].isna()])
        count = f"It has {-df:.0f} more parameters than there are moments. " if df < 0 else ""
        yield (
            f"The model is not identified: the data do not determine {lost}. {count}It needs "
            f"{flat} more {'restriction' if flat == 1 else 'restrictions'}: each factor needs a "
            "scale, and three indicators, or two and a correlation with another factor."
        )
    variances = (table["op"] == "~~") & (table["lhs"] == table["rhs"])
    negative = (variances & (table["est"] < 0)).to_numpy()
    if negative.any():
        yield (
            f"Heywood case: the variance {quoted(table.index[negative])} is negative. These are "
            "the maximum likelihood estimates, but no population has them; the model may be wrong, "
            "or the sample too small."
        )
    for group, implied in enumerate(solution.implied if not (flat or negative.any()) else ()):
        size = len(implied.moments.mean)
        for what, part in ("residuals", slice(size)), ("factors", slice(size, None)):
            sd = np.sqrt(np.abs(np.diag(implied.cov)[part])) + 1e-150
            if np.linalg.eigvalsh(implied.residual[part, part] / np.outer(sd, sd))[0] < -1e-8:
                yield (
                    f"Heywood case: the covariance matrix of the {what}{rows.where(group)} is not "
                    "positive definite, as when a correlation exceeds 1. No population has it."
                )
