"""The declaration of ``kruskal``."""

from dataclasses import dataclass

from scipy.special import chdtrc

from ..declaration import Context, Convention, Method, Values
from ..inputs import Formula, Subset
from ..problem import Problem
from ..properties import relabelled_levels, row_order
from ..scales import N
from .shared import CHI_SQUARE, DF, P, grouped, refuse_ungrouped, several_groups


@dataclass(frozen=True)
class Options:
    formula: Formula
    subset: Subset | None = None


def _ignoring_ties(context: Context) -> Values:
    ranks = grouped(context.data, context.options)[0].rank()
    statistic = context.r["statistic"] * ranks.var() / (len(ranks) * (len(ranks) + 1) / 12)
    return {"statistic": statistic, "p": chdtrc(context.r["df"], statistic)}


METHOD = Method(
    "kruskal",
    "htests",
    "The Kruskal-Wallis rank test of several groups",
    "stats::kruskal.test",
    (N, CHI_SQUARE, DF, P),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "ties",
            "without the correction for ties",
            "divide the statistic by scipy.stats.tiecorrect of the ranks.",
            transform=_ignoring_ties,
        ),
    ),
    properties=(row_order(), relabelled_levels("statistic", "p")),
    refuse=refuse_ungrouped,
    strategy=lambda draw, awkward: Problem(several_groups(draw, awkward), {"formula": "a ~ g"}),
)
