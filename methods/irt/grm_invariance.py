"""Test whether items measure the same way at two occasions."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..core.errors import InputError
from ..core.method import method
from .covariates import read_covariates, usable_rows
from .longitudinal import LongitudinalFit, fit_two_occasions
from .model import chosen_priors
from .pairs import named, pair_items, read_both
from .responses import Merge
from .sampler import Schedule


@method
def grm_invariance(
    data: pd.DataFrame,
    *,
    items: Sequence[str],
    followup: Sequence[str],
    anchors: Sequence[str],
    merge: Merge = None,
    priors: Mapping[str, float] | None = None,
    draws: int = 1000,
    warmup: int = 300,
    chains: int = 4,
    seed: int = 1,
    jobs: int | None = None,
) -> LongitudinalFit:
    """Estimate how far each item's parameters drift between two occasions.

    ``items`` and ``followup`` are the same items' columns at the two occasions, in the same order.
    Those in ``anchors`` keep their parameters, which puts both occasions on one scale.
    """
    schedule, sds = Schedule(draws, warmup, chains, seed, jobs), chosen_priors(priors)
    answers = read_both(data, items, followup, merge)
    free = ~named("anchors", anchors, items, followup)
    if not free.any():
        raise InputError("every item is an anchor, so none is left to test. Name fewer `anchors`.")
    rows, notes = usable_rows(data, answers, [])
    nothing = read_covariates(None, data.iloc[rows], answers)
    return fit_two_occasions(
        pair_items(answers, rows, free),
        (nothing, nothing),
        None,
        index=data.index[rows],
        notes=notes,
        priors=sds,
        schedule=schedule,
    )
