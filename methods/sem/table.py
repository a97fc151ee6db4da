"""The parameter table: what the model says, completed by the defaults of ``lavaan::sem``."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain, combinations, combinations_with_replacement
from typing import Literal

from ..core import limits
from ..core.errors import InputError, suggestion
from .syntax import Operator, Statement

ParameterKind = Literal[
    "loadings",
    "intercepts",
    "means",
    "thresholds",
    "regressions",
    "residuals",
    "residual.covariances",
    "lv.variances",
    "lv.covariances",
]
Key = tuple[str, Operator, str]
_KINDS: dict[str, ParameterKind] = {"=~": "loadings", "~": "regressions", "|": "thresholds"}


@dataclass(frozen=True)
class Variables:
    """A model's variables, in lavaan's order."""

    observed: list[str]
    latent: list[str]
    indicators: dict[str, list[str]]
    """Those of each factor. A factor comes after every factor that measures it."""
    predictors: dict[str, list[str]]
    """Those of each variable on the left of a regression."""
    exogenous: list[str]
    """The observed variables of which the model says only that they predict."""
    fixed_x: bool = True
    """Their moments are the sample's, and no parameters."""
    categories: Mapping[str, int] = field(default_factory=dict)
    """How many each ordinal variable has."""
    theta: bool = False
    """An ordinal variable's residual variance is a parameter, and not its scale."""

    @property
    def names(self) -> list[str]:
        """The observed variables, then the factors."""
        return self.observed + self.latent

    @property
    def exogenous_at(self) -> list[int]:
        """The places of the exogenous variables among the observed."""
        return [at for at, name in enumerate(self.observed) if name in self.exogenous]

    @property
    def given_at(self) -> list[int]:
        """The same, if their moments are fixed."""
        return self.exogenous_at if self.fixed_x else []

    @property
    def outcomes(self) -> list[str]:
        """The variables that are predicted, but neither predict nor measure. They covary."""
        used = {x for each in (self.predictors, self.indicators) for x in chain(*each.values())}
        return [x for x in self.latent + self.observed if x in self.predictors and x not in used]

    def is_given(self, key: Key) -> bool:
        """Say whether a parameter is fixed at the sample's value."""
        return self.fixed_x and key[0] in self.exogenous

    def is_derived(self, key: Key) -> bool:
        """Say whether a parameter of an ordinal variable follows from the others."""
        name = key[0]
        return name in self.categories and key == (name, "~*~" if self.theta else "~~", name)

    def kind(self, key: Key) -> ParameterKind | None:
        """Return the name by which ``group_equal`` knows a parameter."""
        lhs, op, rhs = key
        latent = lhs in self.indicators
        if op == "~*~" or lhs in self.exogenous:
            return None
        if op in _KINDS:
            return _KINDS[op]
        if op == "~1":
            return "means" if latent else "intercepts"
        if lhs == rhs:
            return "lv.variances" if latent else "residuals"
        return "lv.covariances" if latent else "residual.covariances"


@dataclass(frozen=True)
class Parameter:
    """One row of the table."""

    key: Key
    group: int
    fixed: float | None = None
    label: str = ""
    start: float | None = None
    free: int = -1
    """Its place among the estimates, which equal parameters share; -1 if it is none of them."""
    terms: tuple[tuple[int, float], ...] = ()
    offset: float = 0.0
    """One that a constraint gives is this, plus each term's estimate times its weight."""

    @property
    def name(self) -> str:
        """As in ``f=~x2``, or ``f=~x2.g2`` in the second group."""
        return "".join(self.key) + (f".g{self.group + 1}" if self.group else "")


@dataclass(frozen=True)
class Defaults:
    """The options that decide what the model leaves unsaid."""

    std_lv: bool
    orthogonal: bool
    means: bool
    groups: int
    equal: Collection[str]
    partial: Collection[str]


