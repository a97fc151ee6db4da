"""Read lavaan's model syntax."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn, cast

from ..core import limits
from ..core.errors import InputError
from .expressions import FUNCTIONS, Expression, Operation

Operator = Literal["=~", "~", "~~", "~1", "|", "~*~"]

_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|[#!][^\n]*)
      | (?P<newline>\n)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>(?:[^\W\d_]|\.)[\w.]*)
      | (?P<text>"[^"\n]*"|'[^'\n]*')
      | (?P<symbol>~\*~|=[ \t]*~|~[ \t]*~|<~|:=|==|\|~|.)""",
    re.VERBOSE,
)
_OPERATORS = ("=~", "~", "~~", "|", "~*~")
_OWN_R = "Check such a model through your own functions for python and r."
_BOUND = "Fit without it, and fix the parameter at the bound if it is crossed."
_OTHER_OPERATORS = {
    "<": f"inequality constraints. {_BOUND}",
    ">": f"inequality constraints. {_BOUND}",
    "<~": f"composites. {_OWN_R}",
    "|~": f"instruments. {_OWN_R}",
    ":": "blocks or interactions. Use the option 'group', or put the product in a column.",
    "%": f"group weights. {_OWN_R}",
}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}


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
class Equation:
    """A defined parameter; or without a name, an expression that is constrained to be zero."""

    name: str
    expression: Expression
    place: Place = field(compare=False)
    text: str = ""
    """A definition's right side, without spaces."""


@dataclass(frozen=True)
class Model:
    """What a model's text says, each part in the order written."""

    statements: list[Statement]
    definitions: list[Equation]
    constraints: list[Equation]


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    place: Place
    opens_line: bool


def parse_model(model: str) -> Model:
    """Read a model, with a statement for each of its terms."""
    parts = list(_Parser(model).parts())
    statements = [each for each in parts if isinstance(each, Statement)]
    if not statements:
        raise InputError("model: it has no formula. Write one as 'f =~ x1 + x2 + x3' or 'y ~ x'.")
    equations = [each for each in parts if isinstance(each, Equation)]
    return Model(statements, [x for x in equations if x.name], [x for x in equations if not x.name])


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
        if token.text in _OTHER_OPERATORS:
            _unsupported(token)
        found = repr(token.text) if token.text else "the end of the model"
        token.place.refuse(f"expected {what}, but found {found}.")

    def opens_call(self) -> bool:
        return self.peek(1).text == "(" and not self.peek(1).opens_line

    def parts(self) -> Iterator[Statement | Equation]:
        while self.peek().kind != "end":
            if not self.accept(";"):
                yield from [self.equation()] if self.is_equation() else self.formula()
                if not (self.peek().opens_line or self.peek().text == ";"):
                    self.expected("'+' or a new line")

    def is_equation(self) -> bool:
        """Look ahead for the next operator."""
        ahead = 0
        while (token := self.peek(ahead)).text not in (*_OPERATORS, ":=", "==", ";", ""):
            if token.text in _OTHER_OPERATORS:
                _unsupported(token)
            ahead += 1
        return token.text in (":=", "==")

    def equation(self) -> Equation:
        place = self.peek().place
        if self.peek(1).text == ":=":
            name, first = self.name().text, self.position + 1
            self.take()
            expression = self.expression()
            text = "".join(each.text for each in self.tokens[first : self.position])
            return Equation(name, expression, place, text)
        left = self.expression()
        if not self.accept("=="):
            self.expected("'=='")
        return Equation("", (*left, *self.expression(), Operation("-")), place)

    def expression(self, least: int = 1, depth: int = 0) -> Expression:
        """Read operands that are joined by operators of at least this precedence."""
        if depth > limits.FORMULA_DEPTH:
            self.peek().place.refuse("the expression is nested too deeply.")
        steps = list(self.operand(depth + 1))
        while (rank := _PRECEDENCE.get(self.peek().text, 0)) >= least:
            if self.peek().opens_line and self.line_has("=="):
                break
            operator = self.take().text
            steps += [*self.expression(rank + (operator != "^"), depth + 1), Operation(operator)]
        return tuple(steps)

    def line_has(self, symbol: str) -> bool:
        line = self.peek().place.line
        return any(x.text == symbol and x.place.line == line for x in self.tokens[self.position :])

    def operand(self, depth: int) -> Expression:
        token = self.peek()
        if self.accept("-") or self.accept("+"):
            return (0.0, *self.expression(_PRECEDENCE["^"], depth), Operation(token.text))
        if token.kind == "name" and self.opens_call():
            if self.take().text not in FUNCTIONS:
                token.place.refuse(
                    f"{token.text}() is not supported. The functions are {', '.join(FUNCTIONS)}."
                )
            return (*self.operand(depth), Operation(token.text))
        if self.accept("("):
            inner = self.expression(depth=depth)
            if not self.accept(")"):
                self.expected("')'")
            return inner
        if token.kind not in ("name", "number"):
            self.expected("a label or a number")
        return (self.take().text if token.kind == "name" else float(self.take().text),)

    def formula(self) -> Iterator[Statement]:
        left = [self.name()]
        while self.accept("+"):
            left.append(self.name())
        if self.peek().text not in _OPERATORS:
            self.expected("an operator, such as '=~', '~' or '~~'")
        operator = self.take()
        terms = [self.term(operator)]
        while self.accept("+"):
            joint = self.peek(-1)
            terms.append(self.term(operator))
            if self.peek().text in (*_OPERATORS, ":=") and self.peek(-1).opens_line:
                joint.place.refuse("the line ends with '+', but the next one is a new formula.")
        for name in left:
            for term in terms:
                yield replace(term, lhs=name.text)

    def name(self) -> _Token:
        if self.peek().kind != "name":
            self.expected("the name of a variable")
        if self.opens_call():
            self.peek().place.refuse(f"{self.peek().text}() is not supported here. {_OWN_R}")
        return self.take()

    def term(self, operator: _Token) -> Statement:
        term = Statement("", cast(Operator, operator.text), "", self.peek().place)
        while (
            self.peek(1).text in ("*", "?") or self.opens_call() or self.peek().text in ("-", "(")
        ):
            term = self.modifier(term)
        if operator.text != "~" or self.peek().kind == "name":
            name = self.name()
            return replace(term, rhs=name.text, place=name.place)
        if self.peek().text not in ("0", "1"):
            self.expected("the name of a variable, or 1 for an intercept")
        return replace(term, op="~1", fixed=(0.0,) if self.take().text == "0" else term.fixed)

    def modifier(self, term: Statement) -> Statement:
        first = self.peek()
        function = first.text if first.kind == "name" and self.peek(1).text == "(" else "c"
        if function not in ("c", "start", "label", "equal"):
            first.place.refuse(
                f"the modifier {function}() is not supported. "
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
        f"the operator {operator.text!r} is not supported. It is for "
        + _OTHER_OPERATORS[operator.text]
    )
