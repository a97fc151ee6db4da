"""One analysis to run on both sides, and what is expected of it."""

import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, get_args

import pandas as pd

from ...adapters import Question
from ...documentation import Documented
from ...methods.core.errors import InputError, suggestion
from ...methods.core.formula.matrices import matrix_columns
from ...methods.core.method import describe_model
from ...methods.core.result import Result
from ..base.calls import Location
from ..catalogue import find_method
from ..catalogue.declaration import CauseCode
from .paired import Paired
from .tolerance import Tolerance

if TYPE_CHECKING:
    from ...reference import RReply

Mode = Literal["live", "record", "replay"]
Severity = Literal["negligible", "material", "conclusion"]
FailOn = Literal["any", "material", "conclusion"]
"""The least severity that fails. Each stands where the same one does in ``Severity``."""


@dataclass(frozen=True)
class Expectation:
    """The verdict that a case should get, and a cause that should be named."""

    verdict: str = "agree"
    cause: str | None = None
    also: tuple[str, ...] | None = None
    """If given, every other cause that is known to apply."""
    differs: tuple[str, ...] = ()
    """If given, every quantity and printed figure that is known to differ."""

    @classmethod
    def parse(cls, table: Mapping[str, Any]) -> "Expectation":
        """Read a case's ``[expect]`` table."""
        # An expected error would also pass when R is missing.
        choices = {"verdict": ("agree", "differ", "inconclusive"), "cause": get_args(CauseCode)}
        lists = {key: table[key] for key in ("also", "differs") if key in table}
        for key, value in lists.items():
            if not (isinstance(value, list | tuple) and all(isinstance(x, str) for x in value)):
                raise InputError(f"{key} in [expect] is {value!r}, but must be a list of names.")
        single = {key: value for key, value in table.items() if key not in lists}
        for key, value in [*single.items(), *(("cause", each) for each in lists.get("also", ()))]:
            if key not in choices:
                known = suggestion(key, [*choices, "also", "differs"])
                raise InputError(f"unknown key {key!r} in [expect]. {known}")
            if value not in choices[key]:
                raise InputError(
                    f"the expected {key} cannot be {value!r}. {suggestion(value, choices[key])}"
                )
        single.update({key: tuple(value) for key, value in lists.items()})
        return cls(**single)


class Comparison(Protocol):
    """Two programs, files or folders, whose objects each become a case of their own."""

    @property
    def key(self) -> Sequence[str]:
        """The columns that identify rows."""

    def run(self, case: "Case", mode: Mode) -> Any:
        """Return one report on them all."""


