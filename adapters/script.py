"""The plain script by which a library is run.

What a report shows is what ran. Names and values from the data or the options enter a script only
through ``literal``, so none is ever run as code.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ..methods.core.rtypes.columns import numeric_columns
from .adapter import Unsupported


@dataclass
class Script:
    """Code that is given ``data`` and leaves ``result``, and what was changed to write it."""

    library: str
    method: str
    data: pd.DataFrame
    lines: list[str] = field(default_factory=list)
    conversions: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """By its stand-in, each column whose own name the library would not take as a name."""
    labels: dict[str, str] = field(default_factory=dict)
    """R's label for each term, and each of its columns, that was written in another way."""

    def __post_init__(self) -> None:
        # Under a subset, ``data`` becomes the rows that the script's first lines choose.
        self.given = self.data

    @property
    def text(self) -> str:
        """The script, with its imports first."""
        imports = sorted({line for line in self.lines if line.startswith(("import ", "from "))})
        imports.sort(key=lambda line: line.startswith("from "))
        return "\n".join([*imports, "", *(line for line in self.lines if line not in imports)])

    def add(self, *lines: str) -> None:
        """Append lines of code."""
        self.lines += lines

    def complete_rows(self, columns: Iterable[str | None]) -> None:
        """Drop the rows that are incomplete in these columns, which few libraries do unasked."""
        names = [name for name in dict.fromkeys(columns) if name is not None]
        if self.data[names].isna().any(axis=None):
            self.add(f"data = data.dropna(subset={literal(names)})")

    def points(self, columns: Iterable[str] | None) -> None:
        """Leave a multivariate method's complete rows in ``X``."""
        names = list(numeric_columns(self.data, None if columns is None else list(columns)))
        if len(names) == len(self.data) and list(self.data.index) == names:
            self.refuse("a matrix as the data", "Give the observations, or your own function.")
        self.complete_rows(names)
        self.add(f"X = data[{literal(names)}]")

    def choose(self, option: str, value: Any, spellings: Mapping[Any, Any]) -> Any:
        """Return the library's spelling of an option's value."""
        if value not in spellings:
            self.refuse(f"{option} = {value!r}")
        return spellings[value]

    def refuse(self, what: str, advice: str = "") -> NoReturn:
        """Say that the library cannot do what the case asks."""
        advice = advice or "Leave it out, or give your own function as python."
        raise Unsupported(
            f"python = {self.library!r} cannot honour {what} for {self.method}. {advice}",
            option="python",
        )

    def run(self) -> dict[str, Any]:
        """Run the script, and return its variables."""
        # Formula libraries line rows up by label. The harness then matches them by position.
        data = self.given if self.given.index.is_unique else self.given.reset_index(drop=True)
        variables = {"data": data}
        exec(compile(self.text, f"<{self.library}>", "exec"), variables)
        return variables


def literal(value: Any) -> str:
    """Write a text, a number or a collection of them as code that gives it back."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if pd.api.types.is_list_like(value):
        return f"[{', '.join(map(literal, value))}]"
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and not math.isfinite(plain):
        return f"float({str(plain)!r})"
    return repr(plain if isinstance(plain, int | float | None) else str(plain))


def column(name: str | None) -> str | None:
    """Write one of the data's columns as code."""
    return None if name is None else f"data[{literal(name)}]"


def call(function: str, *code: str | None, **values: Any) -> str:
    """Write a call from arguments that are code, and others by value. None leaves one out."""
    named = [f"{name}={literal(value)}" for name, value in values.items() if value is not None]
    return f"{function}({', '.join([*filter(None, code), *named])})"


def keyword(name: str, code: str | None) -> str | None:
    """Write a named argument whose value is code."""
    return code and f"{name}={code}"
