"""Multinomial logistic regression."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core import limits
from ..core.arrays import Flags
from ..core.errors import InputError, listed
from ..core.formula import Design, ModelFrame, model_frame
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.na import NA, is_na
from ..core.options import OWN_FUNCTIONS, also_takes, lacks
from ..core.regression import RegressionFit, spread_aliased
from ..core.rtypes.frame import as_frame
from ..core.rtypes.vectors import Factor, to_factor, to_vector
from .softmax import Choices, Softmax, fit_softmax

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MultinomFit(RegressionFit[pd.DataFrame]):
    """``coef``, ``se``, ``z`` and ``p`` have a row for each class but the first.

    Attributes:
        fitted: Each row's probability of every class.
        odds_ratio: The exponentials of the coefficients.
    """

    _internal = "choices design softmax"

    design: Design
    choices: Choices
    softmax: Softmax

    @property
    def bic_count(self) -> float:
        # nnet counts summed weights, where glm counts rows.
        return float(self.choices.weights.sum())

    @cached_property
    def odds_ratio(self) -> pd.DataFrame:
        return _exp(self.coef)

    @cached_property
    def odds_ratio_ci(self) -> pd.DataFrame:
        """Wald's 95% intervals, with a row for each ``class:term``."""
        return _exp(self.confint())

    @cached_property
    def wald(self) -> pd.DataFrame | None:
        """Wald's test of each term that no interaction contains, over all classes at once."""
        return self._term_tests(self._wald_statistic)

    @cached_property
    def lr(self) -> pd.DataFrame | None:
        """The likelihood-ratio test of dropping each term."""
        return self._term_tests(self._lr_statistic)

    def predict(
        self, new: object = None, type: Literal["class", "probs"] = "class"
    ) -> pd.Series | pd.DataFrame:
        """Return the likeliest class (the first, in a tie) of new rows or of those fitted.

        ``type="probs"`` gives each class's probability.
        """
        if type not in ("class", "probs"):
            raise InputError(f"type is {type!r}, but must be 'class' or 'probs'.")
        probs = self.fitted
        if new is not None:
            matrix, offset = self.design.for_data(new)
            cells = self.softmax.probabilities(matrix[:, ~self.design.aliased], offset)
            probs = pd.DataFrame(
                np.where(np.isnan(cells), NA, cells), as_frame(new).index, probs.columns
            )
        if type == "probs":
            return probs
        codes = np.where(probs.isna().any(axis=1), -1, probs.to_numpy().argmax(axis=1))
        return pd.Series(pd.Categorical.from_codes(codes, probs.columns), probs.index)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables()
        if self.wald is None or self.lr is None:
            return tables
        tests = pd.concat(
            [self.wald.add_prefix("Wald "), self.lr[["statistic", "p"]].add_prefix("LR ")], axis=1
        )
        reference = self.fitted.columns[0]
        return {
            **tables,
            f"Odds ratios against {reference}": self.odds_ratios(),
            "Tests of terms": tests,
        }

    def figures(self) -> dict[str, Figure]:
        """Return a forest plot of the odds ratios, by title."""
        from ..core.figures.forest import forest

        table = self.odds_ratios()
        label = f"Odds ratio against {self.fitted.columns[0]} (95% interval)"
        if table.empty:
            return {}
        return {"Odds ratios": forest(table["Odds ratio"], table.iloc[:, 1:], label=label)}

    def odds_ratios(self) -> pd.DataFrame:
        """Return each odds ratio beside its interval, term by term, without the intercepts."""
        table = self.odds_ratio_ci.copy()
        table.insert(0, "Odds ratio", self.odds_ratio.to_numpy().ravel())
        by_term = np.arange(self.coef.size).reshape(self.coef.shape).T
        return table.iloc[by_term[self.design.assign > 0].ravel()]

    def _term_tests(self, statistic: Callable[[Flags], float]) -> pd.DataFrame | None:
        """Test the terms that no interaction contains, as ``drop1`` does."""
        variables = list(map(set, self.design.term_variables))
        assign, rows = self.design.assign[~self.design.aliased], {}
        for number, (term, own) in enumerate(zip(self.design.terms, variables, strict=True), 1):
            columns = assign == number
            if columns.any() and not any(own < other for other in variables):
                value, df = statistic(columns), columns.sum() * len(self.coef)
                rows[term] = [value, df, NA if is_na(value) else chdtrc(df, value)]
        names = ["statistic", "df", "p"]
        return pd.DataFrame.from_dict(rows, "index", float, names) if rows else None

    def _wald_statistic(self, columns: Flags) -> float:
        cells = np.flatnonzero(np.tile(columns, len(self.coef)))
        covariance = self.softmax.covariance[np.ix_(cells, cells)]
        if np.isnan(covariance).any():
            return NA
        z = self.softmax.finite[cells] / (se := np.sqrt(covariance.diagonal()))
        return float(z @ np.linalg.solve(covariance / np.outer(se, se), z))

    def _lr_statistic(self, columns: Flags) -> float:
        rest = self.choices.matrix[:, ~columns]
        return max(2 * (self.loglik - fit_softmax(replace(self.choices, matrix=rest)).loglik), 0.0)


