"""Variance inflation factors, generalised to terms of several columns (Fox and Monette, 1992)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats
from ..core.errors import InputError, quoted
from ..core.likelihood.links import probability
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.na import NA, with_na
from ..core.options import OWN_FUNCTIONS, also_takes, lacks
from ..core.result import Result
from .fit import diagnose
from .glm_estimate import ConcaveLink, Family, Glm, GlmEstimate, read_glm


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Inflation(Result):
    """How much the other terms inflate the variance of each term's coefficients.

    Attributes:
        n: The number of rows used.
        vif: Each term's factor, generalised if it has several columns. It is infinite for a term
            that the others determine exactly, and NA under separation.
        df: Each term's number of columns.
        adjusted: ``vif ** (1 / (2 df))``: the inflation of a standard error, comparable between
            terms.
    """

    n: int
    vif: pd.Series
    df: pd.Series
    adjusted: pd.Series

    def tables(self) -> dict[str, pd.DataFrame]:
        columns = {"GVIF": self.vif, "Df": self.df, "GVIF^(1/(2*Df))": self.adjusted}
        table = pd.DataFrame(columns) if (self.df > 1).any() else self.vif.to_frame("VIF")
        return {"Variance inflation": table}


@method
@also_takes(type="terms")
@lacks(**ANY_MODEL, type=f"Factors for whole predictors are not supported. {OWN_FUNCTIONS}")
def vif(
    formula: str,
    data: pd.DataFrame,
    *,
    family: Family = "gaussian",
    link: ConcaveLink | None = None,
    weights: str | None = None,
    subset: str | None = None,
) -> Inflation:
    """Find each term's variance inflation from the fit's covariance, as ``car::vif`` does.

    Args:
        family: As in R's ``glm``.
        link: For the binomial family; by default the logit.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> found = rparity.methods.vif("periodontitis ~ epa + dha", acids, family="binomial")
        >>> found.vif.round(2).to_dict()
        {'epa': 1.13, 'dha': 1.13}
    """
    model = read_glm(formula, data, family, link, weights, subset)
    design = model.frame.design
    if len(design.terms) < 2:
        raise InputError(f"{formula!r} has fewer than two terms, so none can inflate another.")
    factors, diagnoses = inflation_factors(model.fit())
    if not design.intercept:
        diagnoses += ("Without an intercept the factors also depend on each predictor's origin.",)
    df = np.bincount(design.assign)[1:]
    return Inflation(
        n=int(np.count_nonzero(model.weights)),
        vif=factors,
        df=pd.Series(df, factors.index),
        adjusted=pd.Series(with_na(factors.to_numpy() ** (0.5 / df)), factors.index),
        notes=model.notes,
        diagnoses=model.diagnoses + diagnoses,
    )


def inflation_factors(estimate: GlmEstimate) -> tuple[pd.Series, tuple[str, ...]]:
    """Return the factor of each term, and why any is infinite or NA."""
    model, design = estimate.model, estimate.model.frame.design
    if diagnoses := diagnose(estimate):
        return pd.Series(NA, design.terms), diagnoses
    # The covariance is the inverse of R'R. Working from R keeps the digits that it would lose.
    weighted = model.matrix[:, estimate.columns] * np.sqrt(_working_weights(estimate))[:, None]
    slopes = slice(int(design.intercept), None)
    triangle = _triangle(weighted)[slopes, slopes]
    inverse, assign = np.linalg.inv(triangle), design.assign[estimate.columns][slopes]
    dependent = _dependent_terms(model, estimate)
    factors = np.full(len(design.terms), np.inf)
    for term in np.flatnonzero(~dependent):
        own = assign == term + 1
        factors[term] = np.exp(_log_volume(triangle[:, own]) + _log_volume(inverse[own].T))
    exact = (
        f"{quoted(np.array(design.terms)[dependent])} can be computed exactly from the rest of the "
        "model, so the inflation is infinite. Leave out a redundant term."
    )
    return pd.Series(factors, design.terms), (exact,) if dependent.any() else ()


def _working_weights(estimate: GlmEstimate) -> Floats:
    model, eta = estimate.model, estimate.eta
    if model.family != "binomial":
        return model.weights * (np.exp(eta) if model.family == "poisson" else 1.0)
    spread = probability(model.link, eta) * probability(model.link, eta, complement=True)
    if model.link == "logit":
        return model.weights * spread
    if model.link == "probit":
        density = np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi)
    else:
        density = np.exp(eta - np.exp(np.minimum(eta, 700.0)))
    return np.asarray(model.weights * density**2 / np.maximum(spread, 1e-300))


def _dependent_terms(model: Glm, estimate: GlmEstimate) -> Flags:
    """Mark the terms that add fewer dimensions to the others than they have columns."""
    design = model.frame.design
    every, sizes = set(range(len(design.terms))), np.bincount(design.assign)[1:]
    if len(estimate.columns) == len(design.names):
        return np.zeros(len(every), dtype=bool)
    without = np.array([len(model.columns(every - {term})) for term in sorted(every)])
    return np.asarray(len(estimate.columns) - without < sizes)


def _log_volume(vectors: Floats) -> float:
    """Return the log determinant of the columns' cross-products."""
    if vectors.shape[1] == 1:
        return float(np.log(np.square(vectors).sum()))
    return float(2 * np.log(np.abs(_triangle(vectors).diagonal())).sum())


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))
