"""The text of the statement that made a call."""

import io
import re
import textwrap
import tokenize
from contextlib import suppress
from functools import lru_cache

_MOST_LINES = 12
# Numbers that are typed into a call may be single people's, and reports get shared.
_DATA = re.compile(r"(?<=[\[(])\s*(?:[-+\d.e]+\s*,\s*){3,}[^\[\]()]*")
_BETWEEN_STATEMENTS = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)


def statement_at(lines: list[str], line: int) -> str:
    """Return the statement that spans a line, or that line alone if the statement is long."""
    first, last = _spans("".join(lines)).get(line, (line, line))
    text = _DATA.sub("...", textwrap.dedent("".join(lines[first - 1 : last])).strip())
    is_long = text.count("\n") >= _MOST_LINES
    return _DATA.sub("...", lines[line - 1].strip()) if is_long else text


@lru_cache(maxsize=16)
def _spans(code: str) -> dict[int, tuple[int, int]]:
    """``ast`` would show the code's syntax warnings a second time."""
    spans: dict[int, tuple[int, int]] = {}
    first = 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type not in _BETWEEN_STATEMENTS:
                first = first or token.start[0]
            if token.type == tokenize.NEWLINE:
                last = token.start[0]
                spans |= dict.fromkeys(range(first, last + 1), (first, last))
                first = 0
    return spans
