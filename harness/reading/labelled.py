"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from ...methods.core.errors import InputError, listed
from ...methods.core.rtypes.spelling import number_label
from .raw import RawTable
from .settings import Format, Settings
from .source import check_shape, reading_as, wrong_encoding
from .stored import stored_table

_PROGRAMS = {"spss": "SPSS", "stata": "Stata", "sas": "SAS"}


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    notes = [f"Read as {_PROGRAMS[kind]} data."]
    function, options = _reader(path, kind)
    if settings.encoding and function is not pyreadstat.read_por:
        options["encoding"] = settings.encoding
    with reading_as(f"{_PROGRAMS[kind]} data"):
        try:
            _, outline = function(path, metadataonly=True, **options)
            check_shape(outline.number_rows or 0, outline.number_columns)
            frame, outline = function(path, **options)
        except (UnicodeError, pyreadstat.ReadstatError) as error:
            if not isinstance(error, UnicodeError) and "encoding" not in str(error):
                raise
            raise wrong_encoding() from None
        labels = dict(outline.variable_value_labels)
        if kind == "sas":
            labels |= _catalog_labels(path, outline, settings, notes)
    for name, ranges in outline.missing_ranges.items():
        frame[name] = without_declared(
            name, frame[name], [(r["lo"], r["hi"]) for r in ranges], notes
        )
    return stored_table(frame.items(), notes, labels, has_null=False)


def without_declared(
    name: str, series: pd.Series, ranges: list[tuple[Any, Any]], notes: list[str]
) -> pd.Series:
    """Make missing the values in the ranges that the file declares missing."""
    found = pd.Series(False, series.index)
    for low, high in ranges:
        found |= (series == low if low == high else series.between(low, high)).fillna(False)
    if found.any():
        ends = [[end if isinstance(end, str) else number_label(end) for end in r] for r in ranges]
        codes = listed([" to ".join(dict.fromkeys(each)) for each in ends])
        notes.append(f"{name}: {found.sum():,} missing by the file's own codes ({codes}).")
    return series.mask(found)


def _reader(path: Path, kind: Format) -> tuple[Any, dict[str, Any]]:
    suffix = path.suffix.lower()
    if kind == "stata":
        return pyreadstat.read_dta, {}
    if kind == "sas":
        return pyreadstat.read_xport if suffix == ".xpt" else pyreadstat.read_sas7bdat, {}
    if suffix == ".por":
        return pyreadstat.read_por, {}
    return pyreadstat.read_sav, {"user_missing": True}


def _catalog_labels(path: Path, outline: Any, settings: Settings, notes: list[str]) -> Any:
    """SAS keeps value labels in a separate file, by the name of each column's format."""
    if settings.catalog and not (path.parent / settings.catalog).is_file():
        raise InputError(f"there is no catalog {settings.catalog!r} beside it.")
    names = (
        [settings.catalog] if settings.catalog else [f"{path.stem}.sas7bcat", "formats.sas7bcat"]
    )
    for name in names:
        if (path.parent / name).is_file():
            formats = pyreadstat.read_sas7bcat(path.parent / name)[1].value_labels
            notes.append(f"Value labels come from {name}.")
            used = {
                column: (each or "").rstrip("0123456789.")
                for column, each in outline.original_variable_types.items()
            }
            return {column: formats[each] for column, each in used.items() if each in formats}
    return {}
