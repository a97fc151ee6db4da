"""Choose how to summarise repeated measurements, by how well each summary predicts a class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.errors import InputError, suggestion
from ..core.method import method
from ..core.na import with_na
from ..core.rtypes.columns import as_factor, column, numeric_columns, quote_name, row_name
from ..descriptive.window_means import window_means
from ..multivariate.ward import WardFit, ward
from ..regression.aic_table import AicTable, Criterion, aic_table
from ..regression.multinom import MultinomFit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Representations(AicTable):
    """The AIC table of the representations, the classes that they predict, and the best fit.

    Attributes:
        n_eligible: The number of eligible subjects, of whom ``n`` have all that the models need.
        cluster, size: Each subject's class, and the classes' sizes. Clusters are numbered from the
            lowest outcomes to the highest.
        means, sds: Of each summary in each class, among the subjects that the models use.
        coef, se, odds_ratio, odds_ratio_ci, wald: Those of the best model, as ``multinom`` gives
            them. They do not allow for the choice of representation.
        clustering: The result of ``ward``, where the outcomes were clustered.
    """

    n_eligible: int
    cluster: pd.Series
    size: pd.Series
    means: pd.DataFrame
    sds: pd.DataFrame
    coef: pd.DataFrame
    se: pd.DataFrame
    odds_ratio: pd.DataFrame
    odds_ratio_ci: pd.DataFrame
    wald: pd.DataFrame | None
    clustering: WardFit | None

    @property
    def fit(self) -> MultinomFit:
        """The best representation's model."""
        return cast(MultinomFit, self.fits[self.best])

    def tables(self) -> dict[str, pd.DataFrame]:
        summary = self.means.map("{:.2f}".format) + self.sds.map(" ({:.2f})".format)
        tables = {
            "Classes": self.size.to_frame("Subjects"),
            "Mean (SD) of each summary, by class": summary,
            f"Representations, on {self.n:,} subjects": self.table,
            f"Odds ratios of {self.best}": self.fit.odds_ratios(),
        }
        return tables if self.wald is None else {**tables, "Wald tests of its terms": self.wald}

    def figures(self) -> dict[str, Figure]:
        """Return any dendrogram, and the best model's odds ratios, by title."""
        return {**(self.clustering.figures() if self.clustering else {}), **self.fit.figures()}


@method
@documented(window_means, aic_table)
def select_representation(
    data: pd.DataFrame,
    *,
    id: str,
    time: str,
    values: Sequence[str],
    windows: Mapping[str, Sequence[float]],
    representations: Mapping[str, Sequence[str]],
    outcomes: Sequence[str],
    k: int = 3,
    increments: Mapping[str, Sequence[str]] | None = None,
    periods: Sequence[Sequence[float]] | None = None,
    min_periods: int | None = None,
    covariates: Sequence[str] = (),
    rank: Criterion = "aic",
) -> Representations:
    """Cluster subjects by their outcomes, and rank representations of the measurements by AIC.

    Each representation's ``window_means`` predict the cluster in a ``multinom``, on the subjects
    that have every summary.

    Args:
        representations: By name, the windows and increments whose means one model takes.
        outcomes: Columns with one value for each subject. Numbers are clustered by ``ward``. A
            single column of text, or a factor, is the class itself.
        k: The number of clusters.
        covariates: Columns with one value for each subject, which enter every model.

    Example:
        >>> import rparity
        >>> visits = rparity.load_data("builtin:beverages")
        >>> choice = rparity.methods.select_representation(
        ...     visits.assign(caries=visits["dfs_increment"] > 0),
        ...     id="id",
        ...     time="age",
        ...     values=["milk", "ssb"],
        ...     windows={"all": [9, 17], "early": [9, 11]},
        ...     representations={"overall": ["all"], "at first": ["early"]},
        ...     outcomes=["caries"],
        ... )
        >>> choice.best
        'overall'
    """
    summaries = window_means(
        data,
        id=id,
        time=time,
        values=values,
        windows=windows,
        increments=increments,
        periods=periods,
        min_periods=min_periods,
    )
    terms = _terms(representations, values, [*windows, *(increments or {})])
    subjects = _per_subject(data, id, [*outcomes, *covariates]).loc[summaries.means.index]
    subjects = subjects.dropna(subset=list(outcomes))
    cluster, clustering = _classes(subjects[list(outcomes)], k)

    used = list(dict.fromkeys(name for names in terms.values() for name in names))
    if clash := {*used, "class"} & set(covariates):
        raise InputError(
            f"the covariate {clash.pop()!r} has the name of a derived column. Rename it."
        )
    frame = summaries.means.loc[subjects.index, used].join(subjects[list(covariates)])
    frame = frame.assign(**{"class": as_factor(cluster)}).dropna()
    if frame.empty:
        raise InputError("no subject has a value in every window that the representations use.")
    models = {
        name: {
            "method": "multinom",
            "formula": "class ~ " + " + ".join(map(quote_name, [*names, *covariates])),
        }
        for name, names in terms.items()
    }
    ranking = aic_table(frame, models=models, rank=rank)
    best, groups = ranking.fits[ranking.best], frame[used].groupby(frame["class"], observed=True)
    counted = (
        f"Of {summaries.n:,} eligible subjects, {len(subjects):,} have outcomes and "
        f"{len(frame):,} have every summary too."
    )
    inherited = {each.name: getattr(ranking, each.name) for each in fields(AicTable) if each.init}
    inherited["notes"] = (*summaries.notes, counted)
    inherited["diagnoses"] += clustering.diagnoses if clustering else ()
    return Representations(
        **inherited,
        n_eligible=summaries.n,
        cluster=cluster,
        size=as_factor(cluster).value_counts(sort=False).rename_axis("class"),
        means=groups.mean().T,
        sds=groups.std().T.apply(with_na),
        **{
            name: getattr(best, name)
            for name in ("coef", "se", "odds_ratio", "odds_ratio_ci", "wald")
        },
        clustering=clustering,
    )


