"""The rows, response, weights and designs that a formula takes from the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Ints
from ..errors import InputError, listed
from ..rtypes.columns import numeric_columns, quote_name, row_name
from ..rtypes.frame import as_frame
from ..rtypes.vectors import Factor
from .design import Design, build_design, check_matrix_size, refuse_infinite
from .evaluation import Evaluator
from .subsets import subset_rows
from .syntax import Node
from .terms import Formula, expand
from .values import Matrix, Value


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """The complete rows of a formula's variables, as R's ``model.frame`` gives them."""

    rows: Ints = field(repr=False)
    """The positions in the data of the rows used, from 0."""
    index: pd.Index = field(repr=False)
    dropped: int
    """How many rows are incomplete, or outside the subset."""
    weights: Floats | None = field(repr=False)
    designs: tuple[Design, ...]
    notes: tuple[str, ...]
    _formula: Formula = field(repr=False)
    _values: Mapping[str, Value] = field(repr=False)
    _special_names: Sequence[str] = field(repr=False)

    @property
    def design(self) -> Design:
        return self.designs[0]

    @property
    def response_name(self) -> str | None:
        """Return the response's name for a message: a column's own name, without backticks."""
        return _name(self._formula.response) if self._formula.response else None

    @property
    def response_label(self) -> str | None:
        """Return the response as a formula has it."""
        return self._formula.response.label if self._formula.response else None

    @cached_property
    def response(self) -> pd.Series | pd.DataFrame | None:
        """Return floats, booleans or a Categorical; ``Surv`` and ``cbind`` give a DataFrame."""
        return self._to_pandas(self._formula.response) if self._formula.response else None

    @cached_property
    def variables(self) -> dict[str, pd.Series | pd.DataFrame]:
        """Return each variable under its name in R's model frame, with the response first."""
        return {_name(node): self._to_pandas(node) for node in self._formula.variables}

    @cached_property
    def specials(self) -> dict[str, list[pd.Series]]:
        """Return the value of each call of a special function, such as ``strata``."""
        nodes = self._formula.parts[0].specials
        return {
            name: [self._to_pandas(node) for node in nodes if node.value == name]
            for name in self._special_names
        }

    def where(self, position: int) -> str:
        """Name the data's row that is at this position among the rows used."""
        return row_name(int(self.rows[position]))

    def _to_pandas(self, node: Node) -> pd.Series | pd.DataFrame:
        value = self._values[node.label]
        if isinstance(value, Matrix):
            return pd.DataFrame(value.values, self.index, list(value.names))
        return pd.Series(value.to_pandas(), self.index, name=_name(node), copy=True)


def model_frame(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | None = None,
    subset: str | Ints | None = None,
    parts: int = 1,
    specials: Sequence[str] = (),
    force_intercept: bool = False,
    keep_levels: bool = False,
) -> ModelFrame:
    """Evaluate a formula on the data, drop incomplete rows, and build a design for each part.

    ``subset`` is an expression, or the positions of rows. As in R it applies after the variables
    are evaluated. ``specials`` names functions whose terms stay out of the design.
    ``force_intercept`` ignores ``- 1``, and ``keep_levels`` keeps unused levels, both as a Cox
    model does.
    """
    if not isinstance(formula, str):
        raise InputError(f'a formula is text, such as "y ~ x", not {type(formula).__name__}.')
    data = data if isinstance(data, pd.DataFrame) else as_frame(data)
    columns = tuple(map(str, data.columns.tolist())) if "." in formula else ()
    expanded = expand(formula, columns, parts, tuple(specials))
    nodes, used = expanded.variables, _used_labels(expanded)
    evaluator = Evaluator(data, specials=specials)
    values = _evaluated(nodes, used, evaluator)
    missing = {_name(node): values[node.label].missing() for node in nodes}
    weight = None if weights is None else numeric_columns(data, [weights]).to_numpy()[:, 0]
    if weights is not None and weight is not None:
        missing[weights] = np.isnan(weight)
    rows, notes = _rows_used(missing, data, subset)
    for name, members in evaluator.memory.matrices.items():
        notes += (f"{name} is the matrix of the columns {listed(members)}.",)
    dropped = len(data) - len(rows)
    for node in nodes:
        value = values[node.label].take(rows) if dropped else values[node.label]
        if isinstance(value, Factor) and not keep_levels:
            if value.contrasts and not value.counts().all():
                notes += (f"{node.label} has an unused level: its stored contrasts do not apply.",)
            value = value.without_unused()
        values[node.label] = value
        if node.label in used:
            refuse_infinite(node, value, rows)
    if weight is not None:
        weight = _checked_weights(weight[rows], weights, rows)
    if weights is not None and quote_name(weights) in used:
        notes += (f"The weights {weights!r} are also a variable of the formula.",)
    built: dict[object, Design] = {}
    for part in expanded.parts:
        if part.key not in built:
            built[part.key] = build_design(
                part,
                values,
                rows=len(rows),
                intercept=part.intercept or force_intercept,
                memory=evaluator.memory,
                weights=weight,
            )
    designs = tuple(built[part.key] for part in expanded.parts)
    index = data.index[rows] if dropped else data.index
    return ModelFrame(rows, index, dropped, weight, designs, notes, expanded, values, specials)


