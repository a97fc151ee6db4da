"""The declaration of ``aic_table``."""

from collections.abc import Collection

import numpy as np

from .. import properties as kinds
from ..declaration import Method
from ..problem import Awkward, Draw, Problem, predictors
from .shared import PARAMETER_COUNT, RANKING, with_classes


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw nested multinomial or Poisson models."""
    drawn = predictors(draw, awkward, rows=(120, 250), most=2)
    method = draw.choice(["multinom", "poisson"])
    counts = drawn.data.assign(y=drawn.rng.poisson(np.exp(0.5 + drawn.linear)))
    models = {
        f"m{size}": {"method": method, "formula": f"y ~ {' + '.join(drawn.terms[:size]) or 1}"}
        for size in range(len(drawn.terms) + 1)
    }
    options = {"models": models, "rank": draw.choice(["aic", "aicc", "bic"])}
    return Problem(with_classes(drawn, 3) if method == "multinom" else counts, options)


METHOD = Method(
    "aic_table",
    "regression",
    "Models ranked by AIC, AICc or BIC, with Akaike weights",
    "MuMIn::model.sel",
    RANKING,
    conventions=(PARAMETER_COUNT,),
    properties=(kinds.row_order(), kinds.sums_to_one("weight")),
    restarts=True,
    strategy=_problem,
)
