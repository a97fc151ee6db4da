"""Compare two model matrices on the same rows, column by column."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ....methods.core.arrays import Floats
from ....methods.core.errors import listed
from ...catalogue.declaration import Convention
from .origins import same

Columns = Mapping[str, Floats]
_INTERCEPT = "(Intercept)"
_SAME_TERMS = "give both sides the same terms."


def column_differences(
    ours: Columns, theirs: Columns, terms: Mapping[str, Sequence[str]], *, by_term: bool
) -> Iterator[Convention]:
    """Say how Python's columns differ from R's, which ``terms`` groups.

    Other columns for the same model matter only ``by_term``: where coefficients are compared.
    """
    extra = {k: x for k, x in ours.items() if not any(same(x, y) for y in theirs.values())}
    absent = {k: x for k, x in theirs.items() if not any(same(x, y) for y in ours.values())}
    recoded = False
    for term, names in terms.items():
        lost, own = [x for x in names if x in absent], [theirs[x] for x in names]
        within = [name for name, x in extra.items() if name != _INTERCEPT and _spans(own, [x])]
        dummies = [name for name, x in extra.items() if lost and _is_dummy_of(x, own[0])]
        if not lost:
            continue
        kept = [theirs[x] for x in names if x not in lost]
        if within and _spans([*kept, *(extra[x] for x in within)], own):
            recoded = True
            if by_term:
                yield _recoding(term, {x: extra[x] for x in within}, {x: absent[x] for x in lost})
        elif len(within) == 1 and not kept and all(map(_is_binary, own)):
            if _is_binary(extra[within[0]]):
                continue
            text = f"with {term} as one column of numbers, in place of {len(own)} contrasts"
            yield Convention("coding", text, "treat it as a factor, as in C(x), or use dummies.")
        elif len(own) == 1 and len(dummies) > 1 and _spans([extra[x] for x in dummies], own):
            within = dummies
            yield Convention("coding", f"with {term} as a factor", f"keep {term} numeric.")
        else:
            continue
        extra = {name: x for name, x in extra.items() if name not in within}
        absent = {name: x for name, x in absent.items() if name not in lost}
    if not (extra or absent):
        return
    both = list(ours.values()), list(theirs.values())
    if not (_spans(*both, constant=False) and _spans(*both[::-1], constant=False)):
        yield _other_terms(list(extra), list(absent), any(":" in name for name in ours))
    elif by_term and (not recoded or _INTERCEPT in {*extra, *absent}):
        yield Convention("coding", _exchange(list(extra), list(absent)), _SAME_TERMS)


def is_other_base(ours: Floats, theirs: Floats) -> bool:
    """Say whether they are logarithms of the same numbers, to two of the bases e, 2 and 10."""
    bases = np.log([np.e, 2, 10])
    return any(same(ours * one, theirs * other) for one in bases for other in bases if one != other)


def _recoding(term: str, ours: Columns, theirs: Columns) -> Convention:
    text = _exchange(list(ours), list(theirs))
    if len(ours) == len(theirs) and all(map(_is_binary, [*ours.values(), *theirs.values()])):
        fix = "give both sides the same first level, as with C(x, Treatment(level))."
        return Convention("reference-level", f"with another reference level of {term}", fix)
    if len(ours) == len(theirs) == 1 and is_other_base(*ours.values(), *theirs.values()):
        fix = "use the same base on both sides. R's log and np.log are natural logarithms."
        return Convention("coding", f"{text}: another base of logarithm", fix)
    fix = "code the term alike on both sides."
    if term.startswith("poly(") and "raw" not in term:
        fix = "poly() makes orthogonal polynomials. For raw powers, give it raw = TRUE."
    return Convention("coding", text, fix)


def _other_terms(extra: list[str], absent: list[str], crossed: bool) -> Convention:
    fix = _SAME_TERMS
    if absent == [_INTERCEPT]:
        fix = "add an intercept. statsmodels' array interface has none without add_constant."
    elif absent and crossed:
        fix += " a*b means a + b + a:b."
    return Convention("specification", _exchange(extra, absent), fix)


def _exchange(extra: list[str], absent: list[str]) -> str:
    ours, theirs = (listed(names, 6) for names in (extra, absent))
    if extra and absent:
        return f"with {ours} in place of {theirs}"
    return f"with {ours} added to the model" if extra else f"without {theirs} in the model"


def _is_binary(column: Floats) -> bool:
    return bool(np.isin(column, (0, 1)).all())


def _is_dummy_of(column: Floats, numbers: Floats) -> bool:
    return _is_binary(column) and np.unique(numbers[column == 1]).size == 1


def _spans(basis: Sequence[Floats], columns: Sequence[Floats], *, constant: bool = True) -> bool:
    """Say whether each of the columns is a combination of the basis."""
    target = np.column_stack(columns)
    matrix = np.column_stack([*basis, np.full(len(target), float(constant))])
    matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    left = target - matrix @ np.linalg.lstsq(matrix, target, rcond=None)[0]
    return bool((np.linalg.norm(left, axis=0) <= 1e-9 * np.linalg.norm(target, axis=0)).all())
