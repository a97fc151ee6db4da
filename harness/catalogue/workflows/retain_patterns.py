"""The declaration of ``retain_patterns``."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..declaration import (
    Context,
    Convention,
    Kind,
    Method,
    Property,
    Quantity,
    Rule,
    Values,
    Variation,
)
from ..multivariate.factors import EIGENVALUES, disturbed
from ..problem import Awkward, Draw, Problem
from ..scales import CLOSED_FORM, EXACT, N, one, small_cell
from ..survival.coxph import METHOD as COXPH


def _per_cent(value: Any, r: Values) -> float:
    """For a relative deviation in per cent: an error in either value moves it by 100 parts."""
    return 100.0


def _rival_loadings(python: Values) -> dict[str, Any]:
    """Give lavaan a second start for each CFA, which it keeps only if the likelihood is higher."""
    loadings = python.get("cfa_loadings")
    if not isinstance(loadings, pd.DataFrame):
        return {}
    return {"rival": {str(name): own.dropna().round(4).to_list() for name, own in loadings.items()}}


def _foods_reversed(case: Context) -> Variation:
    columns = case.options.get("columns")
    unchanged = ("values", "loadings", "cfa_loadings", "confirmation", "congruence", "scores")
    return Variation(
        case.data.iloc[:, ::-1],
        {"columns": None if columns is None else list(columns)[::-1]},
        expected=lambda values: {name: values[name] for name in unchanged if name in values},
    )


# With extraction = "efa" the loadings are optimised, and so is all that follows from them.
_STANDARDISED = Rule(Kind.OPTIMISED, one)

_LOADING_DEVIATION = Rule(Kind.OPTIMISED, _per_cent)
_MEAN_DEVIATION = Rule(Kind.CLOSED_FORM, _per_cent)
_FROM_COXPH = ("coef", "se", "p", "hazard_ratio", "hazard_ratio_ci")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a small cohort whose food groups follow two or three patterns."""
    rng, n, k = draw.generator(), draw.integer(400, 700), draw.integer(2, 3)
    latent = rng.normal(size=(n, k))
    logs = latent[:, np.arange(4 * k) % k] * rng.uniform(0.25, 0.4, 4 * k)
    foods = 80 * np.exp(logs + 0.25 * rng.normal(size=logs.shape))
    data = pd.DataFrame(foods.round(-1 if "ties" in awkward else 3)).add_prefix("food")
    data = disturbed(data, awkward, rng)
    options = {
        "patterns": [k],
        "extraction": draw.choice(["pca", "efa"]),
        "nstart": draw.integer(1, 3),
        "bootstraps": draw.integer(2, 6),
        "seed": draw.integer(1, 10_000),
    }
    if draw.flag():
        data["kcal"], options["energy"] = rng.normal(2200, 120, n).round(), "kcal"
    if draw.flag():
        age = rng.normal(50, 8, n).round(1)
        onset = rng.exponential(20 * np.exp(-0.3 * latent[:, 0] - 0.03 * (age - 50)))
        years = np.ceil(np.minimum(onset, 12) * (1 if "ties" in awkward else 365))
        data = data.assign(age=age, time=years, ill=(onset < 12).astype(int))
        options |= {"time": "time", "event": "ill", "covariates": ["age"]}
    return Problem(data, options)


METHOD = Method(
    "retain_patterns",
    "workflows",
    "How many dietary patterns to retain: split-half components and clusters, and Cox models",
    "psych, lavaan, fpc, clusterCrit and survival",
    (
        N,
        Quantity("derivation", EXACT, row_level=True, bookkeeping=True),
        Quantity("values", EIGENVALUES),
        Quantity("simulated", EIGENVALUES),
        Quantity("retained", Rule(Kind.EXACT, conclusion="best"), separable=True),
        Quantity("loadings", _STANDARDISED),
        Quantity("cfa_loadings", _STANDARDISED),
        Quantity("confirmation", EXACT, {"deviation": _LOADING_DEVIATION}, separable=True),
        Quantity("mean_deviation", _LOADING_DEVIATION),
        Quantity("congruence", _STANDARDISED, separable=True),
        Quantity("scores", _STANDARDISED, row_level=True),
        Quantity("cluster_means", Rule(Kind.CLOSED_FORM, small_cell)),
        Quantity("cluster_size", EXACT),
        Quantity("jaccard", Rule(Kind.CLOSED_FORM, one)),
        Quantity("cluster_deviation", _MEAN_DEVIATION, separable=True),
        Quantity("mean_cluster_deviation", _MEAN_DEVIATION),
        Quantity("calinski_harabasz", CLOSED_FORM),
        Quantity("davies_bouldin", CLOSED_FORM),
        Quantity("cluster", EXACT, row_level=True),
        Quantity("n_followed", EXACT, bookkeeping=True),
        Quantity("n_events", EXACT, bookkeeping=True),
        *(each for each in COXPH.quantities if each.name in _FROM_COXPH),
    ),
    r_inputs=_rival_loadings,
    reruns=12,
    properties=(Property("order of the food groups", _foods_reversed),),
    conventions=(
        Convention(
            "default-option",
            "without top-coding",
            "Clip each food group at its mean plus or minus top_code SDs before clustering.",
            options={"top_code": float("inf")},
        ),
    ),
    strategy=_problem,
)
