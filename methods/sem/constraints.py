"""Defined parameters, and linear equality constraints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import qr

from ..core.arrays import Floats
from ..core.errors import suggestion
from .expressions import Differentiated, evaluate
from .syntax import Equation, Model
from .table import Parameter


def labelled_values(
    table: Sequence[Parameter], definitions: Sequence[Equation], values: Floats, jacobian: Floats
) -> dict[str, Differentiated]:
    """Return the value of each label and definition. A label is its first row's, as in lavaan."""
    rows = {each.label: row for row, each in reversed(list(enumerate(table))) if each.label}
    known = {label: (values[row], jacobian[row]) for label, row in rows.items()}
    for each in definitions:
        known[each.name] = evaluate(each.expression, known, jacobian.shape[1])
    return known


def constrained(table: list[Parameter], model: Model) -> list[Parameter]:
    """Solve the constraints for some parameters, which then follow from the other estimates."""
    _check_labels(table, model)
    if not model.constraints:
        return table
    slopes, constants = _linear_system(table, model)
    rank = np.linalg.matrix_rank(slopes)
    order = qr(slopes, mode="r", pivoting=True)[1]
    solved, kept = order[:rank], np.sort(order[rank:])
    solution = -np.linalg.lstsq(slopes[:, solved], np.c_[slopes[:, kept], constants])[0]
    gaps = np.abs(slopes[:, solved] @ solution[:, -1] + constants)
    if gaps.max() > 1e-9 * np.abs(constants).max():
        problem = "the constraint contradicts another, or the fixed values."
        model.constraints[gaps.argmax()].place.refuse(problem)
    # What rounding leaves of a zero would give a fixed parameter an error, and a test.
    solution[:, :-1] *= np.abs(solution[:, :-1]) > 1e-14
    numbers = {old: new for new, old in enumerate(kept)}
    rows = dict(zip(solved, solution, strict=True))

    def renumbered(each: Parameter) -> Parameter:
        if each.free not in rows:
            return replace(each, free=numbers.get(each.free, -1))
        *weights, offset = rows[each.free]
        terms = tuple((number, weight) for number, weight in enumerate(weights) if weight)
        return replace(each, free=-1, terms=terms, offset=offset)

    return [renumbered(each) for each in table]


def _check_labels(table: Sequence[Parameter], model: Model) -> None:
    known = {each.label for each in table if each.label}
    for each in (*model.definitions, *model.constraints):
        for name in each.expression:
            if isinstance(name, str) and name not in known:
                each.place.refuse(
                    f"{name!r} is neither a parameter's label, as in 'y ~ a*x', nor defined above. "
                    + suggestion(name, known)
                )
        if each.name and each.name in known:
            each.place.refuse(f"{each.name!r} is a label or a definition already. Rename it.")
        known.add(each.name)


def _linear_system(table: Sequence[Parameter], model: Model) -> tuple[Floats, Floats]:
    """Return A and b, where the constraints are A x + b = 0."""
    numbers = np.array([each.free for each in table])
    selection = (numbers[:, None] == np.arange(numbers.max() + 1)).astype(np.float64)
    fixed, size = np.array([each.fixed or 0.0 for each in table]), selection.shape[1]

    def at(point: Floats) -> list[Differentiated]:
        known = labelled_values(table, model.definitions, fixed + selection @ point, selection)
        return [evaluate(each.expression, known, size) for each in model.constraints]

    # A linear function has the same slope at zero, and at points without structure on each side.
    point = np.random.default_rng(0).uniform(1, 2, size)
    origin, *others = at(0 * point), at(point), at(-point)
    for each, (value, slope), *elsewhere in zip(model.constraints, origin, *others, strict=True):
        if not (np.isfinite(value) and all(np.allclose(slope, x, 1e-12, 0) for _, x in elsewhere)):
            each.place.refuse(
                "the constraint is not linear in the parameters, which is not supported. To test "
                "it, define the difference of its sides with ':='."
            )
    return np.array([slope for _, slope in origin]), np.array([value for value, _ in origin])
