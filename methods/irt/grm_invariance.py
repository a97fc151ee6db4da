"""Test whether items measure the same way at two occasions."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...documentation import documented
from ..core.errors import InputError
from ..core.method import method
from .covariates import read_covariates, usable_rows
from .longitudinal import LongitudinalFit, fit_two_occasions
from .model import chosen_priors
from .occasion import one_occasion
from .pairs import named, pair_items, read_both
from .responses import Merge
from .sampler import Schedule


@method
@documented(read_both, one_occasion, Schedule)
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

    Args:
        anchors: The items that keep their parameters, which puts both occasions on one scale. Name
            each by either column. With under three, drift in one would pass for change.

    Example:
        >>> import rparity
        >>> pilot = rparity.load_data("builtin:quality-of-life-pilot")
        >>> names = ["q3", "g1", "g3", "g5"]
        >>> items, followup = [f"{x}_12" for x in names], [f"{x}_15" for x in names]
        >>> fit = rparity.methods.grm_invariance(
        ...     pilot, items=items, followup=followup, anchors=items[1:], merge=[2, 3, 4], draws=600
        ... )
        >>> fit.confirmed
        ['q3_12']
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
