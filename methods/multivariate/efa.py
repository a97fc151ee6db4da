"""Exploratory factor analysis of a correlation matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.limits import FACTOR_WORK, check_limit
from ..core.method import method
from .factors.correlation import Correlations, Use, correlations
from .factors.extraction import LEAST_UNIQUENESS, Extraction, FactorMethod, extract
from .factors.rotation import Rotation, rotate_loadings
from .factors.solution import (
    FactorSolution,
    rotation_diagnoses,
    solution_fields,
    undetermined_solution,
)

_PREFIXES = {"minres": "MR", "ml": "ML", "pa": "PA"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CommonFactors(FactorSolution):
    """A common factor model, run to convergence."""

    dof: int
    statistic: float | None
    """Bartlett's chi-square; None for a Heywood case, a singular matrix or an exact fit."""
    p: float | None
    heywood: tuple[str, ...]
    """The variables that the factors explain entirely."""

    def tables(self) -> dict[str, pd.DataFrame]:
        test = {"chi-square": self.statistic, "df": self.dof, "p": self.p}
        fit = {} if self.statistic is None else {"Test of fit": pd.DataFrame(test, index=[""])}
        return {**super().tables(), **fit}


@method
def efa(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    nfactors: int = 1,
    rotate: Rotation = "oblimin",
    fm: FactorMethod = "minres",
    use: Use = "pairwise",
) -> CommonFactors:
    """Extract and rotate common factors, as ``psych::fa`` does when it is run to convergence."""
    return factors_of(correlations(data, columns, use), nfactors, rotate, fm)


def factors_of(
    sample: Correlations, nfactors: int, rotate: Rotation, fm: FactorMethod
) -> CommonFactors:
    """Extract factors from correlations that are already computed."""
    _refuse_impossible(sample, nfactors, fm)
    p = len(sample.names)
    # One minus the squared multiple correlations, which a singular matrix does not have.
    start = np.full(p, 0.5) if sample.singular else 1 / np.diag(sample.inverse())
    found = extract(sample.matrix, nfactors, fm, start)
    failure = _failure(found, sample.names, fm)
    if failure:
        rotated = undetermined_solution(p, nfactors)
    else:
        rotated = rotate_loadings(found.loadings, rotate, kaiser_promax=True)
    heywood = found.at_bound | ((found.loadings**2).sum(axis=1) > 1 - LEAST_UNIQUENESS)
    diagnoses = [*sample.diagnoses(), *rotation_diagnoses(rotated, rotate), *failure]
    if heywood.any() and not failure:
        held = "" if fm == "pa" else f" The fit holds the uniqueness at {LEAST_UNIQUENESS}."
        diagnoses.append(
            f"Heywood case: the factors leave {quoted(sample.names[heywood])} no variance of its "
            f"own.{held} Try fewer factors."
        )
    dof = _degrees_of_freedom(p, nfactors)
    testable = dof > 0 and not (failure or heywood.any() or sample.singular)
    statistic = _bartlett(sample, found.loadings) if testable else None
    return CommonFactors(
        **solution_fields(sample, rotated, rotate, _PREFIXES[fm]),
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
