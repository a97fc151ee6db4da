"""What the declarations of survival methods share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.formula import model_frame
from ....methods.core.formula.syntax import parse
from ..declaration import Context, Convention
from ..problem import Awkward, Draw, with_missing


def refuse_other_responses(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Refuse a response that is not ``Surv``, and a status that R would drop or take for states."""
    response = parse(options["formula"])[0]
    if response is None or not response.calls("Surv", "survival::Surv"):
        raise InputError("the response must be a Surv, as in Surv(time, status) ~ group.")
    model_frame(f"{response.label} ~ 1", data, subset=options.get("subset"))


def _with_status(change: Callable[[pd.Series], pd.Series]) -> Any:
    def data(context: Context) -> pd.DataFrame | None:
        response = parse(context.options["formula"])[0]
        if response is None or len(response.children) < 2 or response.children[-1].kind != "name":
            return None
        name = response.children[-1].value
        status = context.data[name].astype(float)
        events = status - (status.max() == 2)
        return context.data.assign(**{name: change(events)})

    return data


def _events_only(context: Context) -> pd.DataFrame | None:
    coded = _with_status(lambda events: events)(context)
    if coded is None:
        return None
    response = parse(context.options["formula"])[0]
    assert response is not None
    return coded[coded[response.children[-1].value] == 1]


STATUS_CONVENTIONS = (
    Convention(
        "specification",
        "with every time taken for an event",
        "pass the status, coded 1 for an event and 0 for a censored time.",
        data=_with_status(lambda events: events * 0 + 1),
    ),
    Convention(
        "reference-level",
        "with events and censored times swapped",
        "code the status as 1 for an event and 0 for a censored time.",
        data=_with_status(lambda events: 1 - events),
    ),
    Convention(
        "rows-used",
        "without the censored rows",
        "keep every row, and pass the status.",
        data=_events_only,
    ),
)


def follow_up(draw: Draw, awkward: Collection[Awkward]) -> pd.DataFrame:
    """Draw censored Weibull times for two or three arms, at two centres."""
    rng, n = draw.generator(), draw.integer(60, 300)
    arm = rng.permutation(np.arange(n) % draw.integer(2, 3))
    if "rare_levels" in awkward:
        arm[:2] = 3
    failure = (rng.exponential(size=n) / np.exp(0.2 * arm)) ** (1 / 1.3)
    censoring = rng.uniform(0.05, 3, n)
    unit = 0.1 if "ties" in awkward or draw.flag() else 0.0001
    time = (np.ceil(np.minimum(failure, censoring) / unit) * unit).round(4)
    data = pd.DataFrame(
        {
            "time": time * (1e5 if "extreme_scales" in awkward else 1),
            "status": (failure <= censoring).astype(int),
            "arm": np.array(["control", "Drug", "placebo", "rare"])[arm],
            "centre": rng.integers(1, 3, n),
        }
    )
    return with_missing(data, rng) if "missing" in awkward else data
