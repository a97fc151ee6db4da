"""The HTML report: one page with no scripts and nothing to fetch."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from ..base.calls import Coverage
from ..base.captured import captured_warnings
from ..model.findings import Findings
from .document import document
from .presentation import Presentation
from .section import section
from .terminal import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def render_html(reports: Sequence[Findings], presentation: Presentation) -> str:
    """Return the page."""
    whole = document(reports, presentation, pictures=True)
    return _templates().get_template("page.html.jinja").render(document=whole)


def render_fragment(report: Findings) -> str:
    """Return one case, for a notebook. The notebook itself may be shared, so rows stay out."""
    case = section(report, row_level=False, pictures=False, alone=False)
    return _templates().get_template("fragment.html.jinja").render(section=case, document=None)


def render_fragments(reports: Sequence[Findings], coverage: Coverage) -> str:
    """Return the report on some code, for a notebook."""
    whole = document(reports, Presentation(coverage=coverage), pictures=False)
    return _templates().get_template("fragment.html.jinja").render(document=whole)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda each: printable(each) if type(each) is str else each,
    )
    environment.filters.update(
        image=_image,
        kind=lambda block: type(block).__name__,
        bar=lambda digits: Markup(f"{100 * digits / 15:.1f}%"),
    )
    return environment


def _image(figure: Figure) -> str:
    """Return a figure as pixels. Vector art would carry each point's exact value."""
    content = io.BytesIO()
    with captured_warnings():  # Of glyphs that the font lacks.
        figure.savefig(content, format="png", dpi=150, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
