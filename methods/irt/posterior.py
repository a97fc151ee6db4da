"""The result of a Bayesian graded response model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError, listed
from ..core.regression import interval_labels
from .covariates import Covariates
from .fit import ItemFit, by_item, item_labels, item_parameters, item_table
from .likelihood import evaluate
from .model import EXACT, SAMPLING, Model
from .responses import slope_diagnoses
from .sampler import Sample
from .summary import convergence_diagnoses, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = ["mean", "sd", "lower", "upper"]
_SCORED_DRAWS = 400
_CHECKED_DRAWS = 20
_LARGEST_QUADRATURE_ERROR = 0.005


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BayesFit(ItemFit):
    """A posterior. ``discrimination``, ``thresholds`` and ``coef`` are posterior means.

    Attributes:
        converged: R-hat is at most 1.01, bulk and tail ESS are at least 400, and at most 1% of
            trajectories diverged. Otherwise the fit warns.
        posterior: A row for each parameter and contrast, such as ``a[q1]``, ``b[q1,2]`` and
            ``coef[age]``. It has the ``mean`` and ``sd``, the ``lower`` and ``upper`` ends of a 95%
            credible interval, ``rhat``, ``ess_bulk``, ``ess_tail``, and Monte Carlo errors as
            ``mcse``, ``mcse_sd``, ``mcse_lower`` and ``mcse_upper``.
        draws: A column for each row of ``posterior``, indexed by chain and draw.
        coefficients, coef: The rows of ``posterior`` that are effects on the trait, and their
            means.
        contrasts: The rows that are differences between two levels of a factor of up to 20 levels.
        priors: The priors' SDs.
        divergences: How many trajectories diverged after the warm-up.
        quadrature_error: The most that a finer, wider grid of traits would move any posterior mean,
            in posterior SDs.
    """

    posterior: pd.DataFrame
    draws: pd.DataFrame
    coefficients: pd.DataFrame
    contrasts: pd.DataFrame
    priors: Mapping[str, float]
    divergences: int
    quadrature_error: float

    @property
    def coef(self) -> pd.Series:
        return self.coefficients["mean"].rename("coef")

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Return equal-tailed credible intervals for every parameter."""
        labels = interval_labels(level)
        ends = self.draws.quantile([(1 - level) / 2, (1 + level) / 2])
        return ends.set_axis(labels).T

    def heading(self) -> str:
        chains, draws = self.draws.index.levshape
        return (
            f"Bayesian graded response model: {self.n:,} people, "
            f"{chains} chain{'s' * (chains > 1)} of {draws:,} draws"
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        items = item_table(self.discrimination, self.thresholds)
        checks = {
            "converged": self.converged,
            "largest rhat": self.posterior["rhat"].max(),
            "least ess_bulk": self.posterior["ess_bulk"].min(),
            "least ess_tail": self.posterior["ess_tail"].min(),
            "divergences": self.divergences,
            "quadrature error": self.quadrature_error,
        }
        tables = {
            "Effects, with 95% credible intervals": with_verdict(self.coefficients),
            "Contrasts between levels": with_verdict(self.contrasts),
            "Item parameters (posterior means)": items,
            "Sampling": pd.DataFrame([checks], index=[""]),
        }
        return {title: table for title, table in tables.items() if len(table)}

    def figures(self) -> dict[str, Figure]:
        """Return the effects, the item curves, and traces of the slowest parameters, by title."""
        from .plots import effects_forest, traces

        ends = self.coefficients[["lower", "upper"]]
        forest = effects_forest(self.coef, ends, "95% credible interval")
        return forest | super().figures() | {"Traces": traces(self)}


def with_verdict(rows: pd.DataFrame) -> pd.DataFrame:
    """Return posterior rows as a paper prints them, marking the intervals that exclude zero."""
    return rows[SHOWN].assign(excludes_0=(rows["lower"] > 0) | (rows["upper"] < 0))


@dataclass(frozen=True, eq=False)
class Effects:
    """The draws of one regression's coefficients, in the covariates' own units."""

    part: str
    covariates: Covariates
    standardised: Floats
    intercept: Floats | None = None

    @property
    def coef(self) -> Floats:
        return self.standardised / self.covariates.spread

    @property
    def at_centre(self) -> Floats:
        """What the covariates add to the trait of the average person."""
        return self.coef @ self.covariates.centre

    def coefficients(self) -> pd.DataFrame:
        table = pd.DataFrame(self.coef, columns=self.covariates.kept_names)
        if self.intercept is not None:
            table.insert(0, "(Intercept)", self.intercept)
        return self._named(table)

    def contrasts(self) -> pd.DataFrame:
        weights = self.covariates.contrasts()
        return self._named(pd.DataFrame(self.coef @ weights.to_numpy().T, columns=weights.index))

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis([f"{self.part}[{name}]" for name in table.columns], axis=1)


def item_draws(model: Model, natural: Floats, names: Sequence[str], origin: Floats) -> pd.DataFrame:
    return pd.DataFrame(item_parameters(model, natural, origin), columns=item_labels(model, names))


def posterior_fields(
    model: Model,
    sample: Sample,
    parameters: pd.DataFrame,
    effects: Sequence[Effects],
    *,
    categories: Mapping[str, Sequence[str]],
    origin: Floats,
    index: pd.Index,
    priors: Mapping[str, float],
    diagnoses: Sequence[str],
) -> dict[str, Any]:
    """Return the fields of a ``BayesFit``. ``parameters`` holds draws, with the items' first."""
    chains, length, size = sample.free.shape
    parts = [(each.coefficients(), each.contrasts()) for each in effects]
    draws = pd.concat([parameters, *(table for part in parts for table in part)], axis=1)
    if draws.columns.has_duplicates:
        repeated = draws.columns[draws.columns.duplicated()][0]
        raise InputError(f"two parameters get the name {repeated}. Rename a column or a level.")
    draws.index = pd.MultiIndex.from_product(
        [range(1, chains + 1), range(1, length + 1)], names=["chain", "draw"]
    )
    posterior = summarise(draws, chains)
    means, names = posterior["mean"].to_numpy(), list(categories)
    free = sample.free.reshape(-1, size)
    scores, errors = _scores(model, free, origin, index)
    quadrature_error = _quadrature_error(model, free)
    unconverged = convergence_diagnoses(posterior, sample.divergences, len(draws))
    coarse = [
        f"The grid of traits may move a posterior mean by {quadrature_error:.2g} SDs. Look for "
        "covariates with extreme values, and for items that repeat one another."
    ] * (not quadrature_error < _LARGEST_QUADRATURE_ERROR)
    discrimination = pd.Series(means[model.slopes], names)
    return {
        "n": len(index),
        "posterior": posterior,
        "draws": draws,
        "coefficients": posterior.loc[[name for part in parts for name in part[0]]],
        "contrasts": posterior.loc[[name for part in parts for name in part[1]]],
        "discrimination": discrimination,
        "thresholds": by_item(model, means[model.cuts], names),
        "categories": categories,
        "scores": scores,
        "se_scores": errors,
        "priors": priors,
        "divergences": sample.divergences,
        "quadrature_error": quadrature_error,
        "converged": not unconverged,
        "diagnoses": (
            *unconverged,
            *coarse,
            *diagnoses,
            *slope_diagnoses(discrimination.to_dict()),
            *_prior_diagnoses(effects),
        ),
    }


def _spaced(total: int, most: int) -> Any:
    return np.linspace(0, total - 1, min(total, most)).astype(int)


def _scores(model: Model, free: Floats, origin: Floats, index: pd.Index) -> list[Any]:
    """Average each person's conditional moments over draws, which needs no draws of traits."""
    chosen = _spaced(len(free), _SCORED_DRAWS)
    total, squares = np.zeros((2, *model.rows.shape[:2]))
    for at in chosen:
        means, variances = evaluate(model, SAMPLING, free[at])[2].swapaxes(0, 1)
        means = means + origin[at] - origin.mean()
        total += means / len(chosen)
        squares += (means**2 + variances) / len(chosen)
    moments = (total + origin.mean(), np.sqrt(squares - total**2))
    if len(total) == 1:
        return [pd.Series(each[0], index) for each in moments]
    return [pd.DataFrame(each.T, index, ["baseline", "followup"]) for each in moments]


def _quadrature_error(model: Model, free: Floats) -> float:
    """Reweighting by the errors moves a mean by at most their SD times the parameter's SD."""
    errors = np.array(
        [
            evaluate(model, EXACT, each)[0] - evaluate(model, SAMPLING, each)[0]
            for each in free[_spaced(len(free), _CHECKED_DRAWS)]
        ]
    )
    checked = errors[np.isfinite(errors)]
    return float(checked.std()) if len(checked) > 1 else np.inf


def _prior_diagnoses(effects: Sequence[Effects]) -> list[str]:
    """Diagnose the coefficients whose posterior is far wider than so many people would make it."""
    vague = [
        f"{each.part}[{name}]"
        for each in effects
        for name, draws in zip(each.covariates.kept_names, each.standardised.T, strict=True)
        if draws.std() > 0.25 + 2 / np.sqrt(len(each.covariates.matrix))
    ]
    return [
        f"The data say little of {listed(vague)}, so the interval depends on the "
        "prior. Look for covariates that nearly repeat each other, and for groups whose answers "
        "are all the lowest or all the highest."
    ] * bool(vague)
