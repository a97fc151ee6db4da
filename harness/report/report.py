"""What ``check`` returns: the findings, and the ways to show them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..model.findings import Findings
from .formats import write_report


@dataclass(frozen=True, eq=False, repr=False)
class Report(Findings):
    """The verdict on one case, with its evidence. It is true if it is ``ok``."""

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each cell of each quantity, with both sides' values."""
        from .frame import cell_frame

        return cell_frame(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the case as it stands in the JSON report."""
        from .json import case_entry

        return case_entry(self)

    def save(self, path: str | Path, *, row_level: bool = False) -> None:
        """Write the format that the suffix names: .html, .md, .json, .xml, or .R with its data.

        ``row_level`` puts single people's values into HTML, Markdown and JUnit too.
        """
        write_report([self], path, row_level=row_level)

    @property
    def methods_sentence(self) -> str:
        """A sentence on this check for a paper's methods section."""
        from .sentence import methods_sentence

        return methods_sentence([self])

    def _repr_html_(self) -> str:
        from .html import render_fragment

        return render_fragment(self)

    def render(self, *, full: bool = False) -> str:
        """Return the report as it prints or, if ``full``, as ``--verbose`` shows it."""
        from .terminal import render_case

        return render_case(self, full=full)

    def __repr__(self) -> str:
        return self.render()
