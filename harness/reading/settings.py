"""A case file's ``[read]`` table: what settles an ambiguous file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from ...methods.core.errors import InputError, suggestion
from ...methods.core.options import check_options

Format = Literal["csv", "excel", "spss", "stata", "sas", "parquet", "feather", "rds"]
ColumnType = Literal["number", "text", "factor", "ordered", "logical", "date"]
Codes = str | float | Sequence[str | float]

_GRIDS = ("csv", "excel")
_LABELLED = ("spss", "stata", "sas", "rds")
_ONLY_FOR = {
    "sep": ("csv",),
    "fill": ("csv",),
    "encoding": ("csv", *_LABELLED),
    "header": _GRIDS,
    "skip": _GRIDS,
    "sheet": ("excel",),
    "labels": _LABELLED,
    "catalog": ("sas",),
    "object": ("rds",),
}


@dataclass(frozen=True)
class Settings:
    """Each setting is described in ``load_data``."""

    format: Format | None = None
    encoding: str | None = None
    sep: str | None = None
    decimal: Literal[".", ","] | None = None
    thousands: Literal[".", ",", " ", "'", ""] | None = None
    header: int | None = None
    skip: Sequence[int] | None = None
    fill: bool = False
    sheet: str | int | None = None
    object: str | None = None
    catalog: str | None = None
    labels: bool = True
    na: Codes | Mapping[str, Codes] = ()
    default_na: bool = True
    columns: Sequence[str] | None = None
    types: Mapping[str, ColumnType | Sequence[str | float]] = field(default_factory=dict)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Settings":
        names = [each.name for each in fields(cls)]
        for name in given:
            if name not in names:
                raise InputError(f"unknown setting {name!r} in [read]. {suggestion(name, names)}")
        types = given.get("types")
        for name, kind in types.items() if isinstance(types, Mapping) else ():
            if isinstance(kind, str) and kind not in get_args(ColumnType):
                hint = suggestion(kind, get_args(ColumnType))
                raise InputError(f"unknown type {kind!r} for {name!r} in [read]. {hint}")
        try:
            check_options(cls, {"types": {}, **given})
        except InputError as error:
            text = str(error).replace("option", "setting", 1).replace("of Settings", "in [read]", 1)
            raise InputError(text) from None
        sep = {"\\t": "\t", "tab": "\t"}.get(given.get("sep", ""), given.get("sep"))
        settings = cls(**{**given, "sep": sep})
        if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0'):
            raise InputError(f'sep is {sep!r} in [read], but must be one character, such as ";".')
        if settings.decimal and settings.decimal == settings.thousands:
            raise InputError("decimal and thousands cannot be the same in [read].")
        if (settings.header or 0) < 0 or min(settings.skip or [1]) < 1:
            raise InputError("header and skip in [read] are row numbers, which count from 1.")
        return settings

    def refuse_inapplicable(self, kind: Format) -> None:
        for name, kinds in _ONLY_FOR.items():
            if kind not in kinds and getattr(self, name) != getattr(Settings(), name):
                raise InputError(f"the setting {name!r} in [read] does not apply to {kind} files.")

    def missing_codes(self, column: str) -> list[str | float]:
        """Return the codes that the user declared missing in a column."""
        codes = self.na.get(column, ()) if isinstance(self.na, Mapping) else self.na
        return [codes] if isinstance(codes, str | int | float) else list(codes)

    def named_columns(self) -> list[str]:
        by_column = self.na if isinstance(self.na, Mapping) else ()
        return [*(self.columns or ()), *self.types, *by_column]


def advice(setting: str) -> str:
    """Say where a setting goes, to end a message."""
    return f"set {setting} under [read]"
