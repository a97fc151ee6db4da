"""Identify data in a way that survives a change in the last bit, and no larger one.

Hashing rounded values would not do: among many cells, some always sit on a rounding edge. So a
numeric column is known by a few weighted sums, which are compared with a tolerance, and by the
exact pattern of its ties and gaps, on which rank methods depend.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Floats
from ...methods.core.contrasts import contrasts_of
from ...reference.transfer.outgoing import has_row_names

Fingerprint = Mapping[str, Any]

_SUMS = 3
_NOISE = 1e-13
"""Of a cell, relative to the larger of it and the column's typical size: some 500 last bits."""


def fingerprint(frame: pd.DataFrame) -> Fingerprint:
    """Return a small description of the data that holds none of its cells."""
    weights = _weights(len(frame))
    columns = {str(name): _column(column, weights) for name, column in frame.items()}
    for name in columns:
        if stored := contrasts_of(frame, name):
            rounded = (np.round(stored["columns"], 10) + 0.0).tolist()
            columns[name]["contrasts"] = _digest([], [stored["names"], rounded])
    names = _digest([], frame.index.to_list()) if has_row_names(frame) else None
    return {"rows": len(frame), "columns": columns, "row_names": names}


def difference(recorded: Fingerprint, current: Fingerprint) -> str | None:
    """Say how the data have changed, or return None if they have not."""
    if recorded["rows"] != current["rows"]:
        return f"it had {recorded['rows']} rows and now has {current['rows']}"
    if list(recorded["columns"]) != list(current["columns"]):
        return "its columns are not the same"
    if recorded.get("row_names", current["row_names"]) != current["row_names"]:
        return "its rows have other names"
    allowed = _NOISE * math.sqrt(current["rows"])
    for name, old in recorded["columns"].items():
        new = current["columns"][name]
        if old.get("contrasts") != new.get("contrasts"):
            return f"column {name!r} has other contrasts"
        if old["pattern"] != new["pattern"] or not (
            math.isclose(old.get("size", 0), new.get("size", 0), rel_tol=_NOISE)
            and np.allclose(old.get("sums", 0), new.get("sums", 0), rtol=0, atol=allowed)
        ):
            return f"column {name!r} has other values"
    return None


def _column(column: pd.Series, weights: Floats) -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [str(level) for level in column.cat.categories]
        return {"pattern": _digest(column.cat.codes, [levels, bool(column.cat.ordered)])}
    if column.dtype.kind not in "iuf":
        codes, distinct = pd.factorize(column)
        return {"pattern": _digest(codes, [str(each) for each in distinct])}
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(numbers)
    pattern = _digest(pd.factorize(numbers)[0], np.flatnonzero(infinite).tolist())
    finite = np.where(np.isfinite(numbers), numbers, 0.0)
    sizes = np.abs(finite[finite != 0])
    # A geometric mean, and the inverse sinh, keep one huge cell from hiding changes in the rest.
    size = float(np.exp(np.log(sizes[sizes > 1e-290]).mean())) if (sizes > 1e-290).any() else 1.0
    shrunk = np.where(infinite, np.sign(numbers), np.arcsinh(finite / size))
    return {"pattern": pattern, "size": size, "sums": (weights * shrunk).sum(axis=1).tolist()}


def _weights(rows: int) -> Floats:
    """Return weights of random sign and a size from 1 to 2, the same on every machine."""
    stream = hashlib.shake_128(b"rparity fingerprint").digest(2 * _SUMS * rows)
    draws = np.frombuffer(stream, dtype="<i2").reshape(_SUMS, rows) / 32768
    return np.asarray(draws + np.where(draws < 0, -1, 1))


def _digest(codes: Any, extra: Any) -> str:
    content = np.asarray(codes, dtype="<i8").tobytes() + json.dumps(extra).encode()
    return hashlib.sha256(content).hexdigest()[:24]
