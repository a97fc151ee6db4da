"""How much a difference matters."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..base.values import Value, cells
from ..catalogue.declaration import Values
from ..model.case import Severity
from ..model.findings import Cause, QuantityReport

_OF_A_STANDARD_ERROR = 0.01
_DIGITS_WITHOUT_ONE = 3
_OF_STOPPING = ("python-stopped-early", "r-stopped-early", "r-standard-errors")
_LOGGED = ("odds_ratio", "rate_ratio", "hazard_ratio", "ratio")
_OF_COEFFICIENTS = ("coef", "wald", "profile", "conf_int", "estimate", *_LOGGED)


def severity(
    quantities: Mapping[str, QuantityReport], r: Values, causes: Sequence[Cause], misprinted: bool
) -> Severity:
    """Grade a case that differs."""
    if any(each.conclusions for each in quantities.values()):
        return "conclusion"
    own = [cause for cause in causes if not cause.about_r]
    harmless = bool(own) and all(x.rounding or x.code in _OF_STOPPING for x in own)
    differing = [each for each in quantities.values() if each.verdict == "differ"]
    small = not misprinted and all(_is_small(each, r) for each in differing)
    return "negligible" if harmless and small else "material"


def _is_small(judged: QuantityReport, r: Values) -> bool:
    if judged.problem or judged.digits is None or judged.failing is None:
        return False
    se = _standard_errors(judged.name, judged.r, r)
    ours, theirs = cells(judged.python)[0], cells(judged.r)[0]
    if se is None or not ours.shape == theirs.shape == judged.failing.shape:
        return judged.digits >= _DIGITS_WITHOUT_ONE
    with np.errstate(all="ignore"):
        gap = np.log(ours / theirs) if judged.name.startswith(_LOGGED) else ours - theirs
        limit = np.where(np.isfinite(se), _OF_A_STANDARD_ERROR * se, 0.0)
        return bool((np.abs(gap) <= limit)[judged.failing].all())


def _standard_errors(name: str, value: Value, r: Values) -> np.ndarray | None:
    """Return the standard error of each cell of an estimate or of its interval, if R gives one."""
    stem = name.removesuffix("_ci")
    names = [f"{stem}_se", f"se_{stem}", *["se"] * (stem in _OF_COEFFICIENTS)]
    se = next((r[each] for each in names if each in r), None)
    if se is None or np.ndim(se) > np.ndim(value):
        return None
    if np.ndim(se) == 0:
        return np.asarray(se, dtype=float)
    if se.ndim == value.ndim:
        return np.asarray(se.reindex_like(value), dtype=float)
    return np.asarray(se.reindex(value.index), dtype=float)[:, None]
