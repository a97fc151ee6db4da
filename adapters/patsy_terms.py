"""Rewrite a model that patsy built for R, which then builds its own matrix from the raw columns."""

import ast
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Flags, Floats
from ..methods.core.rtypes.columns import as_factor
from .columns import INTERCEPT
from .expressions import Expression, NotRewritable
from .model_data import ModelData


@dataclass(frozen=True)
class _Variable:
    """One of patsy's factors."""

    expression: Expression
    values: Any
    """Numbers, or for a categorical the position of each row's level among patsy's."""
    r: str
    levels: tuple[Any, ...] = ()
    order: tuple[int, ...] = ()
    """The positions of the levels in the order that R is given, the reference first."""
    summed: bool = False


def from_patsy(design: Any, frame: pd.DataFrame, used: Flags, matrix: Floats) -> ModelData:
    """Return R's terms for patsy's ``DesignInfo``, or raise ``NotRewritable``.

    The columns must still give Python's ``matrix``: they may have been changed since the fit.
    """
    variables = {
        factor: _variable(factor, info, frame) for factor, info in design.factor_infos.items()
    }
    names = [name for each in variables.values() for name in each.expression.columns]
    model = ModelData(frame[list(dict.fromkeys(names))].copy(), used, intercept=False)
    spellings = {
        factor: _give_levels(model, each, Counter(names))
        for factor, each in variables.items()
        if each.levels
    }
    earlier: set[frozenset[Any]] = set()
    for term, codings in design.term_codings.items():
        if len(codings) != 1 or codings[0].factors != term.factors:
            raise NotRewritable(term.name())
        contrasts, columns = codings[0].contrast_matrices, []
        for factor in term.factors:
            variable = variables[factor]
            if factor not in contrasts:
                columns.append([(variable.r, variable.values[used])])
                continue
            coded = contrasts[factor].matrix
            full = coded.shape[1] == len(variable.levels)
            margin = frozenset(term.factors) - {factor}
            # R gives a factor all its levels just where the rest of its term is not in the model.
            if full == (margin in earlier or margin in map(_factors, design.terms)) or (
                full and variable.summed
            ):
                raise NotRewritable(term.name())
            suffixes = [
                str(j + 1) if variable.summed else spellings[factor][int(coded[:, j].argmax())]
                for j in range(coded.shape[1])
            ]
            rows = coded[variable.values[used]]
            columns.append([(variable.r + text, rows[:, j]) for j, text in enumerate(suffixes)])
            earlier |= {frozenset()} if full and not margin else set()
        # patsy varies the first factor fastest.
        for parts in product(*columns[::-1]):
            rebuilt = np.prod([values for _, values in parts], axis=0)
            if not np.allclose(rebuilt, matrix[:, len(model.labels)], rtol=1e-11, atol=0):
                raise NotRewritable(term.name())
            model.labels.append(":".join(label for label, _ in parts[::-1]) or INTERCEPT)
        model.intercept |= not term.factors
        model.terms += [":".join(variables[each].r for each in term.factors)] * bool(term.factors)
    return model


def _factors(term: Any) -> frozenset[Any]:
    return frozenset(term.factors)


def _variable(factor: Any, info: Any, frame: pd.DataFrame) -> _Variable:
    node, contrast = ast.parse(factor.code, mode="eval").body, "Treatment"
    match node:
        case ast.Call(ast.Name("C"), [inner, *given], keywords) if all(
            each.arg in ("levels", "contrast") for each in keywords
        ):
            node, named = inner, [each.value for each in keywords if each.arg == "contrast"]
            contrast = ast.unparse([*given, *named][0]) if given or named else contrast
    expression = Expression(node, frame)
    values = expression.values()
    if not isinstance(values, pd.Series) or (info.type == "numerical" and info.num_columns != 1):
        raise NotRewritable(factor.code)
    if info.type == "numerical":
        return _Variable(expression, values.to_numpy(dtype=float, na_value=np.nan), expression.r)
    levels = tuple(info.categories)
    codes = pd.Index(levels, dtype=object).get_indexer(values.astype(object))
    order = list(range(len(levels)))
    summed = contrast in ("Sum", "Sum()")
    if not summed:
        order.insert(0, order.pop(_reference(contrast, levels)))
    code = f"factor({expression.r})" if values.dtype.kind in "iuf" else expression.r
    code = f"C({code}, contr.sum)" if summed else code
    return _Variable(expression, codes, code, levels, tuple(order), summed)


def _reference(contrast: str, levels: tuple[Any, ...]) -> int:
    match ast.parse(contrast, mode="eval").body:
        case ast.Name("Treatment") | ast.Call(ast.Name("Treatment"), [], []):
            return 0
        case ast.Call(ast.Name("Treatment"), [ast.Constant(level)], []) | ast.Call(
            ast.Name("Treatment"), [], [ast.keyword("reference", ast.Constant(level))]
        ):
            return levels.index(level) if level in levels else int(level)  # type: ignore[arg-type]
    raise NotRewritable(contrast)


def _give_levels(model: ModelData, variable: _Variable, uses: Counter[str]) -> list[str]:
    """Give R the levels in Python's order, and return R's spelling of each."""
    name, ordered = variable.expression.column, [variable.levels[at] for at in variable.order]
    spelled = as_factor(pd.Series(list(variable.levels))).astype(str).tolist()
    values = variable.expression.values()
    if ((variable.values < 0) & model.used).any():
        raise NotRewritable(variable.r)
    by_itself = as_factor(values)
    wanted = [spelled[at] for at in variable.order]
    if list(by_itself.cat.categories) == wanted and not (by_itself.cat.ordered or variable.summed):
        return spelled
    if name is None or uses[name] > 1:
        raise NotRewritable(variable.r)
    codes = np.append(np.argsort(variable.order), -1)[variable.values]
    model.data[name] = pd.Categorical.from_codes(codes, wanted)
    if variable.order[0] == 0 and by_itself.cat.categories[0] != wanted[0]:
        model.notes.append(
            f"R was given Python's reference level for {name}, {ordered[0]!r}. By itself it would "
            f"take {by_itself.cat.categories[0]!r}."
        )
    return spelled
