"""The pieces of a document, which the HTML and Markdown reports each render in their own way.

All their text is plain text. Only a renderer adds markup, so none can come from a user's labels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Remark:
    """A labelled paragraph."""

    label: str
    text: str
    tone: Literal["plain", "notice", "alarm"] = "plain"


@dataclass(frozen=True)
class Code:
    label: str
    text: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    """For each column, whether it is set flush right."""
    verdicts: Sequence[str] = ()
    """For each row, if the rows have them."""
    folded: bool = False
    """On screen, it opens on a click."""
    footnote: str = ""


@dataclass(frozen=True)
class Picture:
    title: str
    figure: Figure


Block = Heading | Remark | Code | Table | Picture
