"""The model for two occasions, which the invariance test and the models of change share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.arrays import Floats
from .covariates import Covariates
from .likelihood import natural_scale
from .model import Model
from .pairs import Pairs
from .posterior import SHOWN, BayesFit, Effects, item_draws, posterior_fields, with_verdict
from .responses import short_items
from .sampler import Schedule, sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRAIT = ["mean_change", "sd_followup", "correlation"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LongitudinalFit(BayesFit):
    """A posterior for two occasions. An item that may drift has a row for each of its columns.

    ``posterior`` also has the trait's ``mean_change``, ``sd_followup`` and ``correlation``; with
    covariates, the last two are the residuals'. ``scores`` has a column for each occasion.

    Attributes:
        drift: Follow-up less baseline, by item and parameter, with the columns of ``posterior``.
        drift_tests: For each item, a Wald test of all its parameters at once, and Holm's adjustment
            of it.
    """

    drift: pd.DataFrame
    drift_tests: pd.DataFrame

    @cached_property
    def flagged(self) -> list[str]:
        """The items with a drift whose 95% interval excludes zero.

        This customary rule also picks items that do not drift, so claim only the ``confirmed``.
        """
        drifts = with_verdict(self.drift)
        return list(drifts.index[drifts["excludes_0"]].get_level_values("item").unique())

    @property
    def confirmed(self) -> list[str]:
        """The items whose drift stands at 5% after allowing for all parameters and all items."""
        return list(self.drift_tests.index[self.drift_tests["p_holm"] < 0.05])

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"The trait over time": self.posterior.loc[TRAIT, SHOWN]}
        if len(self.drift):
            drift = with_verdict(self.drift)
            drift.index = [f"{item}: {parameter}" for item, parameter in drift.index]
            tests = self.drift_tests.assign(flagged=self.drift_tests.index.isin(self.flagged))
            tables |= {"Drift by item": tests, "Drift, with 95% credible intervals": drift}
        return super().tables() | tables if len(self.coefficients) else tables | super().tables()

    def figures(self) -> dict[str, Figure]:
        from .plots import drift_plot

        return ({"Drift": drift_plot(self)} if len(self.drift) else {}) | super().figures()


def fit_two_occasions(
    pairs: Pairs,
    covariates: tuple[Covariates, Covariates],
    explained: Literal["change", "followup"] | None,
    *,
    index: pd.Index,
    notes: list[str],
    priors: Mapping[str, float],
    schedule: Schedule,
) -> LongitudinalFit:
    """Sample a model in which the second covariates explain the change, or the follow-up trait."""
    first, second = (each.standardised for each in covariates)
    ones, carried = np.ones((len(index), 1)), float(explained == "change")
    x = [np.hstack([first, 0 * ones, 0 * second]), np.hstack([carried * first, ones, second])]
    model = pairs.model(x, priors)
    drawn = sample(model, schedule)
    natural = natural_scale(model, drawn.free).reshape(schedule.draws * schedule.chains, -1)

    coefs, split = natural[:, model.coefs], first.shape[1]
    baseline = Effects("baseline", covariates[0], coefs[:, :split])
    later = Effects(explained or "", covariates[1], coefs[:, split + 1 :])
    origin, mean_change = baseline.at_centre, coefs[:, split]
    later = replace(later, intercept=mean_change + (1 - carried) * origin - later.at_centre)
    items = item_draws(model, natural, list(pairs.labels), origin)
    drift, drift_labels = _drift_draws(model, pairs, items)
    trait = pd.DataFrame(np.column_stack([mean_change, natural[:, -2:]]), columns=TRAIT)
    fields = posterior_fields(
        model,
        drawn,
        pd.concat([items, drift, trait], axis=1),
        [baseline, later] if explained else [],
        categories=pairs.labels,
        origin=origin,
        index=index,
        priors=priors,
        diagnoses=pairs.diagnoses,
    )
    if explained == "change":
        # The baseline's regression is there only so that the change's is not confounded with it.
        for name in ("coefficients", "contrasts"):
            fields[name] = fields[name][fields[name].index.astype(str).str.startswith("change")]
    notes = [*notes, *covariates[0].notes, *covariates[1].notes, *short_items(pairs.labels)]
    return LongitudinalFit(
        **fields,
        drift=fields["posterior"].loc[drift_labels].set_axis(drift_labels.index),
        drift_tests=_drift_tests(model, pairs, natural),
        notes=tuple(dict.fromkeys(notes)),
    )


def _drift_draws(model: Model, pairs: Pairs, items: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Return the draws of each drift, and their labels by item and parameter."""
    owner = np.concatenate([np.arange(model.slopes.stop), model.owner])
    before = np.flatnonzero(np.isin(owner, np.flatnonzero(pairs.free)))
    after = np.flatnonzero(owner >= len(pairs.free))
    draws = (items.to_numpy()[:, after] - items.iloc[:, before]).add_prefix("drift_")
    number = before - model.slopes.stop - model.first[owner[before]] + 1
    index = pd.MultiIndex.from_arrays(
        [
            np.array(list(pairs.labels), dtype=object)[owner[before]],
            [f"b{k}" if k > 0 else "a" for k in number],
        ],
        names=["item", "parameter"],
    )
    order = np.argsort(owner[before], kind="stable")
    return draws, pd.Series(draws.columns, index).iloc[order]


def _drift_tests(model: Model, pairs: Pairs, natural: Floats) -> pd.DataFrame:
    """Test slopes and cut points, whose posterior is closer to normal than that of thresholds."""
    owner = np.concatenate([np.arange(model.slopes.stop), model.owner])
    parameters, names, rows = natural[:, : len(owner)], list(pairs.labels), {}
    for item in np.flatnonzero(pairs.free):
        change = parameters[:, owner == pairs.later[item]] - parameters[:, owner == item]
        mean = change.mean(axis=0)
        statistic = mean @ np.linalg.pinv(np.cov(change.T)) @ mean
        rows[names[item]] = (statistic, len(mean), chdtrc(len(mean), statistic))
    tests = pd.DataFrame.from_dict(rows, orient="index", columns=["statistic", "df", "p"])
    ranked = tests["p"].astype(float).sort_values()
    return tests.assign(p_holm=(ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1))
