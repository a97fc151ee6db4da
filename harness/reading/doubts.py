"""Signs that a file holds something other than its author means."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ...methods.core.arrays import Ints
from ...methods.core.errors import InputError, at_row, listed
from ...methods.core.rtypes.stray_text import DATE_CAUSE, disguised_number
from ...methods.core.rtypes.vectors import Factor
from .settings import advice

_MOST_COMPARED = 2_000
_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|totaal|totale|totaux|sum|summe|suma|soma|gesamt|mean|average|median"
    r"|mittelwert|moyenne|sd|std\.? ?dev\.?|итого|合计|合計)\W*",
    re.IGNORECASE,
)


def text_doubts(name: str, text: pd.Series, lines: Ints) -> list[str]:
    """Say so where text seems to be numbers, or where two levels seem to be one."""
    codes, distinct = text.factorize()
    levels = tuple(distinct.tolist())
    found = disguised_number(Factor(codes, levels))
    if found and found.cause != DATE_CAUSE:
        return [
            f"{name} was read as text: row {lines[found.row]} is {found.text!r}, {found.cause}."
        ]
    if len(levels) > _MOST_COMPARED:
        return []
    spellings: dict[str, list[str]] = {}
    for level in levels:
        plain = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
        spellings.setdefault(plain, []).append(level)
    alike = [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]
    return [f"{name}: {listed(alike, 3)} are spelt alike, but are separate levels."] * bool(alike)


def refuse_totals(frame: pd.DataFrame, lines: Ints) -> None:
    """Refuse last rows that summarise the others, since they would count as subjects."""
    if len(frame) < 3:
        return
    rows = [row for row in range(max(len(frame) - 4, 2), len(frame)) if _is_named(frame, row)]
    if rows or _adds_up(frame):
        skip = lines[rows[0] if rows else -1 :].tolist()
        raise InputError(
            at_row(skip[0]) + f": this seems to be a total or summary of the rows above. If it is, "
            f"{advice(f'skip = {skip}')}; if it is data, skip = []."
        )


def _is_named(frame: pd.DataFrame, row: int) -> bool:
    for place in range(frame.shape[1]):
        cell = frame.iat[row, place]
        if isinstance(cell, str):
            return (
                bool(_SUMMARY.fullmatch(cell))
                and cell != "SD"
                and (frame.iloc[:, place] == cell).sum() == 1
            )
    return False


def _adds_up(frame: pd.DataFrame) -> bool:
    """A row of sums with no label leaves some cell empty, or matches in several columns."""
    sums = 0
    for _, series in frame.items():
        last = series.iloc[-1]
        if series.dtype.kind in "fi" and pd.notna(last):
            above = series.to_numpy(dtype=float, na_value=np.nan)[:-1]
            above = above[np.isfinite(above) & (above != 0)]
            if not np.isclose(last, above.sum(), rtol=1e-6, atol=0):
                return False
            sums += len(above) >= 3
    return sums >= (1 if frame.iloc[-1].isna().any() and len(frame) > 10 else 2)
