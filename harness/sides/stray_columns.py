"""Refuse data that other code would misread just as R does, so that the two agreed on nonsense.

These are numbers that a stray word has turned into text. rparity's methods refuse them themselves.
"""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError
from ...methods.core.rtypes.columns import as_factor
from ...methods.core.rtypes.stray_text import DATE_CAUSE, StrayText, disguised_number, is_number
from ...methods.core.rtypes.vectors import Factor
from ..base.captured import captured_warnings
from ..base.failure import SideFailure
from ..base.jsontext import json_text
from ..base.values import cells
from ..catalogue.declaration import Method
from ..model.case import Case, Mode
from ..reading.data import DataSummary
from ..recording.recorder import Recorder
from .r import RSide

_IDENTIFIER = re.compile(r"(?:^|[\W_])(?i:id|code|zip|postcode)(?:$|[\W_\d])|[a-z]I[Dd]$")
_CODE = re.compile(r"[A-Za-z]{1,3}-?\d[\w.]*")


def refuse_stray_columns(case: Case, method: Method | None, data: DataSummary, mode: Mode) -> None:
    """Raise ``InputError`` if the analysis takes a column of disguised numbers for a factor."""
    if case.python_is("native") or data.source.startswith(("builtin:", "r:")):
        return
    suspects = dict(_suspects(data.frame, declared=case.read.get("types", ())))
    if not suspects:
        return
    if method and method.has_native and case.r is None:
        _ask_our_method(case, method, data.frame, suspects)
    # A recording is made only of a case that has passed this.
    elif mode != "replay" and (
        name := _matters_to_r(RSide(case, method, data.frame, Recorder("live", None)), suspects)
    ):
        setting = f'set types = {{ {json_text(name)} = "text" }} under [read]'
        raise InputError(
            suspects[name].message(name) + " If it is meant to be text, "
            f"{setting if data.table else 'make it a Categorical'}.",
            column=name,
        )


def _suspects(frame: pd.DataFrame, declared: Collection[str]) -> Iterator[tuple[str, StrayText]]:
    for name, column in frame.items():
        if name in declared or pd.api.types.infer_dtype(column) != "string":
            continue
        codes, levels = column.factorize()
        factor = Factor(codes, tuple(levels.tolist()))
        found = disguised_number(factor)
        if found and found.cause != DATE_CAUSE and not _holds_codes(name, factor):
            yield name, found


def _holds_codes(name: str, factor: Factor) -> bool:
    """Tell identifiers and codes, such as 0042 or V10 among 250 and 401, from measurements."""
    if _IDENTIFIER.search(name) or any(re.fullmatch(r"0\d\d+", each) for each in factor.levels):
        return True
    words = [level for level in factor.levels if not is_number(level)]
    return bool(words) and all(map(_CODE.fullmatch, words))


def _ask_our_method(
    case: Case, method: Method, frame: pd.DataFrame, suspects: dict[str, StrayText]
) -> None:
    with captured_warnings():
        try:
            method.native_function()(data=frame, **case.options)
        except InputError as error:
            if error.column in suspects and error.row == suspects[error.column].row + 1:
                raise


def _matters_to_r(r: RSide, names: Collection[str]) -> str | None:
    """Name a column that gives R another answer as numbers than as a factor.

    One that the code ignores, or only groups by, gives the same. Python need not be asked: if it
    alone used the column, the sides would differ.
    """
    as_read = _outcome(r, ())
    if _outcome(r, names) == as_read:
        return None
    *others, last = names
    return next((name for name in others if _outcome(r, [name]) != as_read), last)


def _outcome(r: RSide, as_numbers: Collection[str]) -> object:
    """Return R's cells without their labels, or None if R fails."""
    frame = r.data.reset_index(drop=True)
    for name in as_numbers:
        codes = as_factor(frame[name]).cat.codes
        # In the levels' order, but unlike the codes that as.numeric gives of a factor.
        frame[name] = codes.where(codes >= 0) * 1.5 + 0.25
    try:
        values = r.answer(data=frame).values
    except SideFailure:
        return None
    parts = {name: cells(value) for name, value in values.items()}
    return {name: (x.tobytes(), np.asarray(texts).tolist()) for name, (x, texts) in parts.items()}