def model_variables(statements: Sequence[Statement]) -> Variables:
    """Sort the model's names into factors and observed variables."""
    loadings = [each for each in statements if each.op == "=~"]
    measured: dict[str, dict[str, None]] = defaultdict(dict)
    for each in loadings:
        measured[each.lhs][each.rhs] = None
    try:
        order = list(TopologicalSorter(measured).static_order())
    except CycleError as error:
        cycle = error.args[1]
        culprit = next(each for each in loadings if each.lhs in cycle and each.rhs in cycle)
        culprit.place.refuse(f"the factor {culprit.lhs!r} is among its own indicators.")
    regressions = [each for each in statements if each.op == "~"]
    predictors: dict[str, dict[str, None]] = defaultdict(dict)
    for each in regressions:
        if each.lhs == each.rhs or each.lhs in measured.get(each.rhs, ()):
            what = "itself" if each.lhs == each.rhs else "a factor that it measures already"
            each.place.refuse(f"{each.lhs!r} cannot be regressed on {what}.")
        predictors[each.lhs][each.rhs] = None
    covariances = [each for each in statements if each.op == "~~"]
    modelled = [*(each.rhs for each in loadings), *predictors]
    others = [
        *(each.lhs for each in covariances),
        *(each.rhs for each in covariances),
        *(each.lhs for each in statements),
    ]
    mentioned = [*modelled, *(each.rhs for each in regressions), *others]
    observed = [name for name in dict.fromkeys(mentioned) if name not in measured]
    described = {*modelled, *others}
    return Variables(
        observed=observed,
        latent=list(measured),
        indicators={name: list(measured[name]) for name in order if name in measured},
        predictors={name: list(names) for name, names in predictors.items()},
        exogenous=[name for name in observed if name not in described],
    )


def parameter_table(
    statements: Sequence[Statement], variables: Variables, defaults: Defaults
) -> list[Parameter]:
    """Return every parameter of every group, with the free ones numbered."""
    first = dict(_default_values(variables, defaults, group=0))
    _check_ordinal_terms(statements, variables, first)
    stated = _merged(statements, variables, defaults.groups)
    later = dict(_default_values(variables, defaults, group=1))
    keys = list(dict.fromkeys([*stated, *first]))
    limits.check_limit(
        len(keys) * defaults.groups,
        limits.CFA_PARAMETERS,
        f"the model, in {defaults.groups:,} group(s), has {{}} parameters",
        "Fit it in parts, or check the column named in 'group'.",
    )
    table = [
        _parameter(key, group, (later if group else first).get(key), stated.get(key))
        for group in range(defaults.groups)
        for key in keys
    ]
    return _numbered(table, _equal_across_groups(table, variables, defaults))


def _check_ordinal_terms(
    statements: Sequence[Statement], variables: Variables, known: Collection[Key]
) -> None:
    for each in statements:
        if each.op in ("|", "~*~") and (each.lhs, each.op, each.rhs) not in known:
            if each.lhs not in variables.categories:
                each.place.refuse(f"{each.op!r} is for ordinal variables. Name it in 'ordered'.")
            last = variables.categories[each.lhs] - 1
            each.place.refuse(
                f"{each.lhs!r} has the thresholds t1 to t{last}."
                if each.op == "|"
                else f"a scale is written as '{each.lhs} ~*~ {each.lhs}'."
            )


def _merged(
    statements: Sequence[Statement], variables: Variables, groups: int
) -> dict[Key, Statement]:
    """Gather the modifiers of a parameter that is named more than once."""
    rank = {name: i for i, name in enumerate(variables.latent + variables.observed)}
    merged: dict[Key, Statement] = {}
    for each in statements:
        for values in (each.fixed, each.label, each.start):
            if len(values) not in (0, 1, groups):
                each.place.refuse(
                    f"c() holds {len(values)} values, but needs one for each group, and there "
                    + (f"are {groups}." if groups > 1 else "is one. Is the option 'group' missing?")
                )
        swap = each.op == "~~" and rank[each.lhs] > rank[each.rhs]
        key = (each.rhs, each.op, each.lhs) if swap else (each.lhs, each.op, each.rhs)
        earlier = merged.get(key, each)
        merged[key] = replace(
            each,
            fixed=each.fixed or earlier.fixed,
            label=each.label or earlier.label,
            start=each.start or earlier.start,
        )
    # As in lavaan, what is said of a derived parameter has no effect.
    return {key: each for key, each in merged.items() if not variables.is_derived(key)}


