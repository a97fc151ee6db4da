"""Vuong's (1989) test between two count models that are not nested."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..core.errors import InputError
from ..core.method import Model, method
from ..core.na import NA
from ..core.result import Result
from ..regression.comparable import refuse_subsets
from .fit import CountFit
from .given import count_fit

_VERSIONS = ("Raw", "AIC-corrected", "BIC-corrected")
_SAME_FIT = 1e-7


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class VuongTest(Result):
    """Three versions of the test: ``Raw``, ``AIC-corrected`` and ``BIC-corrected``.

    Attributes:
        n: The number of rows.
        z: It is positive where it favours the first model, and NA if both fit every row alike. As
            in pscl, the corrections count coefficients and not theta.
        p: One-sided, in the direction of ``z``.
        fits: The two models' results, by name.
    """

    _internal = "restart"

    n: int
    z: pd.Series
    p: pd.Series
    fits: Mapping[str, CountFit]

    @property
    def favours(self) -> pd.Series:
        """The name of the model that each version leans to."""
        first, second = self.fits
        return self.z.map(lambda z: first if z > 0 else second if z < 0 else "neither")

    @property
    def restart(self) -> Mapping[str, Any]:
        """Return the points from which R can confirm the two maxima."""
        first, second = self.fits.values()
        return {"first": first.restart, "second": second.restart}

    def heading(self) -> str:
        return f"Vuong's test of {' against '.join(self.fits)}, on {self.n:,} rows"

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Tests": pd.DataFrame({"z": self.z, "Favours": self.favours, "p": self.p})}


@method
def vuong(
    data: pd.DataFrame | None = None, *, models: Mapping[str, Model] | Sequence[Model]
) -> VuongTest:
    """Compare two count models, as ``pscl::vuong`` does. A row counts as often as its weight.

    The models must not be nested, so it is no test of a model against its zero-inflated form.

    Args:
        data: The data for models that are not fitted yet. They get the rows that are complete for
            both.
        models: Two fitted results on the same rows, or mappings such as ``{"method": "negbin",
            "formula": "y ~ x"}``, by name or in a list.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> models = {x: {"method": x, "formula": "dmft ~ age"} for x in ("hurdle", "negbin")}
        >>> rparity.methods.vuong(children, models=models).z.round(2).to_dict()
        {'Raw': -0.89, 'AIC-corrected': -1.02, 'BIC-corrected': -1.28}
    """
    if not isinstance(models, Mapping):
        models = {f"model{k}": model for k, model in enumerate(models, 1)}
    if len(models) != 2:
        raise InputError(f"vuong compares two models, but models has {len(models)}.")
    fits, notes = _on_the_same_rows(models, data)
    first, second = fits.values()
    weights = first.data.case_weights
    used = weights > 0
    gaps = (first.pointwise_loglik.to_numpy() - second.pointwise_loglik.to_numpy())[used]
    weights, n = weights[used], weights.sum()
    if n <= 1:
        raise InputError(f"the weights sum to {n:.3g}, but vuong takes them as numbers of cases.")
    total = weights @ gaps
    spread = math.sqrt(weights @ (gaps - total / n) ** 2 / (n - 1))
    # As in pscl, the corrections count coefficients and not theta.
    extra = len(first.estimate.coef) - len(second.estimate.coef)
    diagnoses = [f"{name}: {text}" for name, fit in fits.items() for text in fit.diagnoses]
    if spread > _SAME_FIT:
        z = (total - extra * np.array([0, 1, math.log(n) / 2])) / (spread * math.sqrt(n))
        p = ndtr(-np.abs(z))
    else:
        z = p = np.full(3, NA)
        diagnoses.append("The two models give every row the same probability, so z does not exist.")
    return VuongTest(
        n=int(used.sum()),
        z=pd.Series(z, _VERSIONS),
        p=pd.Series(p, _VERSIONS),
        fits=fits,
        notes=notes,
        diagnoses=tuple(diagnoses),
    )


def _on_the_same_rows(
    models: Mapping[str, Model], data: pd.DataFrame | None
) -> tuple[dict[str, CountFit], tuple[str, ...]]:
    if data is None:
        calls = [model.call for model in models.values() if isinstance(model, Result)]
        data = next((call.data for call in calls if call), None)
    fits = {name: count_fit(model, data, "vuong") for name, model in models.items()}
    first, second = fits.values()
    notes = first.frame.notes
    unfitted = not any(isinstance(model, Result) for model in models.values())
    if data is not None and unfitted and not np.array_equal(first.frame.rows, second.frame.rows):
        refuse_subsets(models.values())
        common = data.iloc[np.intersect1d(first.frame.rows, second.frame.rows)]
        notes = (f"Both models use the {len(common):,} rows that are complete for both.",)
        fits = {name: count_fit(model, common, "vuong") for name, model in models.items()}
        first, second = fits.values()
    names = " and ".join(map(repr, fits))
    if not first.frame.index.equals(second.frame.index):
        raise InputError(
            f"{names} were fitted to different rows ({first.n:,} and {second.n:,}). "
            "Fit both to the rows that are complete for both."
        )
    for what, same in (
        ("responses", np.array_equal(first.data.y, second.data.y)),
        ("weights", np.array_equal(first.data.case_weights, second.data.case_weights)),
    ):
        if not same:
            raise InputError(f"{names} have different {what}, but vuong needs the same in both.")
    return fits, notes
