"""Times to an event, as libraries take them and as R is given them."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Flags
from ..methods.core.formula.terms import Terms
from ..methods.core.na import NA
from ..methods.core.rtypes.columns import as_factor, quote_name
from .adapter import Unsupported
from .expressions import NotRewritable
from .formulas import Formula
from .model_data import ModelData, from_matrix
from .patsy_terms import from_patsy
from .script import call, literal

NOT_REACHED = "A median or limit that is not reached was read as NA."


def follow_up(
    time: Any, status: Any = None, entry: Any = None, model: ModelData | None = None
) -> ModelData:
    """Give a model, or else an empty one, the response ``Surv(entry, time, status)``."""
    size = np.size(time)
    model = model or ModelData(pd.DataFrame(index=range(size)), np.ones(size, dtype=bool))
    given = {"entry": entry, "time": time, "status": np.ones(size) if status is None else status}
    names = []
    for role, values in ((role, x) for role, x in given.items() if x is not None):
        if np.asarray(values).dtype.kind in "mM":
            raise Unsupported("R needs times as numbers. Divide them by a unit, such as a day.")
        numbers = np.asarray(values, dtype=float).ravel()
        codes = set(np.unique(numbers[~np.isnan(numbers)])) if role == "status" else set()
        if not (codes <= {0, 1} or codes <= {1, 2}):
            raise Unsupported("its status is not coded 0 and 1. Name the event of interest.")
        names.append(quote_name(model.add(name_of(values, role), numbers)))
    model.response = f"Surv({', '.join(names)})"
    return model


def name_of(values: Any, otherwise: str) -> str:
    """Return a Series' own name, if it has one."""
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name not in ("", ".") else otherwise


def group_columns(model: Formula) -> list[str]:
    """Return the names of the columns whose combinations are a formula's groups."""
    model.no_offset()
    terms: Terms = model.parts[0]
    if any(len(term) > 1 for term in terms.terms):
        model.script.refuse("an interaction", "Join the groupings with +.")
    return [model.name(terms.variables[place]) for (place,) in terms.terms]


def group_numbers(columns: Sequence[str]) -> str:
    """Write the code that numbers the combinations of some columns."""
    return f"{call('data.groupby', by=columns)}.ngroup()"


def write_curves(model: Formula, fit: str) -> None:
    """Leave in ``result`` a fit to ``data``, or a list of one for each group, in R's order."""
    script = model.script
    if model.parts[0].specials:
        script.refuse("strata()", "Write the column alone.")
    columns = group_columns(model)
    if not columns:
        script.add(f"result = {fit}")
        return
    keys = script.run()["data"][columns].drop_duplicates()
    keys = keys.sort_values(columns, key=lambda values: as_factor(values).cat.codes)
    script.add(
        f"groups = dict(list(data.groupby({literal(columns)}, observed=True)))",
        f"keys = {literal(keys.itertuples(index=False))}",
        f"result = [{fit} for data in (groups[tuple(key)] for key in keys)]",
    )


def stacked_curves(curves: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Join each group's quantities. ``se`` and ``conf_int`` end where a curve reaches zero."""
    steps = [each["curve"].assign(group=number) for number, each in enumerate(curves, 1)]
    alive = np.concatenate([each["surv"].cummin() > 0 for each in steps])
    values = {name: sum(each[name] for each in curves) for name in ("n", "n_events")}
    values["curve"] = pd.concat(steps, ignore_index=True)
    for name in curves[0].keys() & {"se", "conf_int"}:
        values[name] = pd.concat([each[name] for each in curves])[alive].reset_index(drop=True)
    middle = np.array([[each["median"], *each["median_ci"]] for each in curves], dtype=float)
    middle = np.where(np.isfinite(middle), middle, NA)
    values["median"] = pd.Series(middle[:, 0])
    values["median_ci"] = pd.DataFrame(middle[:, 1:], columns=["lower", "upper"])
    return values


def hazard_predictors(design: Any, frame: Any, used: Flags, matrix: pd.DataFrame) -> ModelData:
    """Return R's terms for a Cox model's matrix. ``design`` is patsy's account of it, if any."""
    import patsy

    with suppress(NotRewritable, ValueError, TypeError, LookupError, AttributeError):
        # Factors are coded as if there were the intercept that the baseline hazard absorbs.
        names = ["Intercept", *(name for name in design.column_names if name != "Intercept")]
        codings = OrderedDict({patsy.INTERCEPT: [patsy.SubtermInfo((), {}, 1)]})
        whole = patsy.DesignInfo(names, design.factor_infos, codings | design.term_codings)
        model = from_patsy(whole, frame, used, matrix.assign(Intercept=1.0)[names].to_numpy())
        model.labels = [model.labels[names.index(name)] for name in matrix]
        return model
    return from_matrix(matrix, intercept=True, index=matrix.index)