def _terms(
    representations: Mapping[str, Sequence[str]], values: Sequence[str], known: Sequence[str]
) -> dict[str, list[str]]:
    if not representations or not all(map(len, representations.values())):
        raise InputError('each representation must name some windows, as in { overall = ["all"] }.')
    for name, windows in representations.items():
        for window in windows:
            if window not in known:
                raise InputError(
                    f"the representation {name!r} names {window!r}, which is no window or "
                    f"increment. {suggestion(window, known)}"
                )
    return {
        name: [f"{value}_{window}" for window in windows for value in values]
        for name, windows in representations.items()
    }


def _per_subject(data: pd.DataFrame, id: str, names: Sequence[str]) -> pd.DataFrame:
    """Return each subject's one value of each column. It may stand in any of the subject's rows."""
    if not names or len(set(names)) < len(names):
        raise InputError("name at least one outcome, and no outcome or covariate twice.")
    codes, subjects = pd.factorize(column(data, id))
    result = {}
    for name in names:
        levels, _ = pd.factorize(column(data, name))
        rows = np.flatnonzero((levels >= 0) & (codes >= 0))
        first = np.full(len(subjects), -1)
        first[codes[rows[::-1]]] = rows[::-1]
        conflicts = rows[levels[rows] != levels[first[codes[rows]]]]
        if len(conflicts):
            raise InputError(
                row_name(conflicts[0])
                + f": {name!r} differs from the same subject's "
                + row_name(first[codes[conflicts[0]]])
                + ", but must have one value for each subject.",
                column=name,
            )
        result[name] = data[name].iloc[first].reset_index(drop=True).where(first >= 0)
    return pd.DataFrame(result).set_axis(pd.Index(subjects, name=id))


def _classes(outcomes: pd.DataFrame, k: int) -> tuple[pd.Series, WardFit | None]:
    if outcomes.shape[1] == 1 and outcomes.dtypes.iloc[0].kind not in "iuf":
        return as_factor(outcomes.iloc[:, 0]).cat.remove_unused_categories().rename(None), None
    if k < 2:
        raise InputError(f"k is {k}, but numeric outcomes must be cut into at least 2 clusters.")
    clustering = ward(numeric_columns(outcomes), k=k)
    assert clustering.cluster is not None
    assert clustering.centers is not None
    totals = clustering.centers.sum(axis=1).round(9).to_numpy()
    ranks = np.argsort(np.argsort(totals, kind="stable")) + 1
    return pd.Series(ranks[clustering.cluster.to_numpy() - 1], outcomes.index), clustering
