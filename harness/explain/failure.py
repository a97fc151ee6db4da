"""Recognise a Python fit that failed, which no change to R's side could explain."""

import numpy as np

from ...methods.core.errors import listed
from ...methods.core.na import is_na
from ..base.values import cells
from ..compare.sides import Comparison
from ..model.findings import Cause, QuantityReport
from .evidence import ESTIMATES

_DIVERGED = 1e6
"""How many times R's log-likelihood no fit of the same data comes to, whatever its model."""
_FIX = (
    "read Python's warnings, and look for missing values. If an optimiser diverged, rescale large "
    "predictors, or give it other starting values or another method."
)
_OF_A_TEST = "look for missing values: R leaves them out, and scipy needs nan_policy='omit' to."
_OF_GAPS = "R has NA in only some cells. Leave out missing values, which can spread to the rest."


def python_failure(comparison: Comparison) -> Cause | None:
    """Return the cause if Python's estimates are no numbers, or its optimiser diverged."""
    judged = comparison.quantities
    telling = [x for x in judged.values() if not x.quantity.bookkeeping and x.python is not None]
    estimates = [each for each in telling if each.name in (*ESTIMATES, "loadings")]
    failed = [each.name for each in estimates if _has_no_number(each)]
    if all(_has_no_number(each) and np.isnan(cells(each.python)[0]).all() for each in telling):
        failed = [each.name for each in telling]
    if failed:
        text = f"Python gives NaN or infinity for {listed(failed, 4)}, where R has finite values."
        gappy = any(is_na(cells(judged[name].r)[0]).any() for name in failed)
        fix = _FIX if "loglik" in comparison.answer.values else _OF_A_TEST
        return Cause("python-failed", text, _OF_GAPS if gappy else fix)
    ours, theirs = comparison.python.get("loglik"), comparison.answer.values.get("loglik")
    if not (isinstance(ours, float) and isinstance(theirs, float)):
        return None
    if any(each.verdict == "differ" for each in estimates) and -ours > _DIVERGED * max(
        abs(theirs), 1
    ):
        text = f"Python's fit diverged: its log-likelihood is {ours:.4g}, and R's {theirs:.4g}."
        return Cause("python-failed", text, _FIX)
    return None


def _has_no_number(judged: QuantityReport) -> bool:
    if judged.failing is None:
        return False
    (ours, texts), theirs = cells(judged.python), cells(judged.r)[0]
    if texts is not None or not ours.shape == theirs.shape == judged.failing.shape:
        return False
    # NA marks an aliased term, and an infinite theta the Poisson limit: neither is a failure.
    absent = np.isnan(ours) if judged.name.startswith("theta") else ~np.isfinite(ours)
    return bool((absent & ~is_na(ours) & np.isfinite(theirs) & judged.failing).any())
