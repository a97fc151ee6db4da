"""The pieces of a document, which the HTML and Markdown reports each render in their own way.

All their text is plain text. Only a renderer adds markup, so none can come from a user's labels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["plain", "notice", "alarm"]


@dataclass(frozen=True)
class Remark:
    """A paragraph, which may have a label."""

    label: str
    text: str
    tone: Tone = "plain"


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
    verdicts: Sequence[Sequence[str]] = ()
    """For each cell, if the cells have them."""
    pairs: Sequence[str] = ()
    """A heading above each pair of columns, after the first column."""
    footnote: str = ""


@dataclass(frozen=True)
class Picture:
    title: str
    figure: Figure


@dataclass(frozen=True)
class Fold:
    """Blocks that open on a click."""

    title: str
    blocks: Sequence[Block]
    is_open: bool = False


Block = Remark | Code | Table | Picture | Fold
