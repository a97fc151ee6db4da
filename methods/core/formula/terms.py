"""Expand a formula into terms, in R's order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_

from .. import limits
from ..rtypes.spelling import quote_name
from .matrices import matrix_columns
from .syntax import Node, parse

Term = tuple[int, ...]
"""The positions of a term's variables."""

_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%")
_MOST_PRODUCTS = 5_000_000


@dataclass(frozen=True, eq=False)
class Terms:
    """One part of a right-hand side."""

    variables: tuple[Node, ...]
    """All that it mentions. A removed variable still decides which rows are complete."""
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...]
    specials: tuple[Node, ...]
    margins: tuple[int, ...] = ()
    """The variables that are terms without columns, as strata are. They affect contrasts."""

    @cached_property
    def key(self) -> object:
        """Equal for parts that have the same design."""
        return self.labels, self.intercept, tuple(node.label for node in self.offsets)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(":".join(self.variables[each].label for each in term) for term in self.terms)


@dataclass(frozen=True, eq=False)
class Formula:
    """A response, and the parts of the right-hand side."""

    response: Node | None
    parts: tuple[Terms, ...]

    @property
    def variables(self) -> list[Node]:
        """Return each variable once, with the response first."""
        nodes = [self.response] if self.response else []
        nodes += [node for part in self.parts for node in part.variables]
        return list({node.label: node for node in nodes}.values())


def split_parts(right: Node) -> tuple[Node, ...]:
    """Split a right-hand side at each ``|``."""
    return right.children if right.kind == "chain" and set(right.tags) == {"|"} else (right,)


@lru_cache(maxsize=256)
def expand(
    text: str, columns: tuple[str, ...], parts: int | None = None, specials: tuple[str, ...] = ()
) -> Formula:
    """Expand a formula into ``parts`` parts. ``columns`` are what a dot stands for."""
    response, right = parse(text)
    sides = split_parts(right)
    if parts is not None and len(sides) not in (1, parts):
        allowed = "takes no |" if parts == 1 else f"takes at most {parts} parts"
        raise sides[min(parts, len(sides) - 1)].error(
            f'| starts another part, but this method {allowed}. For "or", write I(a | b).'
        )
    if response and response.kind == "name" and response.value == ".":
        raise response.error("a dot cannot be the response. Name its column.")
    on_left = {node.value for node in response.walk() if node.kind == "name"} if response else set()
    others = [name for name in _with_matrices(columns, response, right) if name not in on_left]
    expanded = [
        _Expansion(response, others, specials).finish(side, later=position > 0)
        for position, side in enumerate(sides if len(sides) > 1 else sides * (parts or 1))
    ]
    if response and len(expanded) > 1:
        _refuse_response_in_dot(response, sides[-1], on_left)
    return Formula(response, tuple(expanded))


def _with_matrices(columns: tuple[str, ...], *sides: Node | None) -> list[str]:
    """Put each matrix that the formula names last, and its own columns nowhere."""
    names = [node.value for side in sides if side for node in side.walk() if node.kind == "name"]
    known = dict.fromkeys(columns)
    matrices = {name: parts for name in names if (parts := matrix_columns(name, known))}
    hidden = {part for parts in matrices.values() for part in parts}
    return [*(name for name in columns if name not in hidden), *matrices]


def _refuse_response_in_dot(response: Node, side: Node, on_left: set[str]) -> None:
    """In its second part pscl reads a dot as every column, and then takes out just the response."""
    dots = [node for node in side.walk() if node.kind == "name" and node.value == "."]
    if not dots:
        return
    # One stand-in for the other columns shows whether the dot is crossed with anything.
    trial = _Expansion(response, [*sorted(on_left), "\0"], ())
    terms = trial.terms(side, True)
    left = reduce(
        or_, (1 << place for place, node in enumerate(trial.nodes) if node.value in on_left), 0
    )
    if any(term & left and term != 1 for term in terms):
        raise dots[0].error(
            "pscl would take this dot to include the response in the zero part. "
            "Write out the zero part's terms after a |."
        )


