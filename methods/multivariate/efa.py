"""Exploratory factor analysis of a correlation or covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...documentation import documented
from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.limits import FACTOR_WORK, check_limit
from ..core.method import method, takes_summaries
from ..core.options import OWN_FUNCTIONS, lacks
from .factors.correlation import Correlations, Use, rows_or_matrix
from .factors.extraction import LEAST_UNIQUENESS, Extraction, FactorMethod, extract
from .factors.rotation import LACKING, Rotation, rotate_loadings
from .factors.solution import (
    FactorSolution,
    rotation_diagnoses,
    solution_fields,
    undetermined_solution,
)
from .factors.weights import Scores

_PREFIXES = {"minres": "MR", "ml": "ML", "pa": "PA"}
_WIDEST_SD_RATIO = 30
"""Beyond this, least squares on covariances cannot see the smallest variable through rounding."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CommonFactors(FactorSolution):
    """A common factor model, run to convergence.

    Attributes:
        statistic, p: Bartlett's chi-square test of fit; None for a Heywood case, singularity, an
            exact fit, or unknown n.
        dof: Its degrees of freedom.
        heywood: The variables that the factors explain entirely.
    """

    dof: int
    statistic: float | None
    p: float | None
    heywood: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        test = {"chi-square": self.statistic, "df": self.dof, "p": self.p}
        fit = {} if self.statistic is None else {"Test of fit": pd.DataFrame(test, index=[""])}
        return {**super().tables(), **fit}


@method
@takes_summaries
@lacks(**LACKING, fm=OWN_FUNCTIONS, scores=OWN_FUNCTIONS, cor=OWN_FUNCTIONS)
@documented(rows_or_matrix)
def efa(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    nfactors: int = 1,
    rotate: Rotation = "oblimin",
    fm: FactorMethod = "minres",
    use: Use = "pairwise",
    n_obs: int | None = None,
    covar: bool = False,
    scores: Scores = "regression",
) -> CommonFactors:
    """Extract and rotate common factors, as ``psych::fa`` does when it is run to convergence.

    Args:
        nfactors: How many factors to extract.
        rotate: ``"oblimin"`` and ``"promax"`` let the factors correlate. ``"varimax"`` has Kaiser's
            normalisation, and ``"Varimax"`` and ``"quartimax"`` do not.
        fm: Minimum residuals, maximum likelihood or principal axes. The first two keep each
            uniqueness at 0.005 or more.
        scores: How the weights of the factor scores are estimated. Bartlett's and Anderson's cannot
            go with ``covar``.

    Example:
        >>> import rparity
        >>> answers = rparity.load_data("builtin:quality-of-life")
        >>> found = rparity.methods.efa(answers.filter(regex="^g._12"), fm="ml")
        >>> found.dof, found.loadings["ML1"].round(2).tolist()
        (5, [0.61, 0.58, 0.71, 0.65, 0.71])
    """
    if covar and scores in ("Bartlett", "Anderson"):
        raise InputError(
            f"psych's {scores} scores assume variances of 1. Leave out either scores or covar."
        )
    if scores == "Anderson" and nfactors == 1:
        raise InputError('psych has no Anderson scores for one factor. Use "Bartlett".')
    sample = rows_or_matrix(data, columns, use, n_obs, covar)
    return factors_of(sample, nfactors, rotate, fm, scores)