def _evaluated(nodes: Sequence[Node], used: set[str], evaluator: Evaluator) -> dict[str, Value]:
    values: dict[str, Value] = {}
    columns = len(nodes)
    for node in nodes:
        check_matrix_size(evaluator.rows, columns)
        value = values[node.label] = evaluator.variable(node, used=node.label in used)
        columns += len(value.names) - 1 if isinstance(value, Matrix) else 0
    return values


def _name(node: Node) -> str:
    return node.value if node.kind == "name" else node.label


def _used_labels(formula: Formula) -> set[str]:
    nodes = [formula.response] if formula.response else []
    for part in formula.parts:
        nodes += [part.variables[place] for term in part.terms for place in term]
        nodes += [*part.offsets, *part.specials]
    return {node.label for node in nodes}


def _rows_used(
    missing: Mapping[str, Flags], data: pd.DataFrame, subset: str | Ints | None
) -> tuple[Ints, tuple[str, ...]]:
    if not len(data):
        raise InputError("the data have no rows.")
    if subset is None:
        return _complete_rows(missing, len(data))
    chosen = subset_rows(data, subset) if isinstance(subset, str) else subset
    rows, notes = _complete_rows({name: x[chosen] for name, x in missing.items()}, len(chosen))
    return chosen[rows], (f"The subset has {len(chosen):,} of the {len(data):,} rows.", *notes)


def _complete_rows(missing: Mapping[str, Flags], total: int) -> tuple[Ints, tuple[str, ...]]:
    incomplete = np.zeros(total, dtype=bool)
    for flags in missing.values():
        incomplete |= flags
    rows = np.flatnonzero(~incomplete)
    if len(rows) == total:
        return rows, ()
    counts = {name: np.count_nonzero(flags) for name, flags in missing.items() if flags.any()}
    worst = sorted(counts, key=counts.__getitem__, reverse=True)
    causes = listed(f"{counts[name]:,} in {name}" for name in worst)
    if not len(rows):
        raise InputError(
            f"no usable rows: each of the {total:,} has a missing value ({causes}). "
            "Leave out the variables that are mostly missing."
        )
    return rows, (
        f"Dropped {total - len(rows):,} of {total:,} rows for missing values ({causes}).",
    )


def _checked_weights(weights: Floats, name: str | None, rows: Ints) -> Floats:
    if (weights < 0).any():
        first = int(np.argmax(weights < 0))
        raise InputError(
            row_name(rows[first]) + f": the weight {name!r} is {weights[first]:g}, "
            "but weights cannot be negative.",
            column=name,
        )
    if not weights.any():
        raise InputError(f"no usable rows: the weight {name!r} is 0 in every complete row.")
    return weights
