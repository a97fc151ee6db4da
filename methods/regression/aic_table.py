"""Rank models by an information criterion."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.method import Model, method
from ..core.regression import RegressionFit
from ..core.result import Result
from .comparable import fit_on_common_rows

Criterion = Literal["aic", "aicc", "bic"]

_SUPPORT = {2: "substantial", 10: "less", np.inf: "essentially none"}
"""Burnham and Anderson's scale, by the largest difference from the best model."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AicTable(Result):
    """Each quantity has a cell for each model, in the order given.

    Attributes:
        n: The number of rows that every model used.
        df, loglik, aic, aicc, bic: Each model's number of parameters, log-likelihood and criteria.
            AICc is infinite for a model with too few rows to spare.
        delta, weight: The difference from the best model, and the Akaike weight.
        support: ``"substantial"`` up to a difference of 2, ``"less"`` up to 10, and then
            ``"essentially none"``.
        best: The best model's name.
        fits: Each model's result, by name.
    """

    _internal = "restart"

    n: int
    df: pd.Series
    loglik: pd.Series
    aic: pd.Series
    aicc: pd.Series
    bic: pd.Series
    delta: pd.Series
    weight: pd.Series
    support: pd.Series
    best: str
    fits: Mapping[str, Result]

    @property
    def table(self) -> pd.DataFrame:
        """All the columns together, the best model first."""
        names = ("df", "loglik", "aic", "aicc", "bic", "delta", "weight", "support")
        table = pd.DataFrame({name: getattr(self, name) for name in names})
        return table.iloc[np.argsort(self.delta.round(6).to_numpy(), kind="stable")]

    @property
    def restart(self) -> Mapping[str, Any]:
        """The points from which R can confirm each maximum."""
        return {
            "models": {
                name: getattr(fit, "restart", None) or {"coef": cast(RegressionFit, fit).coef}
                for name, fit in self.fits.items()
            }
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {f"Models, on {self.n:,} rows": self.table}


@method
def aic_table(
    data: pd.DataFrame | None = None, *, models: Mapping[str, Model], rank: Criterion = "aic"
) -> AicTable:
    """Compare models of one outcome, as ``MuMIn::model.sel`` does.

    Args:
        data: The data for models that are not fitted yet. They get the rows that are complete for
            all.
        models: By name, fitted results on the same rows, or mappings such as ``{"method": "negbin",
            "formula": "y ~ x"}``.
        rank: The criterion behind ``delta``, ``weight``, ``support`` and ``best``. ``model.sel``
            ranks by AICc.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> names = ("poisson", "negbin", "hurdle")
        >>> models = {name: {"method": name, "formula": "dmft ~ age"} for name in names}
        >>> rparity.methods.aic_table(children, models=models).delta.round().to_dict()
        {'poisson': 835.0, 'negbin': 0.0, 'hurdle': 31.0}
    """
    fits, notes = fit_on_common_rows(models, data)
    names = pd.Index(list(fits))
    loglik = np.array([fit.loglik for fit in fits.values()])
    if not np.isfinite(loglik).all():
        name = names[np.argmin(np.isfinite(loglik))]
        raise InputError(
            f"model {name!r} has no maximum likelihood. {' '.join(fits[name].diagnoses)}"
        )
    df = np.array([int(fit.df if hasattr(fit, "df") else fit.fit["npar"]) for fit in fits.values()])
    size = np.array([getattr(fit, "bic_count", fit.n) for fit in fits.values()], dtype=float)
    spare = size - df - 1
    aic = 2 * df - 2 * loglik
    criteria = {
        "aic": aic,
        "aicc": np.where(
            spare > 0, aic + 2 * df * (df + 1) / np.where(spare > 0, spare, 1), np.inf
        ),
        "bic": np.log(size) * df - 2 * loglik,
    }
    if not np.isfinite(criteria[rank]).any():
        raise InputError(
            "every model has too many parameters for its rows, so AICc is not defined."
        )
    delta = criteria[rank] - criteria[rank].min()
    evidence = np.exp(-delta / 2)
    # A parameter that adds nothing costs exactly 2, and rounding error must not decide that case.
    rounded = delta.round(6)
    support = [next(text for most, text in _SUPPORT.items() if each <= most) for each in rounded]
    columns = {
        "df": df,
        "loglik": loglik,
        **criteria,
        "delta": delta,
        "weight": evidence / evidence.sum(),
        "support": support,
    }
    return AicTable(
        n=next(iter(fits.values())).n,
        **{name: pd.Series(cells, names) for name, cells in columns.items()},
        best=names[rounded.argmin()],
        fits=fits,
        notes=notes,
        diagnoses=tuple(
            f"Model {name!r}: {text}" for name, fit in fits.items() for text in fit.diagnoses
        ),
    )
