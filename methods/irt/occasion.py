"""The data of a model for one occasion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.formula import formula_columns
from .covariates import Covariates, read_covariates, usable_rows
from .model import Model, build_model
from .responses import (
    Merge,
    check_enough,
    constant_items,
    first_loadings,
    read_answers,
    short_items,
    unused_categories,
)


@dataclass(frozen=True, eq=False)
class Occasion:
    """A model, with the names that go with its numbers."""

    model: Model
    items: list[str]
    """All that were asked for."""
    categories: dict[str, list[str]]
    """The answers to each item that is in the model."""
    covariates: Covariates
    index: pd.Index
    notes: list[str]
    diagnoses: list[str]


def one_occasion(
    data: pd.DataFrame,
    items: Sequence[str] | None,
    formula: str | None,
    merge: Merge,
    priors: Mapping[str, float] | None,
) -> Occasion:
    """Lay out the items that vary, on the rows that can be used.

    Args:
        data: A row for each person. A missing answer leaves out only that answer.
        items: Three or more columns of whole numbers or ordered Categoricals. By default, every
            column that the formula does not use.
        formula: Covariates that explain the trait, such as ``"~ age + sex"``. By default, none.
        merge: Neighbouring answers to count as one: ``[3, 4]``, or ``[[0, 1], [3, 4]]``.
        priors: Other SDs for the normal priors, by name: ``log_discrimination`` (1), each item's
            ``intercept`` (5), each ``coef`` times its covariate's SD (2), and with two occasions
            the ``log_sd`` of the later trait (0.5).
    """
    if items is None:
        explanatory = [] if formula is None else formula_columns(formula, data)
        items = [name for name in data.columns if name not in explanatory]
    check_enough(len(items))
    answers = read_answers(data, list(items), merge)
    rows, notes = usable_rows(data, answers, [formula])
    covariates = read_covariates(formula, data.iloc[rows], answers)
    answers = [item.take(rows) for item in answers]
    varying = [item for item in answers if len(item.used) > 1]
    check_enough(len(varying))
    categories = np.column_stack([item.categories(item.used) for item in varying])
    model = build_model(
        categories[None],
        np.arange(len(varying))[None],
        np.where(first_loadings(categories) < 0, -1.0, 1.0),
        [covariates.uncorrelated if priors is None else covariates.standardised],
        priors,
    )
    labels = {item.name: [item.label(code) for code in item.used] for item in varying}
    return Occasion(
        model,
        list(items),
        labels,
        covariates,
        data.index[rows],
        notes + covariates.notes + short_items(labels),
        constant_items([item.name for item in answers if item not in varying])
        + unused_categories(varying, [item.used for item in varying]),
    )
