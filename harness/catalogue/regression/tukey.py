"""The declaration of ``tukey``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.options import lacks
from ....methods.core.rtypes.columns import quote_name
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Formula, Subset, frame_of
from ..problem import Awkward, Draw, Problem, with_missing
from ..properties import common_rescaling, row_order
from ..scales import N, interval, one, p_value, quantity
from .design import factors_of, require_numeric_response


@lacks(ordered="It only turns and sorts the pairs, so leave it out.")
@dataclass(frozen=True)
class Options:
    formula: Formula
    which: str | None = None
    conf_level: float = 0.95
    subset: Subset | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    frame = frame_of(data, options)
    require_numeric_response(frame, "tukey")
    factors = {*factors_of(frame), *map(quote_name, factors_of(frame))}
    design, which = frame.design, options.get("which")
    terms = [x for x, y in zip(design.terms, design.term_variables, strict=True) if {*y} <= factors]
    if not terms:
        raise InputError(
            "tukey compares the levels of a factor. For numeric codes, write y ~ factor(group).",
            option="formula",
        )
    if which is not None and which not in terms:
        raise InputError(f"which must be one of {', '.join(terms)}.", option="which")
    if not 0 < (options.get("conf_level") or 0.95) < 1:
        raise InputError("conf_level must be between 0 and 1.", option="conf_level")


def _negated(name: str, value: Any) -> Any:
    if name == "conf_int":
        return -value.iloc[:, ::-1].set_axis(value.columns, axis=1)
    return -value if name in ("estimate", "statistic") else value


def _in_rs_direction(python: Values, r: Values) -> tuple[Values, list[str]]:
    """A pair labelled a-b is minus b-a. Levels may themselves hold a hyphen."""
    pairs = set(getattr(r.get("estimate"), "index", ()))
    turned = {f"{x[i + 1 :]}-{x[:i]}": x for x in pairs for i in range(len(x)) if x[i] == "-"}
    aligned = {}
    for name, value in python.items():
        if np.ndim(value) and (back := value.index.isin(turned.keys() - pairs)).any():
            others = _negated(name, value[back]).rename(index=turned)
            aligned[name] = pd.concat([value[~back], others])
    said = ["Pairs that Python labels the other way round were turned."] * bool(aligned)
    return {**python, **aligned}, said


def _without_blocks(context: Context) -> Mapping[str, Any] | None:
    which = context.options["which"]
    frame = frame_of(context.data, context.options)
    has_blocks = which and len(frame.design.terms) > 1
    return {"formula": f"{frame.response_label} ~ {which}"} if has_blocks else None


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    rng, n = draw.generator(), draw.integer(12, 60)
    codes = rng.permutation(np.arange(n) % draw.integer(2, 4))
    y = (0.2 * codes + rng.normal(size=n)).round(1 if "ties" in awkward else 4)
    data = pd.DataFrame({"y": y, "g": np.array(["control", "Drug", "low-dose", "placebo"])[codes]})
    data = with_missing(data, rng) if "missing" in awkward else data
    return Problem(data, {"formula": "y ~ g", **draw.some(conf_level=[0.9, 0.99])})


METHOD = Method(
    "tukey",
    "regression",
    "Tukey's honest significant differences: post hoc comparisons of all pairs of means",
    "stats::TukeyHSD",
    (
        N,
        Quantity("estimate", Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign")),
        Quantity("se", Rule(Kind.CLOSED_FORM)),
        Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
        # R and scipy integrate the distribution function, and differ by up to 5e-9.
        Quantity("p", Rule(Kind.APPROXIMATED, p_value, floor=1e-8, conclusion="p")),
        Quantity(
            "conf_int", Rule(Kind.APPROXIMATED, interval("estimate", "se"), conclusion="sign")
        ),
    ),
    align=_in_rs_direction,
    conventions=(
        Convention(
            "parameterisation",
            "with each difference taken the other way round",
            "subtract the earlier level's mean from the later one's.",
            transform=lambda context: {
                name: _negated(name, context.r[name])
                for name in ("estimate", "statistic", "conf_int")
            },
        ),
        Convention(
            "specification",
            "with the model's other terms ignored, so that their variation counts as error",
            "take the error variance from the whole model. Python's Tukey tests are one-way.",
            options=_without_blocks,
        ),
    ),
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(), common_rescaling("p")),
    strategy=_problem,
)
