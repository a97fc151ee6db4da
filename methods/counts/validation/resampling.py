"""The resamples, drawn as R draws them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Ints
from ...core.numerics.rng import RStream


class Resample(NamedTuple):
    """The rows to fit on, by position and with repeats."""

    name: str
    rows: Ints
    is_fold: bool
    """The fit is tested on the other rows. A bootstrap fit is tested on all rows."""


def resamples(n: int, bootstraps: int, folds: int, repeats: int, seed: int) -> Iterator[Resample]:
    """Yield ``sample(n, replace = TRUE)`` for each bootstrap, and then the folds of each repeat.

    A repeat's folds are ``sample(rep_len(1:folds, n))``.
    """
    stream = RStream(seed)
    for b in range(bootstraps):
        yield Resample(f"bootstrap {b + 1}", stream.sample(n, replace=True), is_fold=False)
    for repeat in range(repeats):
        fold_of = stream.sample(n) % folds
        for fold in range(folds):
            name = f"repeat {repeat + 1} fold {fold + 1}"
            yield Resample(name, np.flatnonzero(fold_of != fold), is_fold=True)
