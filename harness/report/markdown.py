"""The Markdown report, for a pull request, a CI summary or a manuscript's supplement."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ..model.findings import Findings
from .blocks import Block, Code, Fold, Remark, Table
from .document import document
from .presentation import Presentation
from .terminal import printable

# An underscore inside a word is no emphasis; "://", "www." and "@" would make links.
_MARKUP = re.compile(r"[\\`*\[\]|#~$!{}^]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|@")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": " "})


def render_markdown(reports: Sequence[Findings], presentation: Presentation) -> str:
    """Return the report on some cases, without its pictures."""
    whole = document(reports, presentation, pictures=False)
    parts = [f"# {escape(whole.headline)}", *map(escape, whole.summary)]
    if whole.findings:
        parts.append("## Findings")
        parts += [
            " ".join([f"- **{escape(each.name.strip())}: {each.badge}.**", *_blocks(each.finding)])
            for each in whole.findings
        ]
    parts += ["## What was not checked", *_blocks(whole.gaps)] if whole.gaps else []
    parts += ["## For a methods section", escape(whole.sentence)]
    parts += ["## Results", *_block(whole.overview)] if len(whole.sections) > 1 else []
    for each in whole.sections:
        parts.append(f"## {escape(each.name)}: {each.badge}")
        about = (each.report.case.title.strip().rstrip("."), each.kind, each.qualifier)
        parts += [escape("; ".join(filter(None, about))), *_blocks(each.blocks)]
    parts += ["## How this report was made", *_blocks(whole.closing)]
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    """Return text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    return (text for block in blocks for text in _block(block))


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, Fold):
        yield f"### {escape(block.title)}"
        yield from _blocks(block.blocks)
    elif isinstance(block, Remark):
        quote = "" if block.tone == "plain" else "> "
        label = f"**{escape(block.label.strip())}:** " * bool(block.label)
        yield f"{quote}{label}{escape(block.text)}"
    elif isinstance(block, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        yield f"{escape(block.label)}:\n\n{fence}\n{printable(block.text)}\n{fence}"
    elif isinstance(block, Table):
        if block.rows:
            yield f"**{escape(block.title.strip())}**" * bool(block.title.strip())
            yield "\n".join(f"| {' | '.join(line)} |" for line in _lines(block))
        yield escape(block.footnote.strip())


def _lines(table: Table) -> Iterator[list[str]]:
    """Markdown has one row of headings and no colour, so values that differ are bold."""
    above = ["", *(f"{each}, " for each in table.pairs for _ in range(2))]
    yield [escape("".join(each)) for each in zip_longest(above, table.header, fillvalue="")]
    yield ["--:" if numeric else "---" for numeric in table.numeric]
    for row, verdicts in zip_longest(table.rows, table.verdicts, fillvalue=()):
        yield [
            f"**{escape(text.strip())}**" if verdict == "differ" and text.strip() else escape(text)
            for text, verdict in zip_longest(row, verdicts, fillvalue="")
        ]
