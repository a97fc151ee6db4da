"""Explain how a trait changes between two occasions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.arrays import Flags
from ..core.errors import InputError
from ..core.method import formula_may_lead, method
from .covariates import Covariates, read_covariates, usable_rows
from .longitudinal import LongitudinalFit, fit_two_occasions
from .model import chosen_priors
from .occasion import one_occasion
from .pairs import named, pair_items, read_both
from .responses import Merge
from .sampler import Schedule


@formula_may_lead
@method
@documented(read_both, one_occasion, Schedule)
def grm_change(
    data: pd.DataFrame,
    *,
    items: Sequence[str],
    followup: Sequence[str],
    formula: str = "~ 1",
    followup_formula: str | None = None,
    model: Literal[1, 2, 3] = 1,
    anchors: Sequence[str] | None = None,
    drifting: Sequence[str] | None = None,
    merge: Merge = None,
    priors: Mapping[str, float] | None = None,
    draws: int = 1000,
    warmup: int = 300,
    chains: int = 4,
    seed: int = 1,
    jobs: int | None = None,
) -> LongitudinalFit:
    """Sample a graded response model that explains how a trait changes between two occasions.

    Args:
        formula: The covariates at baseline, such as ``"~ age + sex"``. By default, none.
        followup_formula: The covariates at follow-up, for models 2 and 3.
        model: 1 explains the change by ``formula``. 2 explains it by ``followup_formula`` less
            ``formula``, column by column; given alone, ``formula`` holds the changes. Both name the
            effects ``change[x]``. 3 explains each occasion by its own formula, by default the same,
            as ``baseline[x]`` and ``followup[x]``.
        anchors: The items that keep their parameters at follow-up.
        drifting: The items that have their own parameters at follow-up. By default all that are not
            ``anchors`` or, without those, none.

    Example:
        >>> import rparity
        >>> pilot = rparity.load_data("builtin:quality-of-life-pilot")
        >>> items, followup = ["g1_12", "g3_12", "g5_12"], ["g1_15", "g3_15", "g5_15"]
        >>> fit = rparity.methods.grm_change(
        ...     "~ sex", pilot, items=items, followup=followup, merge=[2, 3, 4], draws=300
        ... )
        >>> list(fit.coefficients.index)
        ['change[(Intercept)]', 'change[sexgirl]']
    """
    schedule, sds = Schedule(draws, warmup, chains, seed, jobs), chosen_priors(priors)
    if model == 1 and followup_formula is not None:
        raise InputError(
            "model 1 uses only baseline covariates. Drop followup_formula, or use model 2 or 3."
        )
    answers = read_both(data, items, followup, merge)
    free = _may_drift(items, followup, anchors, drifting)
    rows, notes = usable_rows(data, answers, [formula, followup_formula])
    first = second = read_covariates(formula, data.iloc[rows], answers)
    if followup_formula is not None:
        second = read_covariates(followup_formula, data.iloc[rows], answers)
        if model == 2:
            first = second = _changes(first, second)
    return fit_two_occasions(
        pair_items(answers, rows, free),
        (first, second),
        "followup" if model == 3 else "change",
        index=data.index[rows],
        notes=notes,
        priors=sds,
        schedule=schedule,
    )


def _may_drift(
    items: Sequence[str],
    followup: Sequence[str],
    anchors: Sequence[str] | None,
    drifting: Sequence[str] | None,
) -> Flags:
    fixed = named("anchors", () if anchors is None else anchors, items, followup)
    if drifting is None:
        return ~fixed & (anchors is not None)
    free = named("drifting", drifting, items, followup)
    if (both := fixed & free).any():
        name = list(items)[int(both.argmax())]
        raise InputError(f"{name!r} is in both `anchors` and `drifting`. Take it out of one.")
    return free


def _changes(first: Covariates, second: Covariates) -> Covariates:
    levels = [[list(coding.index) for coding in each.codings.values()] for each in (first, second)]
    if not np.array_equal(first.assign, second.assign) or levels[0] != levels[1]:
        raise InputError(
            "model 2 subtracts formula from followup_formula column by column, but they give "
            f"{first.names} and {second.names}. List the same covariates in the same order, "
            "and give factors the same levels."
        )
    return replace(first, matrix=second.matrix - first.matrix)
