"""The declaration of ``friedman``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import chdtrc

from ....methods.core.errors import InputError
from ....methods.core.options import lacks
from ....methods.core.rtypes.columns import numeric_columns
from ..declaration import Context, Convention, Method, Quantity, Values
from ..inputs import NumericColumns
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import N
from .shared import CHI_SQUARE, DF, P, measurements

_WIDE = (
    "Give a row for each subject and a column for each condition, as DataFrame.pivot makes them, "
    "and name those in columns."
)


@lacks(**dict.fromkeys(("formula", "groups", "blocks"), _WIDE))
@dataclass(frozen=True)
class Options:
    columns: NumericColumns


def _complete(data: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    return numeric_columns(data, list(options["columns"])).dropna()


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    if min(_complete(data, options).shape) < 2:
        raise InputError(
            "the test needs two columns and two complete rows. Give a row for each subject, and "
            "a column for each condition."
        )


def _ignoring_ties(context: Context) -> Values:
    ranks = _complete(context.data, context.options).rank(axis=1)
    k = ranks.shape[1]
    shrunk = ranks.var(axis=1).mean() / (k * (k + 1) / 12)
    values = {name: context.r[name] * shrunk for name in ("statistic", "kendall_w")}
    return values | {"p": chdtrc(k - 1, values["statistic"])}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    data = measurements(draw, awkward)
    data["c"] = draw.generator().permutation(data["a"])
    return Problem(data, {"columns": ["a", "b", "c"]})


METHOD = Method(
    "friedman",
    "htests",
    "Friedman's rank test of repeated measurements, with Kendall's W",
    "stats::friedman.test",
    (N, CHI_SQUARE, DF, P, Quantity("kendall_w", CHI_SQUARE.rule)),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "ties",
            "without the correction for ties",
            "use scipy's friedmanchisquare, which corrects for them.",
            transform=_ignoring_ties,
        ),
    ),
    properties=(row_order(),),
    refuse=_refuse,
    strategy=_problem,
)
