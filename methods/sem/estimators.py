"""Settle the estimator, its errors and its test from the options and the kind of data."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.options import OWN_FUNCTIONS, Spellings
from . import wlsmv
from .diagnosis import has_saturated_model
from .estimate import Solution
from .measures import Measures, fit_measures
from .robust import covariance_and_traces

Estimator = Annotated[
    Literal["default", "ML", "MLM", "MLR", "WLSMV"],
    Spellings({name.lower(): name for name in ("ML", "MLM", "MLR", "WLSMV")}, abbreviated=False),
]
Missing = Literal["listwise", "pairwise", "fiml", "FIML", "ml", "ML", "direct"]
Errors = Literal["default", "standard", "robust.sem", "none"]
TestStatistic = Annotated[
    Literal["default", "standard", "satorra.bentler"],
    Spellings({"Satorra.Bentler": "satorra.bentler"}, abbreviated=False),
]

_MATRIX = "Give the matrix as the data, and the number of observations as n_obs."
LACKING = {
    "estimator": OWN_FUNCTIONS,
    "missing": OWN_FUNCTIONS,
    "se": f'For Huber-White errors use estimator="MLR". There is no bootstrap. {OWN_FUNCTIONS}',
    "test": f'For Yuan and Bentler\'s test use estimator="MLR". {OWN_FUNCTIONS}',
    "sample_cov": _MATRIX,
    "sample_nobs": _MATRIX,
    **dict.fromkeys(
        ("bootstrap", "cluster", "sampling_weights", "sample_mean", "conditional_x", "mimic"),
        OWN_FUNCTIONS,
    ),
}
"""lavaan's options that are not supported, wholly or in some values, each with the way round."""


@dataclass(frozen=True)
class Estimation:
    """The estimator, and those whose errors and whose test are reported."""

    name: str
    errors: str | None
    test: str
    fiml: bool

    def inference(self, solution: Solution) -> tuple[Floats, Measures]:
        """Return the covariance of the estimates, and the measures of fit."""
        if self.name == "WLSMV":
            return wlsmv.covariance_and_measures(solution)
        usable = all(has_saturated_model(group.sample) for group in solution.groups)
        errors = self.errors or self.test
        found = {
            each: covariance_and_traces(solution, each, fiml=self.fiml, usable=usable)
            for each in {errors, self.test}
        }
        measures = fit_measures(solution, found[self.test][1], fiml=self.fiml, usable=usable)
        return found[errors][0], measures


def estimation(
    estimator: str, missing: str, se: str, test: str, *, ordinal: bool, matrix: bool
) -> Estimation:
    """Apply lavaan's defaults, and refuse what does not go together."""
    name = estimator if estimator != "default" else "WLSMV" if ordinal else "ML"
    fiml = missing not in ("listwise", "pairwise")
    if ordinal and (name != "WLSMV" or fiml):
        raise InputError(
            'ordinal variables need estimator="WLSMV", with missing="listwise" or "pairwise". For '
            "maximum likelihood, give them as plain numbers and leave out 'ordered'."
        )
    if not ordinal and (name == "WLSMV" or missing == "pairwise"):
        raise InputError(
            'estimator="WLSMV" and missing="pairwise" are for ordinal variables. Name them in '
            "'ordered'."
        )
    if fiml and name == "MLM":
        raise InputError('estimator "MLM" needs complete rows. With FIML, use estimator="MLR".')
    errors = {"default": name, "standard": "ML", "robust.sem": "MLM", "none": None}[se]
    tested = {"default": name, "standard": "ML", "satorra.bentler": "MLM"}[test]
    if {errors or name, tested} != {name} and (fiml or name != "ML"):
        raise InputError(
            f'{"FIML" if fiml else name} brings its own errors and test. Leave out "se" and "test".'
        )
    if matrix and (fiml or {errors or name, tested} != {"ML"}):
        raise InputError(
            "the data are a matrix, which allows only plain maximum likelihood. Robust errors and "
            "tests, and FIML, need a row for each observation."
        )
    return Estimation(name, errors, tested, fiml)
