"""Compare the data of two questions: rows, response, weights, offset and model matrix."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats, Ints
from ....methods.core.errors import listed, row_number
from ....methods.core.formula import Design, ModelFrame, model_frame
from ...catalogue.declaration import Context, Convention
from ...catalogue.htests.shared import samples_of
from .columns import column_differences, is_other_base
from .origins import UntracedError, origin, same

DATA_OPTIONS = ("formula", "weights", "subset", "x", "y")
"""The options whose meaning is compared here."""
_RANDOM_TERM = re.compile(r"\+\s*\(((?:[^()|]|\([^()]*\))*\|\|?[^()|]*)\)")


@dataclass(frozen=True)
class _Model:
    """A model frame on the rows that both sides used."""

    frame: ModelFrame
    at: Ints
    origins: Mapping[str, str]

    def label(self, name: str | None) -> str:
        return self.origins.get(str(name).strip("`"), str(name))

    def columns(self, design: Design) -> dict[str, Floats]:
        pairs = zip(design.names, design.matrix[self.at].T, strict=True)
        return {self.label(name): column for name, column in pairs}

    @property
    def response(self) -> Floats:
        table = pd.DataFrame(self.frame.response)
        coded = [x.cat.codes if x.dtype == "category" else x for _, x in table.items()]
        return np.column_stack(coded).astype(float)[self.at]

    @property
    def weights(self) -> Floats:
        return self._or(self.frame.weights, 1)

    def offset(self, design: Design) -> Floats:
        return self._or(design.offset, 0)

    def groups(self, special: str) -> Ints:
        columns = [np.zeros(len(self.frame.rows)), *self.frame.specials[special]]
        return np.asarray(pd.MultiIndex.from_arrays(columns)[self.at].factorize()[0])

    def _or(self, values: Floats | None, usual: float) -> Floats:
        return np.full(len(self.at), float(usual)) if values is None else values[self.at]


def data_differences(ours: Context, theirs: Context, *, by_term: bool) -> list[Convention]:
    """Say how Python's question differs from R's in what it takes from the data.

    Raises ``UntracedError`` if Python's data are not made from R's in a way that can be named.
    """
    if {"formula", "x", "y", "paired"} <= theirs.options.keys():
        return list(_sample_differences(ours, theirs))
    if not all(isinstance(each.options.get("formula"), str) for each in (ours, theirs)):
        _require_same_columns(ours, theirs)
        return []
    own, other = _frame(ours), _frame(theirs)
    positions, origins = _traced(ours, theirs.data, other.rows)
    used = positions[own.rows]
    shared, at, there = np.intersect1d(used, other.rows, return_indices=True)
    python, r = _Model(own, at, origins), _Model(other, there, {})
    found = [*_rows(np.setdiff1d(other.rows, shared), np.setdiff1d(used, shared))]
    found += _responses(python, r)
    found += _weights(python, r, ours, theirs.data.iloc[positions])
    found += _groupings(python, r, ours, theirs)
    for part, (one, two) in enumerate(zip(own.designs, other.designs, strict=True)):
        if part and one is own.design and two is other.design:
            break
        terms = {
            term: [name for name, j in zip(two.names, two.assign, strict=True) if j == number]
            for number, term in enumerate(two.terms, 1)
        }
        changes = [
            *column_differences(python.columns(one), r.columns(two), terms, by_term=by_term),
            *_offsets(python.offset(one), r.offset(two), one, python),
        ]
        # Sequential sums of squares depend on it. Alone, it has a convention that tells why.
        order = [term for term in one.terms if term in two.terms]
        if (
            changes
            and ours.options.get("type") == 1
            and order != sorted(order, key=two.terms.index)
        ):
            text = f"with the terms in the order {', '.join(order)}"
            changes.append(Convention("parameterisation", text, "write them in that order in R."))
        place = " (in the zero part)" * part
        found += [Convention(each.cause, each.text + place, each.fix) for each in changes]
    return found


def _frame(context: Context) -> ModelFrame:
    formula, weights = context.options["formula"], context.options.get("weights")
    fixed = _RANDOM_TERM.sub("", formula)
    return model_frame(
        fixed,
        context.data,
        weights=weights,
        subset=context.options.get("subset"),
        parts=1 + ("dist" in context.options),
        specials=("strata", "cluster"),
        force_intercept="ties" in context.options,
    )


def _traced(ours: Context, data: pd.DataFrame, complete: Ints) -> tuple[Ints, dict[str, str]]:
    """Find Python's rows in the data, by their labels or else their order, and its columns."""
    own, failure = ours.data, UntracedError("its rows are not the data's")
    by_label = data.index.get_indexer(own.index) if data.index.is_unique else np.full(1, -1)
    for rows in (by_label, np.arange(len(data)), complete):
        if len(rows) == len(np.unique(rows)) == len(own) and rows.min() >= 0:
            names = [name for name in own if name != ours.options.get("weights")]
            try:
                return rows, {name: origin(own[name], data.iloc[rows]) for name in names}
            except UntracedError as error:
                failure = error if len(own) in (len(data), len(complete)) else failure
    raise failure


def _rows(lost: Ints, added: Ints) -> Iterator[Convention]:
    for word, rows in (("without", lost), ("with", added)):
        if len(rows):
            text = f"{word} row {listed([row_number(row + 1) for row in rows.tolist()], 8)}"
            yield Convention("rows-used", text, "give both sides the same rows.")