class _Expansion:
    """While a formula is expanded, a term is an integer with one bit for each variable."""

    def __init__(self, response: Node | None, others: list[str], specials: Sequence[str]) -> None:
        self.response, self.others, self.specials = response, others, specials
        self.nodes = [response] if response else []
        self.places = {node.label: 0 for node in self.nodes}
        self.intercept = True
        self.products = 0

    def finish(self, side: Node, *, later: bool) -> Terms:
        found = sorted(self.terms(side, True), key=int.bit_count)
        terms = [_positions(term) for term in found]
        if self.response and any(0 in term for term in terms):
            raise self.response.error("the response is also on the right-hand side. Remove it.")
        apart = {
            place: node
            for place, node in enumerate(self.nodes)
            if node.calls("offset", *self.specials) and node is not self.response
        }
        for place, node in apart.items():
            holding = [term for term in terms if place in term]
            if holding != [(place,)] and not (holding and node.value == "strata"):
                raise node.error(f"{node.value}() can only be added, not removed or crossed.")
        margins = [place for place in apart if (place,) in terms]
        terms = [term for term in terms if term[1:] or term[0] not in apart]
        order = list(range(bool(self.response), len(self.nodes)))
        if later:
            # pscl rewrites its second part from the sorted terms, which can turn b:a into a:b.
            order = list(dict.fromkeys([*(place for term in terms for place in term), *order]))
        moved = {old: new for new, old in enumerate(order)}
        return Terms(
            variables=tuple(self.nodes[place] for place in order),
            terms=tuple(tuple(sorted(moved[place] for place in term)) for term in terms),
            intercept=self.intercept,
            offsets=tuple(node for node in apart.values() if node.value == "offset"),
            specials=tuple(node for node in apart.values() if node.value != "offset"),
            margins=tuple(moved[place] for place in margins),
        )

    def terms(self, node: Node, adding: bool) -> list[int]:
        if node.kind == "group" or (node.kind == "unary" and node.value == "+"):
            return self.terms(node.children[0], adding)
        if node.kind == "unary" and node.value == "-":
            self.terms(node.children[0], not adding)
            return []
        if node.kind == "number" and node.label in ("0", "1"):
            self.intercept = adding == (node.label == "1")
            return []
        if node.kind in ("number", "constant"):
            raise node.error(
                f"{node.label} is not a term. Put arithmetic inside I(), as in I(2 * x)."
            )
        if node.kind == "text":
            raise node.error(f"text is not a term. For a column, write {quote_name(node.value)}.")
        if node.kind == "name" and node.value == ".":
            return self.dot(node)
        if node.kind == "chain" and node.value in ("|", "||"):
            raise node.error('random effects are not supported. For "or", write I(a | b).')
        if node.kind == "chain" and all(tag in _OPERATORS for tag in node.tags):
            return self.power(node, adding) if node.value == "^" else self.chain(node, adding)
        if node.kind in ("chain", "unary"):
            raise node.error(f"{node.value} is not an operator on terms. Put it inside I().")
        return [self.variable(node)]

    def variable(self, node: Node) -> int:
        if node.label not in self.places:
            self.places[node.label] = len(self.nodes)
            self.nodes.append(node)
            self.check_size(len(self.nodes) - 1, node)
        return 1 << self.places[node.label]

    def dot(self, node: Node) -> list[int]:
        self.spend(len(self.others), node)
        if "" in self.others or "." in self.others:
            raise node.error("a dot cannot stand for a column named '' or '.'. Rename it.")
        return [
            self.variable(Node("name", name, quote_name(name), node.source, node.start, node.end))
            for name in self.others
        ]

    def chain(self, node: Node, adding: bool) -> list[int]:
        left = dict.fromkeys(self.terms(node.children[0], adding))
        for operator, child in zip(node.tags, node.children[1:], strict=True):
            right = self.terms(child, adding != (operator == "-"))
            if operator == "+":
                left.update(dict.fromkeys(right))
            elif operator == "-":
                for term in right:
                    left.pop(term, None)
            elif not left or not right:
                raise node.error(f"{operator} needs a variable on each side.")
            elif operator == ":":
                left = self.crossed(left, right, node)
            elif operator == "*":
                left = left | dict.fromkeys(right) | self.crossed(left, right, node)
            elif operator == "/":
                left = left | self.crossed([reduce(or_, left)], right, node)
            else:
                left = self.crossed(left, [reduce(or_, right)], node)
            self.check_size(len(left), node)
        return list(left)

    def power(self, node: Node, adding: bool) -> list[int]:
        base, exponent = node.children
        if exponent.kind != "number" or not exponent.label.isdigit() or int(exponent.label) < 2:
            raise exponent.error("a power of terms is a whole number from 2. For x², write I(x^2).")
        terms = result = self.terms(base, adding)
        for _ in range(int(exponent.label) - 1):
            previous, result = result, list(self.crossed(terms, result, node))
            if result == previous:
                break
        return result

    def crossed(self, left: Iterable[int], right: list[int], node: Node) -> dict[int, None]:
        products: dict[int, None] = {}
        for term in left:
            products.update(dict.fromkeys([term | other for other in right]))
            self.check_size(len(products), node)
            self.spend(len(right), node)
        return products

    def spend(self, products: int, node: Node) -> None:
        self.products += products
        if self.products > _MOST_PRODUCTS:
            raise node.error("the interactions take too long to expand. Cross fewer terms.")

    def check_size(self, size: int, node: Node) -> None:
        if size > limits.FORMULA_TERMS:
            raise node.error(
                f"this expands to more terms than the limit of {limits.FORMULA_TERMS:,}. "
                "Use fewer variables, or interactions of lower order."
            )


def _positions(term: int) -> Term:
    places = []
    while term:
        places.append((term & -term).bit_length() - 1)
        term &= term - 1
    return tuple(places)
