"""The Markdown report, for a pull request, a CI summary or a manuscript's supplement."""

import re
from collections.abc import Iterator, Sequence

from ..base.numbers import show_digits
from ..model.findings import Findings
from .blocks import Block, Code, Heading, Remark, Table
from .document import document
from .presentation import Presentation
from .terminal import printable

# An underscore inside a word is no emphasis; "://", "www." and "@" would make links.
_MARKUP = re.compile(r"[\\`*\[\]|#~$!{}^]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|@")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": " "})


def render_markdown(reports: Sequence[Findings], presentation: Presentation) -> str:
    """Return the report on some cases, without its pictures."""
    whole = document(reports, presentation, pictures=False)
    rows = [
        [
            each.name,
            f"{each.report.verdict} {each.qualifier}".strip(),
            show_digits(each.digits),
            show_digits(each.default_digits),
        ]
        for each in whole.sections
    ]
    overview = Table(
        "Cases",
        ["Case", "Verdict", "Digits", "R default, digits"],
        rows,
        [False, False, True, True],
    )
    parts = [f"# Verification report: {whole.headline}", escape(whole.tally), *_block(overview)]
    parts += [text for block in whole.gaps for text in _block(block)]
    parts += _block(Remark("For a methods section", whole.sentence))
    for each in whole.sections:
        verdict = " ".join(
            filter(None, (each.report.verdict, each.qualifier and f"({each.qualifier})"))
        )
        parts.append(f"## {escape(each.name)}: {verdict}")
        title = each.report.case.title
        parts += [f"*{escape(title.strip())}*"] if title.strip() else []
        parts.append(escape(each.subtitle))
        parts += [text for block in each.blocks for text in _block(block)]
    parts += ["## Provenance", *(text for block in whole.closing for text in _block(block))]
    return "\n\n".join(parts) + "\n"


def escape(text: str) -> str:
    """Return text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"### {escape(block.text)}"
    elif isinstance(block, Remark):
        quote = "" if block.tone == "plain" else "> "
        yield f"{quote}**{escape(block.label.strip())}.** {escape(block.text)}"
    elif isinstance(block, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        yield f"{block.label}:\n\n{fence}\n{printable(block.text)}\n{fence}"
    elif isinstance(block, Table) and (block.rows or block.footnote):
        yield f"**{escape(block.title.strip())}**"
        rule = ["--:" if numeric else "---" for numeric in block.numeric]
        lines = [
            list(map(escape, block.header)),
            rule,
            *(list(map(escape, row)) for row in block.rows),
        ]
        if block.rows:
            yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
        if block.footnote:
            yield escape(block.footnote)
