"""The arrays that the compiled likelihood reads, and the order of its parameters.

A parameter vector holds each item's slope, then each item's cut points, then the coefficients, and
for two occasions the second trait's SD and the correlation. P(Y >= k) is logistic(slope * trait -
cut k). On the unconstrained scale an item's later cut points are logs of gaps, the SD is a log, the
correlation is its inverse tanh, and in a Bayesian model a slope is the log of its size.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from ..core.arrays import Floats, Ints
from ..core.errors import InputError, suggestion
from ..core.limits import GRM_HESSIAN_WORK, GRM_PARAMETERS, check_limit

PRIORS = {"log_discrimination": 1.0, "intercept": 5.0, "coef": 2.0, "log_sd": 0.5}
"""The SD of each normal prior. All have mean zero, and the correlation's prior is uniform."""


class Grid(NamedTuple):
    """How closely the traits are integrated out."""

    spacing: float
    """The step, in units of the smallest posterior SD that anyone's trait could have."""
    reach: float
    """How far the grid extends past everyone's prior mean, in prior SDs."""


SAMPLING = Grid(1.5, 6.0)
EXACT = Grid(0.75, 8.5)


class Model(NamedTuple):
    """The data and priors of one fit. An item that drifts counts as two items."""

    rows: NDArray[np.int32]
    """By occasion, person and column: the answer's row in the table of all items' categories."""
    items: Ints
    """By occasion and column: the item whose parameters apply."""
    first: Ints
    """Where each item's cut points start among all of them, and where the last item's end."""
    direction: Floats
    """The sign of each item's slope: its starting sign, for maximum likelihood."""
    x: Floats
    """Takes the coefficients to each person's mean trait, one occasion below the other."""
    bayesian: bool
    precision: Floats
    """Of each parameter's normal prior; zero for none."""
    jacobian: Floats
    """One for each parameter whose prior is stated before a change of scale, else zero."""

    @property
    def slopes(self) -> slice:
        return slice(0, len(self.direction))

    @property
    def cuts(self) -> slice:
        return slice(self.slopes.stop, self.slopes.stop + int(self.first[-1]))

    @property
    def coefs(self) -> slice:
        return slice(self.cuts.stop, self.cuts.stop + self.x.shape[1])

    @property
    def owner(self) -> Ints:
        """The item of each cut point."""
        return np.repeat(np.arange(len(self.direction)), np.diff(self.first))


def build_model(
    categories: Ints,
    items: Ints,
    direction: Floats,
    x: Sequence[Floats],
    priors: Mapping[str, float] | None,
) -> Model:
    """Lay out categories (by occasion, person and column; -1 if missing). No priors means ML."""
    highest = np.zeros(len(direction), dtype=np.int64)
    np.maximum.at(highest, items, categories.max(axis=1))
    first = np.concatenate([[0], np.cumsum(highest)])
    starts = first + np.arange(len(first))
    rows = np.where(categories < 0, starts[-1], categories + starts[items][:, None, :])
    two = len(x) - 1
    sizes = [len(direction), first[-1], x[0].shape[1], two, two]
    advice = "Use fewer items, categories or covariates"
    check_limit(sum(sizes), GRM_PARAMETERS, "the model has {} parameters", f"{advice}.")
    check_limit(
        categories.size * int(sum(sizes)),
        GRM_HESSIAN_WORK,
        "answers times parameters come to {}",
        f"{advice}, or a sample of the rows.",
    )
    precision, jacobian = np.zeros((2, sum(sizes)))
    if priors is not None:
        precision = np.repeat([*(priors[name] ** -2 for name in PRIORS), 0.0], sizes)
        jacobian = np.repeat([0.0, 1.0, 0.0, 0.0, 1.0], sizes)
        jacobian[len(direction) + first[:-1]] = 0
    return Model(
        np.ascontiguousarray(rows, dtype=np.int32),
        np.ascontiguousarray(items, dtype=np.int64),
        first,
        np.array(direction, dtype=float),
        np.ascontiguousarray(np.vstack(x)),
        priors is not None,
        precision,
        jacobian,
    )


def chosen_priors(priors: Mapping[str, float] | None) -> dict[str, float]:
    """Return the default priors with the user's in their place."""
    for name, sd in (priors or {}).items():
        if name not in PRIORS:
            raise InputError(f"unknown prior {name!r}. {suggestion(name, PRIORS)}")
        if not 1e-3 <= sd <= 1e3:
            raise InputError(f"the prior {name!r} is {sd}, but must be an SD from 0.001 to 1000.")
    return PRIORS | {name: float(sd) for name, sd in (priors or {}).items()}


def starting_point(model: Model) -> Floats:
    """Return moderate slopes, with cut points that give each category's observed proportion."""
    start = np.zeros(len(model.precision))
    start[model.slopes] = np.log(1.3) if model.bayesian else 1.3 * model.direction
    counts = np.bincount(model.rows.ravel())
    for item, (low, high) in enumerate(zip(model.first, model.first[1:], strict=False)):
        below = np.cumsum(counts[low + item : high + item + 1])
        cuts = 1.3 * logit(below[:-1] / below[-1])
        start[model.cuts][low:high] = [cuts[0], *np.log(np.diff(cuts))]
    return start