def _default_values(
    variables: Variables, defaults: Defaults, group: int
) -> Iterator[tuple[Key, float | None]]:
    """Yield the parameters that need no mention, each with its fixed value or None."""
    uses = Counter(name for names in variables.indicators.values() for name in names)
    sole = {names[0] for names in variables.indicators.values() if len(names) == 1}

    def set_by_first_group(equal: str, unless: str) -> bool:
        return group > 0 and equal in defaults.equal and unless not in defaults.equal

    for factor, names in variables.indicators.items():
        yield (factor, "=~", names[0]), None if defaults.std_lv else 1.0
    unit = defaults.std_lv and not set_by_first_group("loadings", unless="lv.variances")
    for name, count in variables.categories.items():
        yield from (((name, "|", f"t{k}"), None) for k in range(1, count))
    for name in variables.names:
        if name in variables.categories:
            # Two thresholds that the first group shares give a later one its origin and unit.
            unless = "residuals" if variables.theta else ""
            scaled = set_by_first_group("thresholds", unless) and variables.categories[name] > 2
            for key in (name, "~~", name), (name, "~*~", name):
                yield key, 0.0 if variables.is_derived(key) else None if scaled else 1.0
        elif unit and name in variables.indicators:
            yield (name, "~~", name), 1.0
        elif name not in variables.exogenous:
            yield (name, "~~", name), 0.0 if name in sole and uses[name] == 1 else None
    causes = [x for x in variables.latent if not uses[x] and x not in variables.predictors]
    for one, other in (*combinations(causes, 2), *combinations(variables.outcomes, 2)):
        yield (one, "~~", other), 0.0 if defaults.orthogonal and other in variables.latent else None
    given = 0.0 if variables.fixed_x else None
    for one, other in combinations_with_replacement(variables.exogenous, 2):
        yield (one, "~~", other), given
    for name in variables.names if defaults.means else ():
        if name in variables.indicators:
            free = set_by_first_group("intercepts", unless="means")
        elif name in variables.categories:
            free = set_by_first_group("thresholds", unless="intercepts")
        else:
            free = not variables.is_given((name, "~1", ""))
        yield (name, "~1", ""), None if free else 0.0


def _parameter(key: Key, group: int, default: float | None, said: Statement | None) -> Parameter:
    if said is None:
        return Parameter(key, group, default)
    # To name a parameter frees it, but every loading is named, so the marker stays fixed.
    fixed = said.fixed or (default if key[1] == "=~" else None,)
    label, start = said.label or ("",), said.start or (None,)
    return Parameter(
        key, group, fixed[group % len(fixed)], label[group % len(label)], start[group % len(start)]
    )


def _equal_across_groups(
    table: list[Parameter], variables: Variables, defaults: Defaults
) -> set[Key]:
    keys = {each.name: each.key for each in table if each.group == 0}
    exempt = {each.key for each in table if each.label}
    for given in defaults.partial:
        name = "".join(given.split())
        if name not in keys:
            raise InputError(
                f"group_partial: the model has no parameter {given!r}. {suggestion(name, keys)}"
            )
        exempt.add(keys[name])
    return {key for key in keys.values() if variables.kind(key) in defaults.equal} - exempt


def _numbered(table: list[Parameter], equal: set[Key]) -> list[Parameter]:
    """Give equal parameters one number. If one of them is fixed, it fixes them all."""
    by_name = {each.name: each for each in table}

    def identity(each: Parameter) -> str:
        # equal("f=~x2") is a label that names another parameter.
        target = by_name.get(each.label, each)
        return target.label or ("".join(target.key) if target.key in equal else target.name)

    for each in table:
        if "~" in each.label and each.label not in by_name:
            hint = suggestion(each.label, by_name)
            raise InputError(f"model: equal() names no parameter {each.label!r}. {hint}")
    identities = [identity(each) for each in table]
    fixed: dict[str, float] = {}
    for name, each in zip(identities, table, strict=True):
        if each.fixed is not None:
            fixed.setdefault(name, each.fixed)
    free = {
        name: i for i, name in enumerate(dict.fromkeys(n for n in identities if n not in fixed))
    }
    return [
        replace(each, fixed=fixed.get(name), free=free.get(name, -1))
        if each.fixed is None
        else each
        for name, each in zip(identities, table, strict=True)
    ]
