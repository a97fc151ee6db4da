"""Read data that are a matrix of correlations, covariances or distances.

R's scripts are given the matrix as it is read here, whole and exactly symmetric, and know it by
that. So no data of that shape may pass as rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .arrays import Floats
from .errors import InputError, quoted
from .rtypes.columns import column, numeric_columns
from .summaries import matrix_kind, refuse_square_matrix, row_labels, text_columns

_SLACK = 1e-6
"""Relative to a cell's size: what single precision leaves between it and its mirror image."""
_MOST_LABELS = 20_000
_AS_ROWS = "If the rows are observations, shuffle them and leave out their labels."


@dataclass(frozen=True, eq=False)
class SquareMatrix:
    """A symmetric matrix, with the same labels on both sides."""

    kind: Literal["correlation", "covariance", "distance"]
    frame: pd.DataFrame
    notes: tuple[str, ...]


def moment_matrix(
    data: pd.DataFrame, columns: Sequence[str] | None = None, n_obs: int | None = None
) -> SquareMatrix | None:
    """Return the correlations or covariances that the data are, or None if they are observations.

    ``columns`` picks and orders the variables. ``n_obs`` is the option of that name, which is
    checked here but not required. What is ambiguous, or another kind of matrix, is refused.
    """
    found = _square_matrix(data, columns, lambda x: (np.diag(x) > 0).all())
    if found and found.kind == "distance":
        raise InputError(
            "the data are a distance matrix, which ward takes. This method needs observations, "
            "correlations or covariances. For correlations, put 1 on the diagonal."
        )
    if n_obs is not None and found is None:
        raise InputError(
            "option 'n_obs' is for a correlation or covariance matrix, but the data are not "
            "symmetric, and so have a row for each observation. Leave it out.",
            option="n_obs",
        )
    if n_obs is not None and n_obs < 3:
        raise InputError(f"n_obs is {n_obs}, but must be at least 3.", option="n_obs")
    return found


def distance_matrix(
    data: pd.DataFrame, columns: Sequence[str] | None = None
) -> SquareMatrix | None:
    """Return the distances that the data are, or None if they are observations."""
    found = _square_matrix(data, columns, lambda x: x.any() and x.min() >= 0 and not x.trace())
    if found and not found.frame.to_numpy().any():
        raise InputError("every distance is 0, so there is nothing to cluster.")
    if found and found.kind != "distance":
        raise InputError(
            f"the data are a {len(found.frame)} by {len(found.frame)} {found.kind} matrix, but "
            f"clustering needs observations or distances, such as 1 - correlation. {_AS_ROWS}"
        )
    return found


def _square_matrix(
    data: pd.DataFrame, columns: Sequence[str] | None, could_be: Callable[[Floats], object]
) -> SquareMatrix | None:
    block = _labelled(data, columns)
    block = _unlabelled(data, columns, could_be) if block is None else block
    if block is None:
        refuse_square_matrix(data, columns)
        return None
    x, notes = _mirrored(block)
    if columns is not None:
        chosen = block.columns.get_indexer(numeric_columns(block, columns).columns)
        x, block = x[np.ix_(chosen, chosen)], block.iloc[chosen, chosen]
    if len(x) < 2:
        raise InputError("the data are a matrix, of which 'columns' must name at least 2.")
    kind = _settle_diagonal(x, block.columns)
    frame = pd.DataFrame(x, list(block.columns), list(block.columns))
    return SquareMatrix(
        kind, frame, (f"The data are a {len(x)} by {len(x)} {kind} matrix.", *notes)
    )