def factors_of(
    sample: Correlations,
    nfactors: int,
    rotate: Rotation,
    fm: FactorMethod,
    scores: Scores = "regression",
) -> CommonFactors:
    """Extract factors from correlations that are already computed."""
    _refuse_impossible(sample, nfactors, fm)
    p = len(sample.names)
    # One minus the squared multiple correlations, which a singular matrix does not have.
    start = np.full(p, 0.5) if sample.singular else 1 / np.diag(sample.inverse())
    sds = sample.scales / sample.unit
    # The likelihood is the same in any units, but the residuals are not.
    if fm == "ml":
        found = extract(sample.matrix, nfactors, fm, start)
        standardised = found.loadings
    else:
        found = extract(sample.analysed, nfactors, fm, start * sds**2)
        standardised = found.loadings / sds[:, None]
    failure = _failure(found, sample.names, fm)
    if failure:
        rotated = undetermined_solution(p, nfactors)
    else:
        rotated = rotate_loadings(standardised * sds[:, None], rotate, kaiser_promax=True)
    heywood = found.at_bound | ((standardised**2).sum(axis=1) > 1 - LEAST_UNIQUENESS)
    diagnoses = [*sample.diagnoses(), *rotation_diagnoses(rotated, rotate), *failure]
    if heywood.any() and not failure:
        held = "" if fm == "pa" else f" The fit holds the uniqueness at {LEAST_UNIQUENESS}."
        diagnoses.append(
            f"Heywood case: the factors leave {quoted(sample.names[heywood])} no variance of its "
            f"own.{held} Try fewer factors."
        )
    dof = _degrees_of_freedom(p, nfactors)
    testable = sample.n and dof > 0 and not (failure or heywood.any() or sample.singular)
    statistic = _bartlett(sample, standardised) if testable else None
    return CommonFactors(
        **solution_fields(sample, rotated, rotate, _PREFIXES[fm], scores),
        dof=dof,
        statistic=statistic,
        p=None if statistic is None else float(chdtrc(dof, max(statistic, 0.0))),
        heywood=tuple(sample.names[heywood]),
        diagnoses=tuple(diagnoses),
    )


def _degrees_of_freedom(variables: int, factors: int) -> int:
    return ((variables - factors) ** 2 - variables - factors) // 2


def _refuse_impossible(sample: Correlations, nfactors: int, fm: FactorMethod) -> None:
    p = len(sample.names)
    most = max(k for k in range(p) if _degrees_of_freedom(p, k) >= 0)
    if nfactors < 1:
        raise InputError(f"nfactors is {nfactors}, but must be at least 1.")
    if nfactors > most:
        raise InputError(
            f"nfactors is {nfactors}, but {p} columns identify at most {most}: the model would "
            "have negative degrees of freedom. Ask for fewer factors, add columns, or use pca."
        )
    check_limit(p**3 * nfactors, FACTOR_WORK, "columns^3 x factors is {}", "Use fewer, or pca.")
    if fm != "ml" and sample.unit > _WIDEST_SD_RATIO * sample.scales.min():
        least, most_varied = sample.sds.idxmin(), sample.sds.idxmax()
        raise InputError(
            f"the SD of {most_varied!r} is over {_WIDEST_SD_RATIO} times that of {least!r}, which "
            f'would hardly count in the residuals. Rescale them, use fm="ml", or leave out covar.'
        )
    if fm == "ml" and sample.singular:
        raise InputError(f'fm="ml" needs a positive definite matrix. {sample.diagnoses()[0]}')


def _failure(found: Extraction, names: pd.Index, fm: FactorMethod) -> tuple[str, ...]:
    """Say why the loadings are not determined, if they are not."""
    if fm == "pa" and found.at_bound.any():
        return (
            f"Heywood case: the communality of {quoted(names[found.at_bound])} grows without "
            'limit, so principal axes have no solution. Try fewer factors, or fm="minres".',
        )
    if not found.identified:
        return ("The model is not identified: other loadings fit as well. Try fewer factors.",)
    return () if found.converged else ("The fit did not converge. Try fewer factors.",)


def _bartlett(sample: Correlations, loadings: Floats) -> float:
    p, k = loadings.shape
    implied = loadings @ loadings.T
    np.fill_diagonal(implied, 1.0)
    ratio = np.linalg.solve(implied, sample.matrix)
    discrepancy = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - p
    return float((sample.n - 1 - (2 * p + 5) / 6 - 2 * k / 3) * discrepancy)
