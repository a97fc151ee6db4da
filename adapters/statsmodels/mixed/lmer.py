"""statsmodels' linear mixed models."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ....methods.core.arrays import Floats, Ints
from ....methods.core.formula import model_frame
from ....methods.core.formula.random_effects import RandomTerm, mixed_columns, split_random
from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...columns import INTERCEPT
from ...formulas import Formula
from ...script import Script, call, column, literal
from ..design import model_data
from ..fits import ENDS, estimates, fit_reading, require_model, term_labels
from ..scripts import SMF
from .groups import add_groups

_FIXES = {
    "python-stopped-early": 'refit with fit(method="powell", ftol=1e-14).',
    "penalty": "leave out fe_pen and cov_pen.",
}
_SCALED = "Variances were read from cov_re and vcomp; params holds them divided by scale."


@dataclass(frozen=True)
class _Effects:
    """Random effects that vary together."""

    names: list[str]
    matrix: Floats
    levels: Ints
    """The level of each row, numbered in order of appearance."""
    covariance: Floats


def _write(script: Script, formula: str, reml: bool | None = None, ddf: str | None = None) -> None:
    """Its tests are z tests, whatever ``ddf``."""
    fixed, terms = split_random(formula)
    model = Formula(script, fixed, beside=mixed_columns(formula, script.data))
    model.no_offset()
    # MixedLM has one grouping, with all else nested in it. Crossed effects share a single group.
    outer = min((term.groups for term in terms), key=len)
    outer = outer if all(set(outer) <= set(term.groups) for term in terms) else ()
    main = next((term for term in terms if term.groups == outer), None)
    components = {}
    for term in (each for each in terms if each is not main):
        effect = model.other_right(term.effects)
        if len(model_frame(f"~ {term.effects}", script.data).design.names) > 1:
            script.refuse("correlated random effects in two terms", "Write || in all but one.")
        levels = [f"C({model.new_column(_levels(term.groups))})"] * (term.groups != outer)
        slope = [effect.removeprefix("0 + ")] * (effect != "1")
        name = f"{term.effects} | {':'.join(term.groups)}"
        components[name] = f"0 + {':'.join([*levels, *slope])}" if levels or slope else "1"
    groups = column(outer[0]) if len(outer) == 1 else _levels(outer)
    fit = call(
        "smf.mixedlm",
        model.whole(),
        "data",
        f"groups={groups}",
        re_formula=model.other_right(main.effects) if main else None,
        vc_formula=components or None,
    )
    script.add(SMF, f"result = {fit}.{call('fit', reml=reml)}")


def _levels(columns: tuple[str, ...]) -> str:
    return f"data.groupby({literal(columns)}).ngroup()" if columns else "[0] * len(data)"


def _effects(fit: Any) -> Iterator[_Effects]:
    model = fit.model
    groups = pd.factorize(np.asarray(model.groups))[0]
    if model.k_re:
        covariance, names = np.asarray(fit.cov_re), list(model.data.exog_re_names)
        apart = fit.freepat is not None and np.array_equal(fit.freepat.cov_re, np.eye(model.k_re))
        for at in np.arange(model.k_re).reshape((-1, 1) if apart else (1, -1)):
            chosen = [names[j] for j in at]
            yield _Effects(chosen, model.exog_re[:, at], groups, covariance[np.ix_(at, at)])
    for name, blocks, variance in zip(
        model.exog_vc.names, model.exog_vc.mats, fit.vcomp, strict=True
    ):
        rows = np.concatenate([model.row_indices[label] for label in model.group_labels])
        design = sparse.csr_array(sparse.block_diag(blocks, format="csr"))[np.argsort(rows)]
        design.eliminate_zeros()
        if np.diff(design.indptr).max() > 1:
            raise Unsupported(
                f"lmer has no term for the variance component {name!r}, which gives a row two "
                'effects of one variance. For a nested factor, write "0 + C(x)".'
            )
        alone = all(block.shape[1] == 1 for block in blocks)
        levels = groups if alone else pd.factorize(np.ravel(abs(design).argmax(axis=1)))[0]
        yield _Effects([name], design.sum(axis=1).reshape(-1, 1), levels, np.array([[variance]]))


def _variances(fit: Any, given: Given) -> pd.Series:
    """Label the variances as R does. A grouping and an effect are known by their values."""
    formula = given.options["formula"]
    terms, data = split_random(formula)[1], given.data[mixed_columns(formula, given.data)].dropna()
    levels = {
        term.groups: data.groupby(list(term.groups), sort=False, observed=True).ngroup()
        for term in terms
    }
    labels, cells = [], []
    for effects in _effects(fit):
        own = [term for term in terms if np.array_equal(levels[term.groups], effects.levels)]
        # On other rows than R's no values match, but a lone grouping is still plain.
        own = own or terms * (len(levels) == 1 and len(data) != len(effects.levels))
        grouping = ":".join(own[0].groups) if own else "Python's groups"
        names = _effect_names(effects, own, data)
        for i, j in combinations_with_replacement(names, 2):
            labels.append(f"{names[i] if i == j else f'{names[i]}, {names[j]}'} | {grouping}")
            cells.append(effects.covariance[i, j])
    return pd.Series(cells, labels)


def _effect_names(effects: _Effects, terms: list[RandomTerm], data: pd.DataFrame) -> dict[int, str]:
    """Return R's name for each column, by position and in R's order."""
    known: dict[str, Floats] = {INTERCEPT: np.ones(len(effects.matrix))}
    for term in (each for each in terms if each.effects != "1"):
        design = model_frame(f"~ {term.effects}", data).design
        known = dict(zip(design.names, design.matrix.T, strict=True)) | known
    names = {}
    for name in sorted(known, key=lambda name: name != INTERCEPT):
        for j, values in enumerate(effects.matrix.T):
            same = len(values) == len(known[name]) and np.allclose(values, known[name], 1e-9, 0)
            if same and j not in names:
                names[j] = name
                break
    return names | {j: name for j, name in enumerate(effects.names) if j not in names}


def _read(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "MixedLM")
    fixed = {**given.options, "formula": split_random(given.options["formula"])[0]}
    labels, said = term_labels(fit, replace(given, options=fixed))
    values = estimates(fit, labels) | {
        "n": fit.nobs,
        "conf_int": pd.DataFrame(np.asarray(fit.conf_int())[: model.k_fe], labels, ENDS),
        "variance": _variances(fit, given),
        "residual_variance": fit.scale,
        "loglik": fit.llf,
    }
    if not fit.reml:
        values |= {"aic": fit.aic, "bic": fit.bic}
    # A singular covariance gives no random effects, and so no fitted values.
    with suppress(ValueError):
        values["fitted"] = pd.Series(np.asarray(fit.fittedvalues), model.data.row_labels)
    reading = fit_reading(fit, values, (*said, _SCALED), _FIXES)
    return replace(reading, penalised=_is_penalised(fit))


def _is_penalised(fit: Any) -> bool:
    return fit.cov_pen is not None or fit.model.fe_pen is not None


def _describe(fit: Any) -> Question:
    model, free = fit.model, getattr(fit, "freepat", None)
    if not hasattr(fit, "reml") or _is_penalised(fit):
        raise Unsupported("lmer has no penalty.")
    if free is not None and not (
        np.all(free.fe_params)
        and np.all(free.vcomp)
        and (np.all(free.cov_re) or np.array_equal(free.cov_re, np.eye(model.k_re)))
    ):
        raise Unsupported("lmer cannot hold these parameters fixed.")
    found = model_data(model)
    groups = pd.factorize(np.asarray(model.groups))[0]
    for effects in _effects(fit):
        ones = (effects.matrix == 1).all(axis=0)
        columns = zip(effects.names, effects.matrix.T, ones, strict=True)
        slopes = [quote_name(found.add(name, x)) for name, x, one in columns if not one]
        if np.array_equal(effects.levels, groups):
            grouping = add_groups(found, model)
        else:
            grouping = found.add(effects.names[0], effects.levels + 1)
        left = " + ".join(["1" if ones.any() else "0", *slopes])
        found.terms.append(f"({left} | {quote_name(grouping)})")
    return found.question(
        "lmer",
        {"reml": None if fit.reml else False},
        defaults={"ddf": "asymptotic"},
        definitions=["joint-information"],
    )


ENTRIES = (Entry("lmer", write=_write, read=_read, classes=("MixedLM",), describe=_describe),)
