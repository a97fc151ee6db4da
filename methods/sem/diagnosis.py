"""What the data or the model leave undetermined, and solutions that cannot be right."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..core.errors import listed, quoted
from .estimate import Solution
from .incomplete import IncompleteSample
from .inputs import Rows
from .least_squares import OrdinalSample
from .moments import SINGULAR
from .samples import Sample
from .structure import Group

# Percentages of a total, once rounded, leave an eigenvalue of about this size.
_NEARLY_SINGULAR = 1e-4
_RARE = 5
# An answer as unlikely as this outweighs hundreds of others, and its probability loses digits.
_IMPOSSIBLE = 1e-9


def has_saturated_model(sample: Sample) -> bool:
    """Say whether the unrestricted estimates exist, on which the chi-square rests."""
    if isinstance(sample, IncompleteSample) and not (sample.settled and sample.together.all()):
        return False
    return sample.saturated.regular


def of_data(groups: Sequence[Group], rows: Rows) -> Iterator[str]:
    """Diagnose each group's covariance matrix, or its categories and their tables."""
    names, samples = pd.Index(groups[0].variables.observed), [each.sample for each in groups]
    if skipped := [f"{x!r} of {name!r}" for name, each in rows.items.items() for x in each.skipped]:
        yield (
            f"No row has the category {listed(skipped)}. An empty category has no threshold, so "
            "the later ones are numbered without it."
        )
    if not rows.items:
        yield from _of_covariances(samples, names, rows)
    for group, sample in enumerate(samples if rows.items else ()):
        yield from _of_categories(sample, names, rows, rows.where(group))


def _of_categories(sample: OrdinalSample, names: pd.Index, rows: Rows, where: str) -> Iterator[str]:
    stages, (first, second) = sample.stages, np.triu_indices(len(names), 1)

    def pairs(chosen: np.ndarray) -> str:
        return listed(f"{names[first[k]]!r} with {names[second[k]]!r}" for k in chosen.nonzero()[0])

    rare = [
        f"{label!r} of {name!r} ({count})"
        for name, margin in zip(names, stages.margins, strict=True)
        if margin.codes is not None
        for label, count in zip(rows.items[name].labels, np.bincount(margin.codes), strict=False)
        if count < _RARE
    ]
    if rare:
        yield (
            f"Under {_RARE} rows{where} have the category {listed(rare)}. Its threshold, and the "
            "errors and the test, rest on those few. Consider merging it with its neighbour."
        )
    if stages.adjusted.any():
        yield (
            f"The table of {pairs(stages.adjusted)}{where} has an empty cell. As in lavaan, half a "
            "row was put there, and the correlation depends much on that choice."
        )
    if stages.perfect.any():
        yield (
            f"The table of {pairs(stages.perfect)}{where} is that of a perfect correlation, whose "
            "error and weight are not defined. No estimate can be trusted. Leave one of the pair "
            "out, or merge rare categories."
        )
    if (outlying := (stages.least < _IMPOSSIBLE) & ~stages.perfect).any():
        yield (
            f"Some row's answers to {pairs(outlying)}{where} are all but impossible at their "
            "correlation, and so pull it down. Look for careless or miscoded answers."
        )
    if not (stages.perfect.any() or sample.saturated.regular):
        yield (
            f"The polychoric correlation matrix{where} is not positive definite, as happens with "
            "few rows or rare categories. There are no robust fit indices."
        )


def _of_covariances(samples: Sequence[Sample], names: pd.Index, rows: Rows) -> Iterator[str]:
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
            "scale, and three indicators, or two and a correlation with another factor. A loop of "
            "regressions needs a predictor that only one of its variables has."
        )
    keys = [each.key for group in solution.groups for each in group.parameters]
    negative = table["est"].to_numpy() < 0
    negative[: len(keys)] &= [op == "~~" and lhs == rhs for lhs, op, rhs in keys]
    negative[len(keys) :] = False
    if negative.any():
        yield (
            f"Heywood case: the variance {quoted(table.index[negative])} is negative. These are "
            "the best estimates, but no population has them; the model may be wrong, or the sample "
            "too small."
        )
    for group, implied in enumerate(solution.implied if not (flat or negative.any()) else ()):
        size = len(implied.moments.mean)
        for what, part in ("residuals", slice(size)), ("factors", slice(size, None)):
            sd = np.sqrt(np.abs(np.diag(implied.cov)[part])) + 1e-150
            if (np.linalg.eigvalsh(implied.residual[part, part] / np.outer(sd, sd)) < -1e-8).any():
                yield (
                    f"Heywood case: the covariance matrix of the {what}{rows.where(group)} is not "
                    "positive definite, as when a correlation exceeds 1. No population has it."
                )
