"""A matrix, a table, distances or a named vector that R saved, as R's own data frame of it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from .r_columns import RColumns
from .source import check_shape


def is_array(reader: RColumns, value: Any) -> bool:
    """Say whether an object has cells in rows and columns."""
    return bool(reader.attribute(value, "dim")) or "dist" in reader.attribute(value, "class")


def array_frame(reader: RColumns, value: Any) -> pd.DataFrame | None:
    """Return an array or a named vector as a frame, or None if it is neither, or not of numbers."""
    cells, classes = reader.vector(value), reader.attribute(value, "class")
    if cells is None or cells.dtype.kind != "f" or "factor" in classes:
        return None
    if "dist" in classes:
        size, labels = int(reader.attribute(value, "Size")[0]), reader.attribute(value, "Labels")
        check_shape(size, size)
        upper = np.zeros((size, size))
        upper[np.triu_indices(size, 1)] = cells
        names = [str(each) for each in labels or range(1, size + 1)]
        return pd.DataFrame(upper + upper.T, names, names)
    shape = [int(size) for size in reader.attribute(value, "dim")]
    if not shape:
        names = reader.attribute(value, "names")
        return pd.DataFrame({"V1": cells.to_numpy()}, list(map(str, names))) if names else None
    if math.prod(shape) != len(cells):
        raise ValueError("an array's cells do not fill its dimensions")
    check_shape(shape[0], math.prod(shape[1:]))
    axes = [list(map(str, reader.texts(each))) for each in reader.attribute(value, "dimnames")]
    axes = axes or [[]] * len(shape)
    if len(shape) == 2 and "table" not in classes:
        names = axes[1] or [f"V{j + 1}" for j in range(shape[1])]
        return pd.DataFrame(cells.to_numpy().reshape(shape, order="F"), axes[0] or None, names)
    titles = reader.attribute(value.attributes.get("dimnames"), "names") or [""] * len(shape)
    places = np.unravel_index(np.arange(len(cells)), shape, order="F")
    margins = [
        pd.Series(
            pd.Categorical.from_codes(codes, labels or [str(j + 1) for j in range(size)]),
            name=title or f"Var{axis + 1}",
        )
        for axis, (codes, labels, size, title) in enumerate(
            zip(places, axes, shape, titles, strict=True)
        )
    ]
    return pd.concat([*margins, cells.rename("Freq")], axis=1)
