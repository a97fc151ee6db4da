"""Say what a boundary means for a count model's numbers, and what to do about it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..core.errors import listed
from ..core.likelihood.fit import LikelihoodFit
from .engine import CountEstimate


def diagnose(estimate: CountEstimate, coef: pd.Series) -> Iterator[str]:
    """Yield a sentence or two for each boundary. ``coef`` leaves out the aliased columns."""
    boundary = estimate.boundary
    if not boundary and estimate.converged:
        return
    if estimate.no_inflation:
        coef = coef.iloc[: len(estimate.count.parts[0].finite)]
        plain = "negative binomial" if np.isfinite(estimate.count.optimum.theta) else "Poisson"
        yield (
            "There is no zero inflation: the likelihood is highest when the chance of an extra "
            f"zero is 0, so the zero part has no finite estimates. The fit is the {plain} model's; "
            "use that model."
        )
    if "separation" in boundary:
        yield (
            f"Separation: the likelihood keeps rising as some rows are fitted with certainty. "
            f"{_open_coefficients(coef)} The log-likelihood and the other estimates are those of "
            "the limit. Merge rare levels, or leave the term out."
        )
    elif "unidentified" in boundary:
        thetas = [theta for theta in (estimate.theta, estimate.theta_zero) if theta is not None]
        which = (
            _open_coefficients(coef) + " Theta is not determined." * np.isnan(thetas).any().item()
        )
        yield (
            f"Different parameters fit these data equally well. {which.strip()} "
            "Use fewer terms, or a simpler distribution."
        )
    for fit in estimate.fits:
        yield from _diagnose_part(fit, fit is estimate.hurdle)
    if not estimate.converged:
        yield (
            "The fit did not converge, so its estimates and log-likelihood cannot be trusted. "
            "Look for extreme values, or use fewer terms."
        )


def _diagnose_part(fit: LikelihoodFit, is_hurdle: bool) -> Iterator[str]:
    theta = "The zero part's theta" if is_hurdle else "Theta"
    option = "zero_dist" if is_hurdle else "dist"
    if fit.estimates_theta and np.isinf(fit.theta):
        yield (
            f"{theta} is infinite: the counts vary no more than Poisson counts do. The estimates "
            f'are the Poisson model\'s; use that model ({option} = "poisson").'
        )
    if fit.theta_vanishes:
        limit = (
            "The zero part has no finite estimates"
            if is_hurdle
            else "The positive counts follow a logarithmic distribution, with an intercept of -inf"
        )
        yield f'{theta} runs to 0. {limit}. To hold theta at 1, use {option} = "geometric".'
    if fit.at_bound:
        yield (
            "The log link has pushed a probability up to 1, the edge of its range, where standard "
            "errors have no meaning. Use another link."
        )


def _open_coefficients(coef: pd.Series) -> str:
    diverging = [f"{name} ({value:+})" for name, value in coef.items() if np.isinf(value)]
    unknown = [str(name) for name, value in coef.items() if np.isnan(value)]
    groups = (("Infinite", diverging), ("Not determined", unknown))
    return " ".join(f"{what}: {listed(names)}." for what, names in groups if names)
