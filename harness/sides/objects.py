"""Judge the objects that a user's R function returns by the declarations of their methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...methods.core.errors import InputError
from ...reference import RObject
from ..base.failure import SideFailure
from ..base.values import axes
from ..catalogue import find_method
from ..catalogue.declaration import CaseValues, Kind, Method, Quantity, Rule, Scale, Values


@dataclass(frozen=True)
class Part:
    """One of R's objects, and the method as which Python's counterpart is read."""

    r: RObject
    method: Method | None
    prefix: str
    """What its quantities' names begin with: "fit." in a list, and nothing if it is the whole."""

    @property
    def options(self) -> dict[str, Any]:
        """The method's options, as far as the object shows them."""
        question = dict(self.r.question)
        return question if self.method and question.pop("method", 0) == self.method.name else {}

    @property
    def values(self) -> dict[str, Any]:
        """Its quantities, under their names in the report."""
        return {self.prefix + name: value for name, value in self.r.values.items()}

    def quantities(self) -> Iterator[Quantity]:
        """Yield the method's quantities, under their names in the report."""
        for each in self.method.quantities if self.method else ():
            yield replace(
                each,
                name=self.prefix + each.name,
                rule=self._rule(each.rule),
                parts={label: self._rule(rule) for label, rule in each.parts.items()},
                intervals=tuple(self.prefix + name for name in each.intervals),
            )

    def aligned(self, python: Values, r: Values) -> tuple[Values, list[str]]:
        """Apply the method's alignment to this object's share of Python's values."""
        if not (self.method and self.method.align):
            return {}, []
        values, sentences = self.method.align(_under(self.prefix, python), _under(self.prefix, r))
        return {self.prefix + name: value for name, value in values.items()}, sentences

    def _rule(self, rule: Rule) -> Rule:
        return replace(rule, scale=rule.scale and partial(_scale, rule.scale, self.prefix))


def parts_of(objects: Sequence[RObject], stated: Method | None) -> tuple[Part, ...]:
    """A lone object is the whole answer if it has no name, or if the case names its method."""
    if stated and stated.name == "anova" and any(each.kind == "aov" for each in objects):
        raise SideFailure("R's aov is read as a linear model. For its table, return summary(fit).")
    if len(objects) == 1 and (stated or not objects[0].name):
        return (Part(objects[0], stated or _method_of(objects[0]), ""),)
    return tuple(Part(each, _method_of(each) or stated, f"{each.name}.") for each in objects)


def whole_method(method: Method | None, given: Values, rows: int) -> Method | None:
    """Return the method that judges the whole answer, with a plain rule for what it lacks."""
    if method is None:
        return None
    known = {each.name for each in method.quantities}
    others = (plain_quantity(name, x, rows) for name, x in given.items() if name not in known)
    return replace(method, quantities=(*method.quantities, *others))


def plain_quantity(name: str, value: Any, rows: int) -> Quantity:
    """Declare a quantity that no method does. A long one may tell of the data's single rows."""
    long = any(len(axis) >= max(rows / 2, 2) for axis in axes(value))
    return Quantity(name, Rule(Kind.USER), row_level=long)


def _method_of(found: RObject) -> Method | None:
    try:
        return find_method(found.question["method"]) if found.question else None
    except InputError:
        return None


def _scale(scale: Scale, prefix: str, value: Any, r: Values) -> Any:
    return scale(value, _under(prefix, r))


def _under(prefix: str, values: Values) -> Values:
    own = {name.removeprefix(prefix): x for name, x in values.items() if name.startswith(prefix)}
    return CaseValues(own, values.data, values.options) if isinstance(values, CaseValues) else own
