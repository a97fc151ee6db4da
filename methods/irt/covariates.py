"""The rows that a model can use, and the covariates of its traits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import InputError, quoted
from ..core.formula import ModelFrame, aliased_columns, model_frame
from ..core.formula.syntax import parse
from ..core.rtypes.columns import quote_name
from .responses import Answers

MOST_CONTRASTED_LEVELS = 20
# That of R's qr(), which the regression of the trait would use.
_ALIASING = 1e-7


@dataclass(frozen=True, eq=False)
class Covariates:
    """A model matrix without its intercept. Priors are on its standardised columns."""

    matrix: Floats
    names: list[str]
    assign: Ints
    codings: Mapping[str, pd.DataFrame]
    """For each factor, the values that its columns take at each level."""

    @cached_property
    def kept(self) -> Flags:
        """Mark the columns that are not aliased."""
        whole = np.column_stack([np.ones(len(self.matrix)), self.matrix])
        return ~aliased_columns(whole, tolerance=_ALIASING)[1:]

    @property
    def kept_names(self) -> list[str]:
        return [name for name, kept in zip(self.names, self.kept, strict=True) if kept]

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.matrix[:, self.kept].mean(axis=0))

    @cached_property
    def spread(self) -> Floats:
        return np.asarray(self.matrix[:, self.kept].std(axis=0, ddof=1))

    @property
    def standardised(self) -> Floats:
        return (self.matrix[:, self.kept] - self.centre) / self.spread

    @cached_property
    def to_effects(self) -> Floats:
        """From the coefficients of ``uncorrelated`` to those of the kept columns."""
        triangle = np.linalg.qr(self.standardised, mode="r") / np.sqrt(len(self.matrix))
        return np.asarray(np.linalg.inv(triangle) / self.spread[:, None])

    @property
    def uncorrelated(self) -> Floats:
        """Columns with the same span, on which nearly collinear covariates keep their digits."""
        return (self.matrix[:, self.kept] - self.centre) @ self.to_effects

    @property
    def notes(self) -> list[str]:
        aliased = [name for name, kept in zip(self.names, self.kept, strict=True) if not kept]
        return [
            f"No coefficient for {quoted(aliased)}: constant, or determined by other covariates."
        ] * bool(aliased)

    def contrasts(self) -> pd.DataFrame:
        """Return the weights on the kept columns that give each difference between two levels."""
        rows = {
            f"{term}: {second} - {first}": coding.loc[second] - coding.loc[first]
            for term, coding in self.codings.items()
            if coding.columns.isin(self.kept_names).all()
            for first, second in combinations(coding.index, 2)
        }
        weights = [row.reindex(self.kept_names, fill_value=0.0) for row in rows.values()]
        return pd.DataFrame(
            np.reshape(weights, (len(rows), len(self.kept_names))), list(rows), self.kept_names
        )


def usable_rows(
    data: pd.DataFrame, answers: Sequence[Answers], formulas: Sequence[str | None]
) -> tuple[Ints, list[str]]:
    """Return the rows that have every covariate and an answer, and notes on the others."""
    answered = np.zeros(len(data), dtype=bool)
    for item in answers:
        answered |= ~np.isnan(item.codes)
    rows, notes = np.flatnonzero(answered), []
    if blank := len(data) - len(rows):
        notes.append(f"Dropped {blank:,} of {len(data):,} rows that have no answer to any item.")
    for formula in dict.fromkeys(formulas):
        if formula is not None:
            frame = _frame(formula, data, answers)
            rows = np.intersect1d(rows, frame.rows, assume_unique=True)
            notes += frame.notes
    if len(rows) < 2:
        raise InputError(
            f"{len(rows)} of the {len(data):,} rows have an answer and every covariate, "
            "which is too few to fit."
        )
    return rows, notes


def read_covariates(
    formula: str | None, data: pd.DataFrame, answers: Sequence[Answers]
) -> Covariates:
    """Build the covariates from data that hold only the usable rows."""
    if formula is None:
        return Covariates(np.empty((len(data), 0)), [], np.empty(0, dtype=np.int64), {})
    frame = _frame(formula, data, answers)
    design, codings = frame.design, {}
    if len(set(design.names)) < len(design.names):
        raise InputError(f"two columns of {formula!r} get the same name. Rename a variable.")
    factors = {
        name if name in design.terms else quote_name(name): values
        for name, values in frame.variables.items()
        if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)
    }
    for number, term in enumerate(design.terms, 1):
        if (
            term in factors
            and len(levels := factors[term].cat.categories) <= MOST_CONTRASTED_LEVELS
        ):
            examples = np.unique(factors[term].cat.codes, return_index=True)[1]
            columns = design.assign == number
            codings[term] = pd.DataFrame(
                design.matrix[np.ix_(examples, columns)], levels, np.array(design.names)[columns]
            )
    return Covariates(design.matrix[:, 1:], design.names[1:], design.assign[1:], codings)


def _frame(formula: str, data: pd.DataFrame, answers: Sequence[Answers]) -> ModelFrame:
    items = [item.name for item in answers]
    response, right = parse(formula)
    if response is not None:
        raise response.error('the formula explains the trait, so write it as "~ x1 + x2".')
    for node in right.walk():
        if node.kind == "name" and node.value in items:
            raise node.error(f"{node.value!r} is an item, so it cannot also explain the trait.")
    # The thresholds take the place of an intercept, so `- 1` has nothing to remove.
    frame = model_frame(formula, data.drop(columns=items), force_intercept=True)
    if frame.design.offset is not None:
        raise InputError(f"{formula!r} has an offset, which a trait cannot have. Remove it.")
    return frame