def _labelled(data: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame | None:
    """Return the square whose rows are named as its columns are."""
    labels = row_labels(data) if len(data) <= _MOST_LABELS else None
    if labels is None:
        return None
    others = [name for name in data if name != labels.name or name in labels]
    names = [name for name in others if name in labels]
    if len(names) < 2 or len(names) not in (len(labels), len(others)):
        return None
    if beside := [name for name in columns or others if name not in names]:
        column(data, beside[0])
        raise InputError(
            f"the data are a matrix, but it has no row for {quoted(beside)}. Leave that out, or "
            "name the matrix's own variables in 'columns'."
        )
    if (rows := [label for label in labels if label in data]) != names:
        raise InputError(
            f"the matrix's rows are {quoted(rows)}, but its columns {quoted(names)}. "
            "R pairs them by position. Put both in one order, as with data.loc[data.columns]."
        )
    return numeric_columns(data, names).set_axis(labels).loc[names]


def _unlabelled(
    data: pd.DataFrame, columns: Sequence[str] | None, could_be: Callable[[Floats], object]
) -> pd.DataFrame | None:
    """Return a square that its values show to be a matrix."""
    if not 2 <= len(data) <= data.shape[1]:
        return None
    texts = text_columns(data)
    for names in ([name for name in data if name not in texts], list(columns or ())):
        if len(names) != len(data) or not all(
            data[x].dtype.kind in "fiub" for x in data if x in names
        ):
            continue
        block = numeric_columns(data, names)
        x = block.to_numpy()
        if len(x) > 2 and (matrix_kind(x) or _has_telling_diagonal(x)):
            return block
        if np.allclose(x, x.T, rtol=_SLACK, atol=0) and could_be(x):
            if (x % 1).any():
                return block
            raise InputError(
                "the data are symmetric, but could be either a matrix or observations. If they "
                f"are a matrix, name its rows as its columns are named. {_AS_ROWS}"
            )
    return None


def _has_telling_diagonal(x: Floats) -> bool:
    """A matrix may lack symmetry by a slip, or because each triangle is another group's."""
    pairs = x[~np.eye(len(x), dtype=bool)]
    if (np.diag(x) == 1).all():
        return bool((np.abs(pairs) < 1).all() and pairs.any())
    return bool(not np.diag(x).any() and pairs.min() > 0 and len(np.unique(pairs)) >= 3)


def _mirrored(block: pd.DataFrame) -> tuple[Floats, tuple[str, ...]]:
    """Return the whole matrix from its lower triangle, or else from its upper."""
    x, names = block.to_numpy(), block.columns
    below, diagonal = np.tri(len(x), k=-1, dtype=bool), np.diag(x)
    # A triangle with any other diagonal may well be a Cholesky factor.
    zeros_are_blank = np.allclose(diagonal, 1) or not diagonal.any()
    has_lower, has_upper = (
        np.nan_to_num(half).any() if zeros_are_blank else not np.isnan(half).all()
        for half in (x[below], x.T[below])
    )
    given = x.T if has_upper and not has_lower else x
    whole = np.where(below, given, given.T)
    if len(gaps := np.argwhere(np.isnan(whole) & below)):
        raise InputError(
            f"the data are a matrix, but it has no value for {quoted(names[gaps[0]])}. Fill it "
            "in, or leave one of them out of the matrix."
        )
    if has_lower != has_upper:
        return whole, ("One triangle was empty, and was filled in from the other.",)
    sizes = np.sqrt(np.abs(np.nan_to_num(diagonal)))
    slack = _SLACK * np.maximum(np.abs(x), np.outer(sizes, sizes))
    if len(slips := np.argwhere(~(np.abs(x - x.T) <= slack) & below)):
        i, j = slips[0]
        raise InputError(
            f"the data seem to be a matrix, but it is not symmetric: {names[i]!r} with "
            f"{names[j]!r} is {x[i, j]:g} below the diagonal and {x[j, i]:g} above it. Correct "
            f"it, or blank one triangle. {_AS_ROWS}"
        )
    return whole, ()


def _settle_diagonal(
    x: Floats, names: pd.Index
) -> Literal["correlation", "covariance", "distance"]:
    """Say what the matrix holds, and give it the exact diagonal of its kind."""
    diagonal, pairs = np.diag(x).copy(), x[np.tri(len(x), k=-1, dtype=bool)]
    if np.isnan(diagonal).all():
        if (pairs.min() >= 0) == (np.abs(pairs).max() <= 1):
            raise InputError(
                "the data are a matrix whose diagonal is blank. Fill it in: with 1 for a "
                "correlation matrix, the variances for covariances, or 0 for distances."
            )
        diagonal[:] = pairs.min() < 0
    if pairs.min() >= 0 and (np.abs(diagonal) <= _SLACK * pairs.max()).all():
        np.fill_diagonal(x, 0)
        return "distance"
    is_unit = bool(np.allclose(diagonal, 1, rtol=_SLACK, atol=0))
    np.fill_diagonal(x, 1 if is_unit else diagonal)
    sds = np.sqrt(np.where(diagonal > 0, diagonal, np.nan))
    if len(faults := np.argwhere(~(np.abs(x) <= np.outer(sds, sds) * (1 + _SLACK)))):
        i, j = (np.isnan(sds).argmax(),) * 2 if np.isnan(sds).any() else faults[0]
        raise InputError(
            "the data are a symmetric matrix, but not of correlations, covariances or distances: "
            f"{names[i]!r} with {names[j]!r} is {x[i, j]:g}. Correct it. {_AS_ROWS}"
        )
    return "correlation" if is_unit else "covariance"