@dataclass(frozen=True, eq=False)
class Case(Documented):
    """One analysis to run on both sides. Making one checks what it can.

    Attributes:
        name: What reports call it.
        method: The method's name, or None if both sides are your own functions.
        data, options, python, r, timeout, read, published, fail_on, recording: As for ``check``.
        tolerance, expect: Those of ``check``, once they are parsed.
        title: A line for the report.
        long: It is built in, and so slow that it runs only when it is named.
        folder: Where its paths start.
        origin: What ``rparity check`` takes to run it again.
        location: Where its call was made, if that was watched: the ``file``, ``line`` and any
            ``cell``.
    """

    _internal = (
        "asking called columns_used comparison is_native option_texts paired"
        " plain_options python_is question reply"
    )

    name: str
    method: str | None
    data: Any
    options: Mapping[str, Any] = field(default_factory=dict)
    python: Any = "default"
    r: str | None = None
    timeout: float = 600
    read: Mapping[str, Any] = field(default_factory=dict)
    tolerance: Mapping[str, Tolerance] = field(default_factory=dict)
    expect: Expectation = Expectation()
    published: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""
    long: bool = False
    folder: Path = Path()
    origin: str = ""
    recording: Path | None = None
    fail_on: FailOn = "any"
    question: Question | None = None
    """Where the case was taken from a fit or a call, what that asked."""
    location: Location | None = None
    comparison: Comparison | None = None
    """What to compare, where ``python`` and ``r`` name whole programs, files or folders."""
    paired: Paired | None = None
    """Two of their tables or values."""
    reply: "RReply | None" = None
    """One of the R program's fits, so that R is not asked."""
    called: Question | None = None
    """What the Python program asked, for that fit. It serves only the search for a cause."""

    @classmethod
    def asking(cls, question: Question, **settings: Any) -> "Case":
        """Return the case that asks R what Python was asked."""
        settings = {"name": question.method, "fail_on": "material", **settings}
        return cls(
            method=question.method,
            data=question.data,
            options=question.asked,
            python=question.reading,
            question=question,
            **settings,
        )

    def __post_init__(self) -> None:
        if self.data is None and self.comparison is None:
            raise InputError("no data was given.")
        if isinstance(self.timeout, bool) or not (
            isinstance(self.timeout, Real) and self.timeout > 0
        ):
            raise InputError(f"timeout is {self.timeout!r}, but must be a number of seconds.")
        if self.fail_on not in get_args(FailOn):
            known = suggestion(self.fail_on, get_args(FailOn))
            raise InputError(f"fail_on cannot be {self.fail_on!r}. {known}")
        if not isinstance(self.r, str | None):
            raise InputError("r must be R code for a function, or 'file.R:function'.")
        if self.method is None:
            if self.python_is("default") or self.python_is("native") or self.r is None:
                raise InputError("name a method, or give your own function for both python and r.")
            return
        method = find_method(self.method)
        if self.python_is("default"):
            object.__setattr__(self, "python", method.library or "native")
        if self.r is None or self.python_is("native"):
            object.__setattr__(self, "options", method.check_options(self.options))
        names = [quantity.name for quantity in method.quantities]
        for table, entries in (("tolerance", self.tolerance), ("published", self.published)):
            for name in entries:
                if name not in names and (table, name) != ("published", "stars"):
                    raise InputError(
                        f"[{table}] names {name!r}, which is not a quantity of {self.method}. "
                        + suggestion(name, names)
                    )

    def python_is(self, name: str) -> bool:
        """Say whether the Python side is given by this name."""
        return isinstance(self.python, str) and self.python == name

    @property
    def is_native(self) -> bool:
        """The Python side is rparity's own code, by name or as a fitted result."""
        return self.python_is("native") or isinstance(self.python, Result)

    def plain_options(self) -> dict[str, Any]:
        """Return the options with each fitted model replaced by its method and options."""
        return {name: _plain(value) for name, value in self.options.items()}

    def columns_used(self, data: pd.DataFrame) -> list[str]:
        """Return the columns that the options name, or all of them where any may be used."""
        if self.method is None or self.r is not None:
            return list(data.columns)
        text = "\n".join(_texts(self.plain_options()))
        named = [x for x in data if re.search(rf"(?<![\w.]){re.escape(x)}(?![\w.])", text)]
        named += [x for word in re.findall(r"[\w.]+", text) for x in matrix_columns(word, data)]
        named = list(filter(set(named).__contains__, data))
        # A list of columns that is left out stands for all, unless a formula names the outcome.
        unlisted = not re.match(r"\s*[^~\s].*~", str(self.options.get("formula"))) and any(
            Sequence[str] in get_args(hint) and self.options.get(name) is None
            for name, hint in find_method(self.method).option_types.items()
        )
        is_open = unlisted or "\\" in text or re.search(r"[~+|(*:]\s*\.(?![\w.])", text)
        return list(data.columns) if is_open or not named else named

    def option_texts(self) -> list[str]:
        """Return each option as ``name=value``. A long list may be row-level data, so is cut."""
        return [
            f"{name}=<{len(value)} values>"
            if not isinstance(value, str) and isinstance(value, Sized) and len(value) > 100
            else f"{name}={value!r}"
            for name, value in self.plain_options().items()
        ]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | pd.Index):
        for each in [*value, *value.values()] if isinstance(value, Mapping) else value:
            yield from _texts(each)


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        value = describe_model(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    return [_plain(each) for each in value] if isinstance(value, list | tuple | range) else value
