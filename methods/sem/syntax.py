"""Read lavaan's model syntax."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn

from ..core.errors import InputError

Operator = Literal["=~", "~~", "~1"]

_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|[#!][^\n]*)
      | (?P<newline>\n)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>(?:[^\W\d_]|\.)[\w.]*)
      | (?P<text>"[^"\n]*"|'[^'\n]*')
      | (?P<symbol>~\*~|=[ \t]*~|~[ \t]*~|<~|:=|==|\|~|.)""",
    re.VERBOSE,
)
_OTHER_OPERATORS = {
    "~": "regressions",
    ":=": "defined parameters",
    "==": "constraints (to make parameters equal, give them the same label)",
    "<": "inequality constraints",
    ">": "inequality constraints",
    "<~": "composites",
    "|": "thresholds",
    "|~": "instruments",
    "~*~": "scaling factors",
    ":": "blocks or interactions (for several groups, use the option 'group')",
    "%": "group weights",
}


@dataclass(frozen=True)
class Place:
    """A position in the model's text."""

    line: int
    column: int
    text: str

    def refuse(self, problem: str) -> NoReturn:
        """Raise an error that shows the line and points into it."""
        first = max(0, self.column - 70)
        shown = re.sub(r"\s", " ", self.text[first : self.column + 30])
        pointer = " " * (self.column - first) + "^"
        raise InputError(f"model, line {self.line}: {problem}\n    {shown}\n    {pointer}")


@dataclass(frozen=True)
class Statement:
    """What the model says of one parameter. A modifier has one entry, or one for each group."""

    lhs: str
    op: Operator
    rhs: str
    place: Place = field(compare=False)
    fixed: tuple[float | None, ...] = ()
    """None is lavaan's ``NA``, which frees the parameter."""
    label: tuple[str, ...] = ()
    start: tuple[float | None, ...] = ()


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    place: Place
    opens_line: bool


def parse_model(model: str) -> list[Statement]:
    """Return a statement for each term of the model, in the order written."""
    statements = list(_Parser(model).statements())
    if not any(each.op == "=~" for each in statements):
        raise InputError("model: no factor is defined. Write one as 'f =~ x1 + x2 + x3'.")
    return statements


def _tokens(model: str) -> Iterator[_Token]:
    model = re.sub(r"\r\n?", "\n", model).replace("\N{SMALL TILDE}", "~")
    lines = model.split("\n")
    line, line_start, opens_line = 0, 0, True
    after_last = Place(1, 0, lines[0])
    for match in _TOKEN.finditer(model):
        kind = str(match.lastgroup)
        if kind == "newline":
            line, line_start, opens_line = line + 1, match.end(), True
        elif kind != "skip":
            text = re.sub(r"[ \t]", "", match[0]) if kind == "symbol" else match[0]
            place = Place(line + 1, match.start() - line_start, lines[line])
            yield _Token(kind, text, place, opens_line)
            after_last, opens_line = replace(place, column=match.end() - line_start), False
    yield _Token("end", "", after_last, True)


class _Parser:
    def __init__(self, model: str) -> None:
        self.tokens = list(_tokens(model))
        self.position = 0

    def peek(self, ahead: int = 0) -> _Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> _Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, symbol: str) -> bool:
        found = self.peek().text == symbol
        self.position += found
        return found

    def expected(self, what: str) -> NoReturn:
        token = self.peek()
        if token.text in _OTHER_OPERATORS and token.text != "~":
            _unsupported(token)
        found = repr(token.text) if token.text else "the end of the model"
        token.place.refuse(f"expected {what}, but found {found}.")

    def statements(self) -> Iterator[Statement]:
        while self.peek().kind != "end":
            if not self.accept(";"):
                yield from self.formula()
                if not (self.peek().opens_line or self.peek().text == ";"):
                    self.expected("'+' or a new line")

    def formula(self) -> Iterator[Statement]:
        left = [self.name()]
        while self.accept("+"):
            left.append(self.name())
        if self.peek().text not in ("=~", "~~", "~"):
            self.expected("an operator ('=~', '~~' or '~ 1')")
        operator = self.take()
        terms = [self.term(operator)]
        while self.accept("+"):
            joint = self.peek(-1)
            terms.append(self.term(operator))
            if self.peek().text in ("=~", "~~", "~") and self.peek(-1).opens_line:
                joint.place.refuse("the line ends with '+', but the next one is a new formula.")
        for name in left:
            for term in terms:
                yield replace(term, lhs=name.text)

    def name(self) -> _Token:
        if self.peek().kind != "name":
            self.expected("the name of a variable")
        if self.peek(1).text == "(":
            self.peek().place.refuse(f"cfa does not support {self.peek().text}() here.")
        return self.take()

    def term(self, operator: _Token) -> Statement:
        term = Statement("", "=~" if operator.text == "=~" else "~~", "", self.peek().place)
        while self.peek(1).text in ("*", "?", "(") or self.peek().text in ("-", "("):
            term = self.modifier(term)
        if operator.text != "~":
            name = self.name()
            return replace(term, rhs=name.text, place=name.place)
        if self.peek().kind == "name":
            _unsupported(operator)
        if self.peek().text not in ("0", "1"):
            self.expected("1, as in 'x ~ 1'")
        return replace(term, op="~1", fixed=(0.0,) if self.take().text == "0" else term.fixed)

    def modifier(self, term: Statement) -> Statement:
        first = self.peek()
        function = first.text if first.kind == "name" and self.peek(1).text == "(" else "c"
        if function not in ("c", "start", "label", "equal"):
            first.place.refuse(
                f"cfa does not support the modifier {function}(). "
                "Use a number, NA, a label, c(), start(), label() or equal()."
            )
        values = self.values()
        if self.accept("?"):
            function = "start"
        elif not self.accept("*"):
            self.expected("'*' after the modifier")
        labels = tuple(each for each in values if isinstance(each, str))
        numbers = tuple(each for each in values if not isinstance(each, str))
        if function == "start" and not labels:
            return replace(term, start=numbers)
        if function == "c" and not labels:
            return replace(term, fixed=numbers)
        if function == "start" or any(each is not None for each in numbers):
            first.place.refuse(
                "a modifier holds either numbers or labels. To give both, name the variable "
                "twice, as in 'c(1, NA)*x + c(a, b)*x'."
            )
        return replace(term, label=tuple(str(each or "") for each in values))

    def values(self) -> list[float | str | None]:
        """Read one value, or a list of them inside ``c()`` and at most one other call."""
        depth = 0
        while depth < 2 and (self.peek().text == "(" or self.peek(1).text == "("):
            if depth and self.peek().text != "c":
                self.expected("a number, NA, a label or c()")
            self.position += 1 if self.peek().text == "(" else 2
            depth += 1
        values = [self.value()]
        while depth and self.accept(","):
            values.append(self.value())
        for _ in range(depth):
            if not self.accept(")"):
                self.expected("',' or ')'")
        return values

    def value(self) -> float | str | None:
        negative = self.accept("-")
        token = self.peek()
        if token.kind == "number" and math.isfinite(number := float(token.text)):
            self.take()
            return -number if negative else number
        if negative or token.kind not in ("name", "text"):
            self.expected("a number" if negative else "a number, NA or a label")
        self.take()
        if token.kind == "text":
            return "".join(token.text[1:-1].split())
        return None if token.text == "NA" else token.text


def _unsupported(operator: _Token) -> NoReturn:
    operator.place.refuse(
        f"cfa does not support the operator {operator.text!r}, for "
        f"{_OTHER_OPERATORS[operator.text]}. It reads '=~', '~~' and '~ 1'."
    )
