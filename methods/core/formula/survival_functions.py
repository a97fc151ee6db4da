"""The functions of R's survival package that a formula may call."""

import numpy as np

from ..arrays import Floats
from ..options import OWN_FUNCTIONS
from ..rtypes.columns import row_name
from ..rtypes.vectors import Factor, Numbers, to_factor
from .factor_functions import combine
from .values import Arguments, Function, Matrix, common_length


def _surv(call: Arguments) -> Matrix:
    counting = "time2" in call and "event" in call
    kind = "counting" if counting else "right"
    if "type" in call and not kind.startswith(call.texts("type")[0] or "?"):
        raise call["type"].error(
            "only Surv(time, event) and Surv(start, stop, event) are supported: not left or "
            f"interval censoring, nor multi-state models. {OWN_FUNCTIONS}"
        )
    times = [call.numbers(name) for name in (("time", "time2") if counting else ("time",))]
    event = next((name for name in ("event", "time2") if name in call), None)
    columns = [*times, _status(call, event) if event else np.ones(1)]
    common_length([Numbers(each) for each in columns], call.node)
    values = np.column_stack(np.broadcast_arrays(*columns))
    if counting:
        # R makes an empty interval missing, so its row is dropped.
        values[values[:, 0] >= values[:, 1], 0] = np.nan
    return Matrix(values, ("start", "stop", "status") if counting else ("time", "status"))


def _status(call: Arguments, name: str) -> Floats:
    given, node = call.vector(name), call[name]
    if isinstance(given, Factor):
        example = f'{node.label} == "{given.levels[-1]}"' if given.levels else "status == 1"
        raise node.error(
            "a factor as the event makes a multi-state model, which is not supported. For one "
            f"kind of event, write it as in {example}. {OWN_FUNCTIONS}"
        )
    status = given.values - (np.nanmax(given.values, initial=0) == 2)
    wrong = np.flatnonzero((status != 0) & (status != 1) & ~np.isnan(status))
    if len(wrong):
        value = given.values[wrong[0]]
        raise node.error(
            "the event must be coded 0 and 1, or 1 and 2, but " + row_name(wrong[0]) + f" has "
            f"{value:g}{' and others have 2' if value == 0 else ''}. "
            f"Name the event of interest, as in {node.label} == 1."
        )
    return np.asarray(status)


def _strata(call: Arguments) -> Factor:
    vectors = call.vectors()
    common_length(vectors, call.node)
    factors = [to_factor(vector) for vector in vectors]
    plain = all(isinstance(each, Factor) for each in vectors) and not any(t for t, _ in call.rest)
    if not call.flag("shortlabel", plain):
        for place, (tag, node) in enumerate(call.rest):
            name = tag or node.label
            labels = [f"{name}={level}" for level in factors[place].levels]
            width = max(map(len, labels), default=0) if place else 0
            factors[place] = factors[place].relabelled([label.ljust(width) for label in labels])
    return combine(factors, (call.texts("sep")[0] if "sep" in call else ", ").join)


SURV: Function = ("time time2 event type", _surv)
SPECIALS: dict[str, Function] = {
    "strata": ("... shortlabel sep", _strata),
    "cluster": ("x", lambda call: call.vector("x")),
}
