"""The declaration of ``loocv``."""

from collections.abc import Collection

from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import rescaling, row_order
from ..regression.shared import LINKS, formula_of, with_two_classes
from ..scales import EXACT, OPTIMISED, N, one
from .shared import EXCHANGED_RATES, PROPORTION, RATES

_PROBABILITY = Rule(Kind.OPTIMISED, one)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a binary model of few rows, since R fits it once for each."""
    drawn = predictors(draw, awkward, rows=(45, 70))
    options = draw.some(link=LINKS, threshold=[0.3])
    return Problem(with_two_classes(draw, drawn), {"formula": formula_of(drawn.terms)} | options)


METHOD = Method(
    "loocv",
    "roc",
    "Leave-one-out cross-validation of a binary model",
    "stats::glm.fit",
    (
        N,
        Quantity("predictions", _PROBABILITY, row_level=True),
        Quantity("auc", PROPORTION),
        Quantity("apparent_auc", PROPORTION),
        Quantity("brier", OPTIMISED),
        Quantity("confusion", EXACT),
        *RATES,
    ),
    conventions=(
        Convention(
            "rows-used",
            "when each row is predicted by the fit to all rows, itself included",
            "refit the model without the row that is being predicted.",
            options={"held": False},
        ),
        Convention(
            "penalty",
            "with scikit-learn's ridge penalty (C = 1) in every fold",
            "turn the penalty off: LogisticRegression(C=np.inf).",
            options={"ridge": 1.0},
        ),
        Convention(
            "parameterisation",
            "with the observed class in the confusion matrix's rows",
            "transpose it: rows are predicted classes, and scikit-learn's are observed ones.",
            transform=lambda case: {"confusion": case.r["confusion"].T},
        ),
        EXCHANGED_RATES,
    ),
    properties=(row_order(), rescaling("predictions", "auc", "brier", "confusion")),
    strategy=_problem,
)
