"""Derive components in one half, confirm them in the other, and replicate them in the whole."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.na import NA
from ...core.numerics.matching import best_pairing
from ...multivariate.factors.correlation import Correlations
from ...multivariate.factors.solution import FactorSolution
from ...sem.cfa import cfa
from .intakes import pattern_names


@dataclass(frozen=True, eq=False)
class ComponentSolution:
    """One number of components. Each table has a column, or a row, for each pattern."""

    loadings: pd.DataFrame
    cfa_loadings: pd.DataFrame
    confirmation: pd.DataFrame
    congruence: pd.DataFrame
    scores: pd.DataFrame
    """From the whole sample's components, in the order and with the signs of the patterns."""
    diagnoses: tuple[str, ...]


def component_solution(
    samples: Mapping[str, Correlations],
    k: int,
    extract: Callable[[Correlations, int], FactorSolution],
    include: float,
    confirm: float,
) -> ComponentSolution:
    """Extract ``k`` patterns from each sample, and test the derivation half's."""
    fits, diagnoses, names = {}, [], pattern_names(k)
    for name, sample in samples.items():
        fit = fits[name] = extract(sample, k)
        own = [text for text in fit.diagnoses if text not in sample.diagnoses()]
        diagnoses += [f"{k} patterns, {name} sample: {text}" for text in own]
        if fit.loadings.isna().any(axis=None):
            raise InputError(f"{diagnoses[-1]} Leave {k} out of 'patterns'.")
    loadings = fits["derivation"].loadings.set_axis(names, axis=1)
    confirmed, problems = _confirm(loadings, samples["replication"], include)
    matches = {name: _match(loadings, fits[name].loadings) for name in ("replication", "whole")}
    order, agreement = matches["whole"]
    assert fits["whole"].scores is not None
    return ComponentSolution(
        loadings,
        confirmed,
        _summarise(loadings, confirmed, include, confirm),
        pd.DataFrame({name: np.abs(match[1]) for name, match in matches.items()}, names),
        (fits["whole"].scores.iloc[:, order] * np.copysign(1, agreement)).set_axis(names, axis=1),
        (*diagnoses, *(f"{k} patterns, CFA: {text}" for text in problems)),
    )


def _match(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[Ints, Floats]:
    """Pair each pattern with another sample's. Return those, and Tucker's congruence with each."""
    one, other = (each.to_numpy() / np.linalg.norm(each, axis=0) for each in (ours, theirs))
    congruence = one.T @ other
    order = best_pairing(-np.abs(congruence))
    return order, congruence[np.arange(len(order)), order]


def _confirm(
    loadings: pd.DataFrame, sample: Correlations, include: float
) -> tuple[pd.DataFrame, list[str]]:
    """Return the standardised loadings of a CFA of each pattern's salient food groups."""
    derived = loadings.to_numpy()
    salient = np.abs(derived) >= include
    # A factor with one indicator would be that indicator, and so be confirmed whatever the data.
    testable = salient.sum(axis=0) >= 2
    problems = [
        f"Pattern {name} has fewer than 2 loadings of {include:g} or more, so it cannot be tested."
        for name in loadings.columns[~testable]
    ]
    confirmed = np.full(derived.shape, NA)
    members = {j: np.flatnonzero(salient[:, j]) for j in np.flatnonzero(testable)}
    # lavaan's syntax cannot hold every column name, so it gets plain ones.
    model = "\n".join(f"f{j} =~ {' + '.join(f'x{i}' for i in own)}" for j, own in members.items())
    standardised = (sample.rows - sample.means.to_numpy()) / sample.sds.to_numpy()
    data = pd.DataFrame(standardised, copy=False).add_prefix("x")
    try:
        fit = cfa(data, model=model, std_lv=True) if members else None
    except InputError as error:
        fit, problems = None, [*problems, _in_users_names(str(error), loadings)]
    if fit is not None:
        problems += [_in_users_names(text, loadings) for text in fit.diagnoses]
        for j, own in members.items():
            estimates = fit.std_all[[f"f{j}=~x{i}" for i in own]].to_numpy()
            confirmed[own, j] = estimates * np.copysign(1, estimates @ derived[own, j])
        if np.isnan(confirmed[salient & testable]).any():
            confirmed[:] = NA
    return pd.DataFrame(confirmed, loadings.index, loadings.columns), problems


def _in_users_names(text: str, loadings: pd.DataFrame) -> str:
    axes = {"x": loadings.index, "f": loadings.columns}
    return re.sub(r"\b([xf])(\d+)\b", lambda name: str(axes[name[1]][int(name[2])]), text)


def _summarise(
    loadings: pd.DataFrame, confirmed: pd.DataFrame, include: float, confirm: float
) -> pd.DataFrame:
    tested = confirmed.notna().any()
    return pd.DataFrame(
        {
            "not_confirmed": np.where(tested, (confirmed * np.sign(loadings) < confirm).sum(), NA),
            "included": (loadings.abs() >= include).sum(),
            "deviation": np.where(tested, 100 * (1 - confirmed / loadings).abs().mean(), NA),
        },
        loadings.columns,
    )
