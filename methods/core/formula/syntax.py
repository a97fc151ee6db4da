"""Parse R's expression grammar, and write each expression back as R's ``deparse`` does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .. import limits
from ..errors import InputError
from ..rtypes.spelling import ESCAPES, RESERVED, number_label, quote_name, quote_text

Kind = Literal["name", "number", "text", "constant", "call", "group", "unary", "chain"]

CONSTANTS = ("TRUE", "FALSE", "NA", "NaN", "Inf", "NULL")
_LEVELS = ("~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /", "%", ":", "sign", "^")
_PRECEDENCE = {each: rank for rank, level in enumerate(_LEVELS, 1) for each in level.split()}
_UNSPACED = ("/", "^", ":", "%%", "%/%")
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>(?:[^\W\d_]|\.)[\w.]*)
    |(?P<quoted>`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol><-|->|%[^%\s]*%|\*\*|::|[=!<>]=|&&|\|\||[-+*/^:~|&!<>=(),])
    |(?P<space>\s+)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_HINTS = {
    "$": "A formula takes its columns from the data: write x for df$x, without its data frame.",
    "[": "Indexing is not supported. Make it a column of the data, or choose rows with subset.",
    "<-": "To compare with a negative number, put a space before the minus.",
    "=": "To compare values, write ==.",
}
_BACKTICKS = "A column name with spaces or symbols goes in backticks, as in `age group`."


@dataclass(frozen=True, eq=False)
class Node:
    """An expression. A chain is a run of operators of equal precedence, such as ``a + b - c``."""

    kind: Kind
    value: str
    """The name, text, number, function or unary operator."""
    label: str
    source: str = field(repr=False)
    start: int
    end: int
    children: tuple["Node", ...] = ()
    tags: tuple[str, ...] = ()
    """A call's argument names (empty where unnamed), or the operators between a chain's parts."""
    depth: int = 0
    option: str = "formula"
    """The option whose text this is."""

    def error(self, message: str) -> InputError:
        """Return an error that points at this expression."""
        return _pointed(self.source, self.start, self.end, message, self.option)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def calls(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def parse(source: str) -> tuple[Node | None, Node]:
    """Return the two sides of a formula. The left one may be absent."""
    limits.check_limit(
        len(source), limits.FORMULA_CHARACTERS, "the formula has {} characters", "Use a dot."
    )
    parser = _Parser(source, "formula")
    left = None if parser.next.text == "~" else parser.expression(2, 0)
    if parser.next.kind == "end":
        raise _pointed(source, 0, len(source), "there is no ~. Write it as in y ~ x.", "formula")
    parser.expect("~")
    right = parser.expression(2, 0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    return left, right


def parse_subset(source: str) -> Node:
    """Return the expression of the option ``subset``."""
    advice = "Make the condition a column of the data."
    limits.check_limit(len(source), limits.FORMULA_CHARACTERS, "subset has {} characters", advice)
    parser = _Parser(source, "subset")
    node = parser.expression(2, 0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    return node


def _pointed(source: str, start: int, end: int, message: str, option: str) -> InputError:
    first, last = max(start - 40, 0), min(end, start + 60) + 20
    lead, trail = "..." * (first > 0), "..." * (last < len(source))
    shown = "".join(each if each.isprintable() else " " for each in source[first:last])
    marks = " " * (len(lead) + start - first) + "^" * max(min(end - start, 60), 1)
    return InputError(f"in the {option}, " + message + f"\n  {lead}{shown}{trail}\n  {marks}")


def _precedence(token: _Token) -> int:
    if token.kind != "symbol" or token.text == "!":
        return 0
    return _PRECEDENCE.get("%" if token.text[0] == "%" else token.text, 0)


class _Parser:
    def __init__(self, source: str, option: str) -> None:
        self.source, self.option = source, option
        tokens = [
            _Token(match.lastgroup or "", "^" if match[0] == "**" else match[0], *match.span())
            for match in _TOKEN.finditer(source)
            if match.lastgroup != "space"
        ]
        self.tokens = [*tokens, *[_Token("end", "", len(source), len(source))] * 2]
        self.position = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, text: str) -> _Token:
        if self.next.text != text:
            raise self.unexpected(text)
        return self.take()

    def fail(self, token: _Token, message: str) -> InputError:
        return _pointed(self.source, token.start, token.end, message, self.option)

    def unexpected(self, wanted: str = "") -> InputError:
        token = self.next
        if token.kind == "end":
            return self.fail(
                token, f"{repr(wanted) if wanted else 'a term'} is missing at the end."
            )
        if token.text in ("`", '"', "'"):
            return self.fail(token, f"this {token.text} is never closed.")
        hint = _HINTS.get(token.text, "" if token.kind == "symbol" else _BACKTICKS)
        return self.fail(token, f"{token.text[:40]!r} is not expected here. {hint}".rstrip())

    def node(
        self,
        kind: Kind,
        value: str,
        label: str,
        start: int,
        children: tuple[Node, ...] = (),
        tags: tuple[str, ...] = (),
    ) -> Node:
        depth = max((child.depth + 1 for child in children), default=0)
        self.check_depth(depth)
        end = self.tokens[self.position - 1].end
        return Node(kind, value, label, self.source, start, end, children, tags, depth, self.option)

    def check_depth(self, depth: int) -> None:
        if depth > limits.FORMULA_DEPTH:
            message = f"expressions are nested more than {limits.FORMULA_DEPTH} deep. Simplify it."
            raise self.fail(self.next, message)

    def expression(self, lowest: int, depth: int) -> Node:
        self.check_depth(depth)
        left = self.operand(depth)
        while (rank := _precedence(self.next)) >= lowest:
            parts, operators, labels = [left], list[str](), [left.label]
            while _precedence(self.next) == rank:
                if operators and rank == _PRECEDENCE["=="]:
                    raise self.fail(self.next, "comparisons cannot be chained. Join them with &.")
                operator = self.take().text
                parts.append(self.expression(rank + (operator != "^"), depth + 1))
                operators.append(operator)
                labels += [operator if operator in _UNSPACED else f" {operator} ", parts[-1].label]
            left = self.node(
                "chain", operators[0], "".join(labels), left.start, tuple(parts), tuple(operators)
            )
        return left

    def operand(self, depth: int) -> Node:
        token = self.next
        if token.kind in ("end", "other") or (token.kind == "symbol" and token.text not in "(-+!"):
            raise self.unexpected()
        self.take()
        if token.text == "(":
            inner = self.expression(2, depth + 1)
            self.expect(")")
            return self.node("group", "(", f"({inner.label})", token.start, (inner,))
        if token.kind == "symbol":
            inner = self.expression(_PRECEDENCE["!" if token.text == "!" else "sign"], depth + 1)
            return self.node("unary", token.text, token.text + inner.label, token.start, (inner,))
        if token.kind == "number":
            number = float(token.text.rstrip("L"))
            whole = token.text.endswith("L") and number.is_integer() and number < 2**31
            label = str(int(number)) if whole else number_label(number)
            return self.node("number", token.text, label, token.start)
        if token.kind == "text":
            text = self.unquoted(token)
            return self.node("text", text, quote_text(text), token.start)
        if token.text in CONSTANTS:
            return self.node("constant", token.text, token.text, token.start)
        name = self.name(token)
        if self.next.text == "::" and self.tokens[self.position + 1].kind == "name":
            name += self.take().text + self.take().text
            return self.call(name, token.start, depth)
        if self.next.text == "(":
            return self.call(name, token.start, depth)
        return self.node("name", name, quote_name(name), token.start)

    def call(self, function: str, start: int, depth: int) -> Node:
        self.expect("(")
        arguments, tags, labels = list[Node](), list[str](), list[str]()
        while self.next.text != ")":
            if arguments and self.next.text != ",":
                raise self.unexpected(")")
            if arguments:
                self.take()
            named = self.next.kind in ("name", "quoted")
            named = named and self.tokens[self.position + 1].text == "="
            tags.append(self.name(self.take()) if named else "")
            if named:
                self.take()
            if not named and self.next.text in (",", ")"):
                # An argument that is left out, as in C(g, , 1).
                arguments.append(self.node("constant", "NULL", "", self.next.start))
            else:
                arguments.append(self.expression(2, depth + 1))
            labels.append((f"{quote_name(tags[-1])} = " if named else "") + arguments[-1].label)
        self.take()
        label = f"{function}({', '.join(labels)})"
        return self.node("call", function, label, start, tuple(arguments), tuple(tags))

    def name(self, token: _Token) -> str:
        if token.kind == "quoted":
            if token.text == "``":
                raise self.fail(token, "a name cannot be empty.")
            return self.unquoted(token)
        if quote_name(token.text) != token.text:
            cause = "is a reserved word in R" if token.text in RESERVED else "is not a plain name"
            raise self.fail(token, f"{token.text!r} {cause}. Write {quote_name(token.text)}.")
        return token.text

    def unquoted(self, token: _Token) -> str:
        def unescape(match: re.Match[str]) -> str:
            code = match[1]
            if len(code) > 1 and token.kind == "text":
                return chr(int(code[1:], 16))
            if code not in ESCAPES and code not in "`'\" ":
                raise self.fail(token, f"\\{code} is not understood. Write a backslash as \\\\.")
            return ESCAPES.get(code, code)

        return _ESCAPE.sub(unescape, token.text[1:-1])