@method
@also_takes(Hess=True, trace=False)
@lacks(**ANY_MODEL, decay=f"A penalised fit is not supported. {OWN_FUNCTIONS}")
def multinom(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | None = None,
    subset: str | None = None,
    maxit: int = 100,
) -> MultinomFit:
    """Fit a multinomial logit model, as ``nnet::multinom`` does.

    Args:
        formula: An R formula. The response's first level is the reference, and an ``offset()``
            enters each other class's logit.
        weights: A column of case weights. As in nnet, BIC counts their sum.
        maxit: It limits only R's plain call in a check. This fit always runs to convergence.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> fit = rparity.methods.multinom("caries ~ ssb + juice", drinks)
        >>> fit.odds_ratio["ssb"].round(2).to_dict()
        {'medium': 1.0, 'high': 1.04}
    """
    if maxit < 1:
        raise InputError(f"option 'maxit' is {maxit}, but must be at least 1.", option="maxit")
    frame = model_frame(formula, data, weights=weights, subset=subset)
    design, response = frame.design, _classes(frame)
    levels, aliased = list(response.levels), design.aliased
    if aliased.all():
        raise InputError("the formula has no terms and no intercept, so there is nothing to fit.")
    advice = "Merge rare classes, or check that the response is a category and not a measurement."
    what = f"{len(levels):,} classes give multinom {{}} "
    limits.check_limit(
        (len(levels) - 1) * len(aliased), limits.MULTINOM_PARAMETERS, f"{what}coefficients", advice
    )
    limits.check_limit(
        len(levels) * len(response), limits.MULTINOM_CELLS, f"{what}probabilities", advice
    )

    matrix = design.matrix[:, ~aliased] if aliased.any() else design.matrix
    prior = np.ones(len(response)) if frame.weights is None else frame.weights
    used = slice(None) if prior.all() else prior > 0
    offset = None if design.offset is None else design.offset[used]
    chosen = response.codes[used]
    if unseen := [level for code, level in enumerate(levels) if code not in chosen]:
        raise InputError(f"every row of class {unseen[0]!r} has weight 0. Drop those rows.")
    choices = Choices(matrix[used], chosen, len(levels), prior[used], offset)
    softmax = fit_softmax(choices)

    names = [f"{level}:{name}" for level in levels[1:] for name in design.names]
    absent = np.tile(aliased, len(levels) - 1)
    coef, vcov = spread_aliased(softmax.coef, softmax.covariance, names, absent)
    return MultinomFit(
        n=len(chosen),
        coef=pd.DataFrame(coef.to_numpy().reshape(-1, len(aliased)), levels[1:], design.names),
        vcov=vcov,
        loglik=softmax.loglik,
        df=len(softmax.finite),
        fitted=pd.DataFrame(softmax.probabilities(matrix, design.offset), frame.index, levels),
        design=design,
        choices=choices,
        softmax=softmax,
        notes=frame.notes,
        diagnoses=(*_empty_classes(data, frame, levels), *_diagnoses(softmax, coef.index[~absent])),
    )


def _classes(frame: ModelFrame) -> Factor:
    if not isinstance(frame.response, pd.Series):
        raise InputError(
            "multinom needs one column of classes left of the ~. For counts of each class, give "
            "each count its own row and pass it as weights."
        )
    response = to_factor(to_vector(frame.response))
    if len(response.levels) < 2:
        raise InputError(
            f"{frame.response_name!r} has a single class, {response.levels[0]!r}, in the rows "
            "used, so there is nothing to predict."
        )
    return response


def _empty_classes(data: pd.DataFrame, frame: ModelFrame, levels: list[str]) -> Iterator[str]:
    whole = data.get(frame.response_name)
    if whole is not None and (frame.dropped or isinstance(whole.dtype, pd.CategoricalDtype)):
        fitted = set(levels)
        for level in (each for each in to_factor(to_vector(whole)).levels if each not in fitted):
            yield (
                f"The category {level!r} of {frame.response_name!r} is empty in the rows used, so "
                f"it has no coefficients. The reference is {levels[0]!r}."
            )


def _diagnoses(softmax: Softmax, names: pd.Index) -> Iterator[str]:
    if softmax.separation:
        unfixed = listed(names[softmax.separation.undetermined], 8)
        yield (
            "Separation: the predictors rule out some class for some rows, as when a class never "
            f"occurs at a level. The likelihood has no maximum, and the data do not fix {unfixed}."
        )
    if not softmax.converged:
        yield "The fit did not converge, so its estimates cannot be trusted."


def _exp(values: pd.DataFrame) -> pd.DataFrame:
    cells = values.to_numpy()
    with np.errstate(over="ignore"):
        return pd.DataFrame(np.where(is_na(cells), NA, np.exp(cells)), values.index, values.columns)
