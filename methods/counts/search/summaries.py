"""The tables that tell which risk factors matter."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax, xlogy

from ...core.arrays import Floats, Ints
from ...core.numerics.wald import wald_p
from ..engine import CountData
from .candidates import Candidates
from .enumeration import Outcome
from .ranking import Ranked
from .space import Group, Space, Spec

SIGNIFICANCE = 0.05


def best_table(ranked: Sequence[Ranked]) -> pd.DataFrame:
    """Return one row for each ranked model."""
    return pd.DataFrame(
        {
            "type": row.group.type,
            "zero_part": row.group.zero_part,
            "criterion": row.criterion,
            "rank": row.rank,
            "formula": row.group.candidates.formula(row.spec.mask, row.spec.zero_mask),
            "loglik": row.fit.loglik,
            "df": row.fit.df,
            "value": row.value,
            "boundary": row.fit.boundary,
        }
        for row in ranked
    )


def coefficient_columns(candidates: Candidates, spec: Spec) -> tuple[Ints, Ints]:
    """Return the design's column for each coefficient, and 1 for those of the zero part."""
    parts = [candidates.columns(mask) for mask in spec[1:] if mask is not None]
    return np.concatenate(parts), np.repeat(range(len(parts)), [len(part) for part in parts])


def _tests(row: Ranked) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the columns, parts, p-values, and 1 or -1 for significantly more or fewer counts."""
    columns, in_zero = coefficient_columns(row.group.candidates, row.spec)
    p = wald_p(row.fit.coef, row.fit.se)
    # A higher chance of an extra zero means fewer counts.
    turn = 1 - 2 * in_zero * (row.group.model.kind == "zeroinfl")
    return columns, in_zero, p, np.where(p < SIGNIFICANCE, turn * np.sign(row.fit.coef), 0.0)


def effects_table(ranked: Sequence[Ranked]) -> pd.DataFrame:
    """Return the coefficients of each group's winners, without the intercepts."""
    records = []
    for row in (row for row in ranked if row.rank == 1):
        design = row.group.candidates.design
        records += [
            (
                *(row.group.type, row.group.zero_part, row.criterion, ("count", "zero")[in_zero]),
                *(design.terms[design.assign[j] - 1], design.names[j], coef, se, p, int(effect)),
            )
            for coef, se, j, in_zero, p, effect in zip(
                row.fit.coef, row.fit.se, *_tests(row), strict=True
            )
            if j
        ]
    names = "type zero_part criterion part term coefficient estimate se p effect"
    return pd.DataFrame(records, columns=names.split())


def inclusion_table(candidates: Candidates, ranked: Sequence[Ranked]) -> pd.DataFrame:
    """Return how often the best models have each term, and how often it is significant."""
    design = candidates.design
    marks: dict[str, list[Floats]] = {}
    for row in ranked:
        mark = np.zeros((1 + len(design.terms), 3))
        for mask in row.spec[1:]:
            mark[1:][[] if mask is None else candidates.terms(mask), 0] = 1
        columns, _, _, effect = _tests(row)
        mark[design.assign[columns[effect > 0]], 1] = 1
        mark[design.assign[columns[effect < 0]], 2] = 1
        marks.setdefault(row.criterion, []).append(mark[1:])
    names = [f"{name}_{what}" for name in marks for what in ("included", "raises", "lowers")]
    proportions = np.hstack([np.mean(each, axis=0) for each in marks.values()])
    return pd.DataFrame(proportions, pd.Index(design.terms), names)


def importance_tables(
    groups: Sequence[Group],
    outcomes: Mapping[Space, Outcome],
    penalties: Mapping[str, float],
    data: CountData,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each term's summed Akaike (or Schwarz) weights, over all groups and within each."""
    candidates = groups[0].candidates
    terms, penalty = pd.Index(candidates.design.terms), np.array(list(penalties.values()))
    crossing = np.bincount(data.y > 0, data.weights)
    constant_hurdle = xlogy(crossing, crossing / crossing.sum()).sum() - penalty / 2
    proportions = np.ones((len(groups), len(penalties), len(terms)))
    log_weights = np.zeros((len(groups), len(penalties)))
    for k, group in enumerate(groups):
        parts = [outcomes[space] for space in group.spaces]
        absent = np.prod([1 - np.asarray(part.importance) for part in parts], axis=0)
        proportions[k][:, list(candidates.order)] = np.clip(1 - absent, 0, 1)
        log_weights[k] = np.sum([np.asarray(part.log_weight) for part in parts], axis=0)
        log_weights[k] += group.has_constant_hurdle * constant_hurdle
    pooled = np.einsum("gc,gct->tc", softmax(log_weights, axis=0), proportions)
    labels = [(group.type, group.zero_part, name) for group in groups for name in penalties]
    index = pd.MultiIndex.from_tuples(labels, names=["type", "zero_part", "criterion"])
    within = pd.DataFrame(proportions.reshape(len(index), len(terms)), index, terms)
    return pd.DataFrame(pooled, terms, list(penalties)), within
