"""The declaration of ``count_scores``."""

from .. import properties as kinds
from ..declaration import Method, Quantity
from ..scales import CLOSED_FORM, LIKELIHOOD, N
from .quantities import ON_THE_SCALE_OF_ONE
from .simulation import any_model

METHOD = Method(
    "count_scores",
    "counts",
    "Proper scoring rules and expected frequencies of a count model",
    "the scoring rules on R's fit",
    (
        N,
        Quantity("scores", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("loglik", LIKELIHOOD),
        Quantity("observed_counts", CLOSED_FORM, bookkeeping=True, separable=True),
        Quantity("expected_counts", ON_THE_SCALE_OF_ONE, separable=True),
    ),
    restarts=True,
    properties=(kinds.row_order(), kinds.relabelled_levels("scores", "loglik")),
    strategy=any_model,
)
