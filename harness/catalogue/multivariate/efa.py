"""The declaration of ``efa``."""

from collections.abc import Collection

import numpy as np

from ....methods.core.rtypes.columns import numeric_columns
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..scales import EXACT, OPTIMISED_P, N, one
from .factors import (
    ALIGNMENT,
    ANY_ROTATION,
    PROPERTIES,
    SHARED_CONVENTIONS,
    as_matrix,
    indicators,
    other_option,
    restate_matrix,
    rotations,
    solution_quantities,
)


def _in_data_units(context: Context) -> Values:
    r = context.r
    variances = numeric_columns(context.data, context.options["columns"]).var(ddof=0).to_numpy()
    return {
        "loadings": r["loadings"].mul(np.sqrt(variances), axis=0),
        "communality": r["communality"] * variances,
        "uniquenesses": r["uniquenesses"] * variances,
    }


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw indicators of a few factors, an extraction and a rotation."""
    data, k = indicators(draw, awkward)
    # A singular matrix has no likelihood.
    fm = draw.choice(["minres", "pa", *([] if "collinearity" in awkward else ["ml"])])
    options = {"nfactors": k, "rotate": draw.choice(rotations()), "fm": fm}
    return Problem(data, options | draw.some(scores=["tenBerge"]))


METHOD = Method(
    "efa",
    "multivariate",
    "Exploratory factor analysis by minimum residuals, likelihood or principal axes",
    "psych::fa",
    (
        N,
        *solution_quantities(Kind.OPTIMISED),
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        Quantity("dof", EXACT, bookkeeping=True),
        Quantity("p", OPTIMISED_P),
    ),
    align=ALIGNMENT,
    properties=PROPERTIES,
    restarts=True,
    conventions=(
        *SHARED_CONVENTIONS,
        *(
            other_option("fm", fm, f'with fm = "{fm}"', "Use the same method of extraction.")
            for fm in ("ml", "minres", "pa")
        ),
        Convention(
            "parameterisation",
            "in the units of the data, with divisor N; psych analyses correlations",
            "Divide each row of the loadings by its column's SD, with ddof=0.",
            transform=_in_data_units,
        ),
        other_option(
            "scores",
            "Bartlett",
            "with Bartlett's scores; psych's default is regression scores",
            'Ask for regression scores: factor_scoring(method="regression") in statsmodels.',
        ),
        ANY_ROTATION,
    ),
    restate=restate_matrix,
    strategy=_problem,
    summarise=as_matrix,
)