def _responses(python: _Model, r: _Model) -> Iterator[Convention]:
    ours, theirs = python.response, r.response
    if same(ours, theirs):
        return
    is_survival = str(r.frame.response_label).startswith("Surv(")
    names = python.label(python.frame.response_label), r.frame.response_label
    text, fix = "with the response {} in place of {}".format(*names), "model the same response."
    if is_survival and same(ours[:, :-1], theirs[:, :-1]) and ours[:, -1].all():
        yield Convention("specification", "with every row as an event", "pass the status too.")
    elif not is_survival and same(ours[:, ::-1], theirs):
        text = "with the columns of successes and failures exchanged"
        yield Convention("reference-level", text, "put the successes first.")
    elif same(ours[:, :-1], theirs[:, :-1]) and same(ours[:, -1], 1 - theirs[:, -1]):
        yield Convention("reference-level", "with the two outcomes exchanged", fix)
    elif is_other_base(ours, theirs):
        yield Convention("coding", f"{text}: another base of logarithm", fix)
    elif names[0] == names[1]:
        yield Convention("coding", f"with other codes for the response {names[1]}", fix)
    else:
        yield Convention("specification", text, fix)


def _weights(python: _Model, r: _Model, ours: Context, data: pd.DataFrame) -> Iterator[Convention]:
    own, other = python.weights, r.weights
    if same(own, other):
        return
    if python.frame.weights is None:
        text = "without weights"
    elif r.frame.weights is not None and same(own / own.sum(), other / other.sum()):
        text = f"with the weights multiplied by {own.sum() / other.sum():.4g}"
    else:
        text = f"with the weights {origin(ours.data[ours.options['weights']], data)}"
    restored = np.full(len(ours.data), np.nan)
    restored[python.frame.rows[python.at]] = other
    yield Convention(
        "default-option",
        text,
        "give both sides the same weights, on the same scale.",
        options={"weights": ".weights"},
        data=lambda context: context.data.assign(**{".weights": restored}),
    )


def _offsets(ours: Floats, theirs: Floats, design: Design, python: _Model) -> Iterator[Convention]:
    fix = "give both sides the same offset. Python's formula libraries do not read offset()."
    if not same(ours, theirs):
        names = [python.label(term[len("offset(") : -1]) for term in design.offset_terms]
        text = f"with the offset {' + '.join(names)}" if names else "without the offset"
        yield Convention("coding" if names and theirs.any() else "default-option", text, fix)


def _groupings(python: _Model, r: _Model, ours: Context, theirs: Context) -> Iterator[Convention]:
    for special in ("strata", "cluster"):
        if not np.array_equal(python.groups(special), r.groups(special)):
            how = "with another" if python.frame.specials[special] else "without the"
            text = f"{how} {special}() term"
            yield Convention("default-option", text, "give both sides the same groups.")
    own, other = (_random_terms(each.options["formula"]) for each in (ours, theirs))
    own = [(effects, python.label(group)) for effects, group in own]
    if sorted(own) != sorted(other):
        written = " + ".join(f"({effects} | {group})" for effects, group in own)
        text = f"with the random effects {written}" if own else "without random effects"
        # Two spellings may mean the same, as a/b and a + a:b do, so R is to try the case's.
        stated = (f"({each})" for each in _RANDOM_TERM.findall(theirs.options["formula"]))
        undone = " + ".join([_RANDOM_TERM.sub("", ours.options["formula"]), *stated])
        fix = "give both sides the same random effects."
        yield Convention("specification", text, fix, options={"formula": undone})


def _random_terms(formula: str) -> list[tuple[str, str]]:
    terms = [re.sub(r"\s", "", each).rpartition("|") for each in _RANDOM_TERM.findall(formula)]
    return [(effects.removeprefix("1+"), group) for effects, _, group in terms]


def _sample_differences(ours: Context, theirs: Context) -> Iterator[Convention]:
    own, other = (samples_of(each).values for each in (ours, theirs))
    if len(own) == len(other):
        if all(map(same, own, other)):
            return
        if all(map(same, own, other[::-1])):
            text = "with the two samples in the other order"
            yield Convention("reference-level", text, "pass the samples in R's order.")
            return
    numeric = theirs.data.select_dtypes("number", "timedelta")
    columns = {name: x.dropna().to_numpy(dtype=float) for name, x in numeric.items()}
    names = [next((k for k, x in columns.items() if same(each, x)), "") for each in own]
    if not all(names):
        raise UntracedError("its samples are not the case's")
    yield Convention(
        "specification",
        f"with all of {' and all of '.join(names)} as the sample{'s' * (len(names) > 1)}",
        "pass the samples that R takes. A formula splits its response by the group.",
    )


def _require_same_columns(ours: Context, theirs: Context) -> None:
    """Without a formula, only the options are compared."""
    named = [(ours.options.get(x), theirs.options.get(x)) for x in DATA_OPTIONS]
    pairs = [x for x in named if any(x)] or [(list(ours.data), list(theirs.data))]
    if not all(are_same_columns(ours, own, theirs, other) for own, other in pairs):
        raise UntracedError("its columns are not the case's")


def are_same_columns(ours: Context, own: Any, theirs: Context, other: Any) -> bool:
    """Say whether two options name columns with the same numbers, or else the same groups."""
    names = [[x] if isinstance(x, str) else x for x in (own, other)]
    if not all(isinstance(x, list | tuple) for x in names) or len(names[0]) != len(names[1]):
        return False
    for one, two in zip(*names, strict=True):
        if not (isinstance(one, str) and one in ours.data and two in theirs.data):
            return False
        both = ours.data[one], theirs.data[two]
        numeric = all(x.dtype.kind in "iuf" for x in both)
        a, b = (x.to_numpy(float, na_value=np.nan) if numeric else x.factorize()[0] for x in both)
        if not np.array_equal(a, b, equal_nan=True):
            return False
    return True
