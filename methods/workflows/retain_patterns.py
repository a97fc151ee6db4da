"""How many dietary patterns to retain: the workflow of Fransen et al. (2014)."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.errors import InputError, suggestion
from ..core.method import method
from ..core.na import NA, with_na
from ..core.numerics.wald import wald_margin, wald_p
from ..core.regression import interval_labels
from ..multivariate.clusters.points import require_at_least
from ..multivariate.efa import factors_of
from ..multivariate.factors.correlation import Correlations, correlations
from ..multivariate.factors.extraction import FactorMethod
from ..multivariate.factors.rotation import Rotation
from ..multivariate.kmeans import check_work
from ..multivariate.pca import components_of
from ..multivariate.retention import Retention, retention_of
from .patterns.components import ComponentSolution, component_solution
from .patterns.intakes import prepare_intakes
from .patterns.outcomes import Contrasts, FollowUp
from .patterns.partitions import ClusterSolution, cluster_solution
from .patterns.result import Patterns

_MOST_PATTERNS = 15


@method
def retain_patterns(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    energy: str | None = None,
    patterns: Sequence[int] = (2, 3, 4, 5, 6),
    extraction: Literal["pca", "efa"] = "pca",
    fm: FactorMethod = "minres",
    rotate: Rotation = "varimax",
    include: float = 0.25,
    confirm: float = 0.20,
    top_code: float = 6.0,
    nstart: int = 5,
    bootstraps: int = 100,
    runs: int = 1,
    time: str | None = None,
    event: str | None = None,
    covariates: Sequence[str] = (),
    reference: str | None = None,
    seed: int = 1,
    jobs: int | None = None,
) -> Patterns:
    """Compare solutions with different numbers of components and of clusters.

    Each is derived in a random half of the rows, tested in the other half, and related to the
    outcome in the whole sample, after Fransen et al. (2014).

    Args:
        columns: The food groups. By default, all columns that have no other role.
        energy: The column of total energy, in the food groups' unit, of which they become
            percentages. By default they are used as they are.
        patterns: The numbers of patterns to compare, each from 2 to 15.
        extraction: Principal components, or common factors.
        fm, rotate: As for ``efa``.
        include: The least absolute loading that puts a food group in a pattern's confirmatory
            model.
        confirm: The least standardised loading there, of the same sign, that confirms it.
        top_code: Before clustering, each food group is clipped at this many SDs from its mean.
            Infinity clips nothing.
        nstart: Random starts of k-means in each half and in the whole.
        bootstraps, runs: Resamples for the clusters' stability, and random starts in each.
        time, event, covariates: Columns for the Cox models, which by default are not fitted. Rows
            that lack one are left out of those models only.
        reference: A food group: the cluster that eats most of it is the reference. By default it is
            cluster A.

    Example:
        >>> import rparity.cases
        >>> cohort = rparity.cases.simulate("diet", n=600)
        >>> foods = ["french_fries", "fast_food", "soft_drinks", "fruit"]
        >>> foods += ["shellfish", "high_fat_fish", "low_fat_fish", "raw_vegetables"]
        >>> found = rparity.methods.retain_patterns(
        ...     cohort, columns=foods, energy="energy", patterns=[2], bootstraps=5
        ... )
        >>> found.confirmation["included"].to_dict()
        {'2A': 4, '2B': 4}
    """
    if columns is None:
        columns = [name for name in data.columns if name not in (energy, time, event, *covariates)]
    sizes = _solution_sizes(patterns, len(columns))
    require_at_least(1, nstart=nstart, bootstraps=bootstraps, runs=runs)
    _check_thresholds(include, confirm, top_code)
    _check_roles(columns, energy, time, event, covariates, reference)
    intakes = prepare_intakes(data, columns, energy, seed)
    starts = 2 * nstart + bootstraps * runs // 2
    check_work(intakes.foods, sum(sizes), starts, "Use fewer bootstraps or runs.")
    follow_up = FollowUp(data, intakes.rows, time, event, covariates) if time and event else None

    samples = _correlate(intakes.samples())
    extract = partial(
        components_of if extraction == "pca" else partial(factors_of, fm=fm), rotate=rotate
    )
    components = {k: component_solution(samples, k, extract, include, confirm) for k in sizes}
    scree = retention_of(samples["derivation"], 100, 0.95, seed)

    top_coded = intakes.samples(top_code)
    clusters = {
        k: cluster_solution(
            top_coded, k, bootstraps=bootstraps, nstart=nstart, runs=runs, seed=seed, jobs=jobs
        )
        for k in sizes
    }
    contrasts = _contrasts(follow_up, components, clusters, reference) if follow_up else []

    fields = {**_component_fields(components), **_cluster_fields(clusters)}
    steps: list[Any] = [*components.values(), *clusters.values(), *contrasts]
    dropped = len(data) - len(intakes.rows)
    return Patterns(
        n=len(intakes.rows),
        derivation=pd.Series(intakes.derivation, intakes.foods.index),
        retention=scree,
        values=scree.values,
        simulated=scree.simulated,
        retained=_retained(scree, fields, clusters),
        include=include,
        confirm=confirm,
        **fields,
        **(_outcome_fields(follow_up, contrasts) if follow_up else {}),
        notes=(f"{dropped:,} rows lack a food group or energy, and were dropped.",) * bool(dropped),
        diagnoses=(*scree.diagnoses, *(text for step in steps for text in step.diagnoses)),
    )


def _solution_sizes(patterns: Sequence[int], foods: int) -> list[int]:
    sizes, most = sorted({int(k) for k in patterns}), min(foods, _MOST_PATTERNS)
    if not sizes or sizes[0] < 2 or sizes[-1] > most:
        raise InputError(
            f"patterns is {sizes}, but with {foods} food groups it must list numbers "
            f"from 2 to {most}."
        )
    return sizes


def _check_thresholds(include: float, confirm: float, top_code: float) -> None:
    for name, value in (("include", include), ("confirm", confirm)):
        if not 0 < value < 1:
            raise InputError(f"{name} is {value}, but must be a loading between 0 and 1.")
    if not top_code > 0:
        raise InputError(f"top_code is {top_code}, but must be a positive number of SDs, or inf.")


def _check_roles(
    columns: Sequence[str],
    energy: str | None,
    time: str | None,
    event: str | None,
    covariates: Sequence[str],
    reference: str | None,
) -> None:
    if (time is None) != (event is None) or (len(covariates) and time is None):
        raise InputError("the Cox models need both 'time' and 'event'. Name both columns.")
    for role, name in (("energy", energy), ("time", time), ("event", event)):
        if name in list(columns):
            raise InputError(f"{name!r} is the {role} column, so leave it out of 'columns'.")
    if reference is not None and reference not in list(columns):
        raise InputError(
            f"reference {reference!r} is no food group. {suggestion(reference, columns)}"
        )


def _correlate(samples: Mapping[str, pd.DataFrame]) -> dict[str, Correlations]:
    correlated = {}
    # The whole goes first, so that a half is blamed only for what splitting caused.
    for name in reversed(list(samples)):
        try:
            correlated[name] = correlations(samples[name], None, "complete")
        except InputError as error:
            raise error.after(f"in the {name} sample, ") from None
    return {name: correlated[name] for name in samples}


def _contrasts(
    follow_up: FollowUp,
    components: Mapping[int, ComponentSolution],
    clusters: Mapping[int, ClusterSolution],
    reference: str | None,
) -> list[Contrasts]:
    by_quartile = [
        follow_up.by_quartile(str(name), scores.to_numpy())
        for solution in components.values()
        for name, scores in solution.scores.items()
    ]
    by_cluster = [
        follow_up.by_cluster(
            solution.means.columns,
            solution.membership.to_numpy(),
            0 if reference is None else int(np.argmax(solution.means.loc[reference])),
        )
        for solution in clusters.values()
    ]
    return by_quartile + by_cluster


def _joined(solutions: Mapping[int, Any], name: str, axis: Literal[0, 1] = 0) -> Any:
    return pd.concat([getattr(solution, name) for solution in solutions.values()], axis=axis)


def _means(parts: Mapping[int, pd.Series]) -> pd.Series:
    return pd.Series({k: NA if part.hasnans else part.mean() for k, part in parts.items()})


def _component_fields(solutions: Mapping[int, ComponentSolution]) -> dict[str, Any]:
    return {
        **{name: _joined(solutions, name, 1) for name in ("loadings", "cfa_loadings", "scores")},
        **{name: _joined(solutions, name) for name in ("confirmation", "congruence")},
        "mean_deviation": _means(
            {k: each.confirmation["deviation"] for k, each in solutions.items()}
        ),
    }


def _cluster_fields(solutions: Mapping[int, ClusterSolution]) -> dict[str, Any]:
    return {
        "cluster_means": _joined(solutions, "means", 1),
        "cluster_size": _joined(solutions, "size"),
        "jaccard": _joined(solutions, "jaccard"),
        "cluster_deviation": _joined(solutions, "deviation"),
        "mean_cluster_deviation": _means(
            {k: each.deviation["replication"] for k, each in solutions.items()}
        ),
        **{
            name: pd.Series({k: getattr(each.indices, name) for k, each in solutions.items()})
            for name in ("calinski_harabasz", "davies_bouldin")
        },
        "cluster": _joined(solutions, "membership", 1).set_axis(list(solutions), axis=1),
    }


def _retained(
    scree: Retention, fields: Mapping[str, Any], clusters: Mapping[int, ClusterSolution]
) -> pd.Series:
    costs = {
        "confirmation": fields["mean_deviation"],
        "stability": -_means({k: each.jaccard for k, each in clusters.items()}),
        "reproducibility": fields["mean_cluster_deviation"],
        "Calinski-Harabasz": -fields["calinski_harabasz"],
        "Davies-Bouldin": fields["davies_bouldin"],
    }
    best = {name: NA if cost.isna().all() else cost.idxmin() for name, cost in costs.items()}
    return pd.Series({**scree.counts(), **best}, dtype=float)


def _outcome_fields(follow_up: FollowUp, contrasts: Sequence[Contrasts]) -> dict[str, Any]:
    coef = pd.concat([each.coef for each in contrasts])
    se = pd.concat([each.se for each in contrasts])
    ends = dict(
        zip(interval_labels(0.95), (coef - wald_margin(se), coef + wald_margin(se)), strict=True)
    )
    return {
        "n_followed": follow_up.n,
        "n_events": follow_up.events,
        "coef": coef,
        "se": se,
        "p": pd.Series(wald_p(coef, se), coef.index),
        "hazard_ratio": pd.Series(with_na(np.exp(coef)), coef.index),
        "hazard_ratio_ci": pd.DataFrame(
            {label: with_na(np.exp(end)) for label, end in ends.items()}, coef.index
        ),
    }
