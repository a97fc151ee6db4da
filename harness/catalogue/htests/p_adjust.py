"""The declaration of ``p_adjust``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.na import NA
from ....methods.core.options import Spellings
from ....methods.core.rtypes.columns import numeric_columns, row_name
from ..alignment import nan_as_missing
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Column, NumericColumn
from ..problem import Awkward, Draw, Problem, with_missing
from ..properties import row_order
from ..scales import N


@dataclass(frozen=True)
class Options:
    p: NumericColumn
    method: Annotated[
        Literal["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"], Spellings()
    ] = "holm"
    n: int | None = None
    by: Column | None = None
    alpha: float = 0.05


SPELLINGS = {
    "holm": "holm",
    "bonferroni": "bonferroni",
    "BH": "fdr_bh",
    "BY": "fdr_by",
    "hochberg": "simes-hochberg",
    "hommel": "hommel",
}


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    name, by = options["p"], options.get("by")
    p = numeric_columns(data, [name]).to_numpy().ravel()
    if (outside := np.flatnonzero((p < 0) | (p > 1))).size:
        at = int(outside[0])
        message = f": {name!r} is {p[at]:g}, but a p-value is between 0 and 1."
        raise InputError(row_name(at) + message, column=name)
    if not (present := int(np.isfinite(p).sum())):
        raise InputError(f"column {name!r} holds no p-value.", column=name)
    if by is not None and data[by].hasnans:
        raise InputError(f"column {by!r} has missing values. Give each test a family.", column=by)
    largest = present if by is None else data[name].groupby(data[by].to_numpy()).count().max()
    if options.get("n") is not None and options["n"] < largest:
        raise InputError(f"n is {options['n']}, but there are {largest} p-values.", option="n")


def _align(python: Values, r: Values) -> tuple[Values, list[str]]:
    """Python may leave out the tests that have no p-value, where R keeps their places."""
    aligned, adjusted = dict(python), r.get("adjusted")
    if not isinstance(adjusted, pd.Series) or not adjusted.hasnans:
        return aligned, []
    present = adjusted.dropna().index
    for name, absent in (("adjusted", np.nan), ("reject", 0.0)):
        if isinstance(value := aligned.get(name), pd.Series) and value.index.equals(present):
            aligned[name] = value.reindex(adjusted.index, fill_value=absent)
    return nan_as_missing(aligned, r)


def _spread_of_missing(context: Context) -> Values | None:
    adjusted = context.r["adjusted"]
    missing = pd.Series(np.full(len(adjusted), NA), adjusted.index)
    return {"adjusted": missing} if adjusted.hasnans else None


def _counting_missing(context: Context) -> Mapping[str, Any] | None:
    applies = context.options["by"] is None and context.r["adjusted"].hasnans
    return {"n": len(context.data)} if applies else None


def _without_monotone_step(context: Context) -> Values | None:
    """Code by hand ranks ties in any way, and may not cap at 1, so take the nearest form."""
    options, adjusted = context.options, context.r["adjusted"]
    if options["method"] not in ("BH", "fdr"):
        return None
    p = numeric_columns(context.data, [options["p"]]).iloc[:, 0].set_axis(adjusted.index)
    by = np.zeros(len(p)) if options["by"] is None else context.data[options["by"]].to_numpy()
    scaled = p * (options["n"] or p.groupby(by).transform("count"))
    forms = [
        (scaled / p.groupby(by).rank(method=ties)).clip(upper=cap)
        for ties in ("first", "average", "max", "min")
        for cap in (1, np.inf)
    ]
    raw = min(forms, key=lambda form: (form - context.python["adjusted"]).abs().sum())
    known = adjusted.notna()
    return {
        "adjusted": adjusted.mask(known, raw),
        "reject": context.r["reject"].mask(known, (raw <= options["alpha"]).astype(float)),
    }


def _at_alpha(context: Context) -> Values | None:
    level = np.isclose(context.r["adjusted"], context.options["alpha"], 1e-12, 0)
    return {"reject": context.r["reject"].mask(level, context.python["reject"])}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw p-values of which some are small."""
    rng, n = draw.generator(), draw.integer(5, 60)
    p = rng.random(n) ** rng.choice([1, 40 if "extreme_scales" in awkward else 8], n)
    data = pd.DataFrame({"p": p.round(2) if "ties" in awkward else p})
    options = draw.some(method=list(SPELLINGS), alpha=[0.1])
    return Problem(with_missing(data, rng) if "missing" in awkward else data, {"p": "p", **options})


METHOD = Method(
    "p_adjust",
    "htests",
    "P-values adjusted for multiple comparisons: Bonferroni, Holm, false discovery rate (FDR)",
    "stats::p.adjust",
    (
        N,
        Quantity("adjusted", Rule(Kind.CLOSED_FORM, conclusion="p"), row_level=True),
        Quantity("reject", Rule(Kind.EXACT), row_level=True),
    ),
    options=Options,
    library="statsmodels",
    refuse=_refuse,
    align=_align,
    conventions=(
        Convention(
            "rows-used",
            "when a missing p-value makes every adjusted one missing; p.adjust leaves it out",
            "adjust only the p-values that are present.",
            transform=_spread_of_missing,
        ),
        Convention(
            "rows-used",
            "with missing p-values counted among the tests; p.adjust leaves them out",
            "adjust only the p-values that are present.",
            options=_counting_missing,
        ),
        *(
            Convention(
                "default-option",
                f'with method = "{ours}"',
                f"use the same method on both sides. statsmodels calls this one {theirs!r}.",
                options={"method": ours},
            )
            for ours, theirs in SPELLINGS.items()
        ),
        Convention(
            "default-option",
            "with the Holm-Sidak adjustment, which is statsmodels' default and not in p.adjust",
            "name the method, as in multipletests(p, method='holm').",
            options={"sidak": "step-down"},
            name="holm-sidak",
        ),
        Convention(
            "default-option",
            "with Sidak's adjustment, which is not in p.adjust",
            "use one of R's methods, such as 'bonferroni'.",
            options={"sidak": "single-step"},
            name="sidak",
        ),
        Convention(
            "default-option",
            "with each p-value only multiplied by n over its rank; BH then takes the running "
            "minimum from the largest down",
            "use multipletests(p, method='fdr_bh') or scipy's false_discovery_control.",
            transform=_without_monotone_step,
        ),
        Convention(
            "ties",
            "when rounding decides a test whose adjusted p-value equals alpha",
            "round the adjusted p-values to 12 digits, and reject where they are at most alpha.",
            transform=_at_alpha,
        ),
    ),
    properties=(row_order(),),
    strategy=_problem,
)
