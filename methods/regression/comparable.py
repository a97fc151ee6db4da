"""Fit models to the same observations, since only then can their likelihoods be compared."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import pandas as pd

from ..core.errors import InputError
from ..core.formula import formula_columns
from ..core.method import Model, describe_model, fit_model
from ..core.result import Result


def fit_on_common_rows(
    models: Mapping[str, Model], data: pd.DataFrame | None
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return each model's fit on the rows that all can use, and a note if that loses any."""
    if not models:
        raise InputError("models is empty. Give each model under a name.")
    ready = [name for name, model in models.items() if isinstance(model, Result)]
    if data is None and len(ready) < len(models):
        raise InputError("aic_table needs data, unless every model is already fitted.")
    numbered = None if data is None else data.reset_index(drop=True)
    fits = {name: _fit(name, model, numbered) for name, model in models.items()}
    rows = [_rows(fit) for name, fit in fits.items() if name not in ready]
    notes: tuple[str, ...] = ()
    if numbered is not None and rows:
        common = reduce(pd.Index.intersection, rows)
        if not len(common):
            raise InputError("no row is complete for every model.")
        for name in [
            name for name in fits if name not in ready and len(_rows(fits[name])) > len(common)
        ]:
            refuse_subsets(models.values())
            fits[name] = _fit(name, models[name], numbered.loc[common])
        if len(common) < len(numbered):
            notes = (f"All models use the {len(common):,} of {len(numbered):,} complete rows.",)
    _require_same_observations(fits, by_label=len(ready) in (0, len(models)))
    return fits, notes


def refuse_subsets(models: Iterable[Model]) -> None:
    """Refuse to refit a model on fewer rows, of which its subset could choose others."""
    if any(describe_model(model).get("subset") for model in models):
        raise InputError(
            "the models use different rows, and one has a subset. Give all the same subset, with "
            "!is.na(x) in it for each variable that only some of them use."
        )


def _fit(name: str, model: Model, data: pd.DataFrame | None) -> Any:
    try:
        fit = fit_model(model, data)
    except InputError as error:
        raise error.after(f"model {name!r}: ") from None
    if not (
        hasattr(fit, "loglik") and hasattr(fit, "n") and (hasattr(fit, "df") or hasattr(fit, "fit"))
    ):
        raise InputError(
            f"model {name!r}: {describe_model(model)['method']} has no likelihood to compare."
        )
    return fit


def _rows(fit: Any) -> pd.Index:
    return (fit.fitted if hasattr(fit, "fitted") else fit.scores).index


def _require_same_observations(fits: Mapping[str, Any], *, by_label: bool) -> None:
    (first, reference), *others = fits.items()
    outcome, cells = _observations(reference)
    for name, fit in others:
        other_outcome, other_cells = _observations(fit)
        pair = f"the models {first!r} and {name!r}"
        if other_outcome != outcome:
            raise InputError(
                f"{pair} describe different things ({outcome}; {other_outcome}), so their "
                "likelihoods cannot be compared."
            )
        same_labels = not by_label or _rows(fit).equals(_rows(reference))
        if (
            fit.n != reference.n
            or not same_labels
            or not all(map(pd.Series.equals, cells, other_cells))
        ):
            raise InputError(
                f"{pair} were fitted to different rows ({reference.n:,} and {fit.n:,} of them), so "
                "their likelihoods cannot be compared. Pass the data, and each model as a mapping "
                "of its method and options, to fit them on their common rows."
            )


def _observations(fit: Any) -> tuple[str, list[pd.Series]]:
    """Describe what a likelihood is the probability of, and return those cells of the data."""
    options, data = fit.call.options, fit.call.data
    if hasattr(fit, "fitted"):
        response = options["formula"].partition("~")[0]
        columns, outcome = formula_columns(f"{response} ~ 1", data), "".join(response.split())
    else:
        indicators = fit.loadings if hasattr(fit, "loadings") else fit.discrimination
        columns = sorted(set(indicators.index.get_level_values(-1)) & set(data.columns))
        outcome = ", ".join(columns)
    if weights := options.get("weights"):
        columns, outcome = [*columns, weights], f"{outcome} weighted by {weights}"
    dropped = len(_rows(fit)) < len(data) and data.index.is_unique
    cells = (data[name].loc[_rows(fit)] if dropped else data[name] for name in columns)
    return outcome, [each.reset_index(drop=True) for each in cells]
