"""Complete what ``help()`` shows, so that each option and attribute is described in one place.

Docstrings have Google's sections, where an entry may describe several names: ``x, y: ...``.
"""

import inspect
import re
from abc import ABCMeta
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from textwrap import dedent, fill, indent
from typing import Any, ClassVar, TypeVar, get_args

F = TypeVar("F", bound=Callable[..., Any])

OF_RESULT = "Attributes of the result"
_TITLES = ("Args", "Attributes", "Returns", OF_RESULT, "Raises", "Example")
_TITLE = re.compile(rf"^({'|'.join(_TITLES)}):\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*?):\s(.*(?:\n .*)*)", re.MULTILINE)
_REMARKS = ("notes", "diagnoses", "call")
"""Nearly every result has these, so they follow what is particular to it."""


def sections(source: object) -> dict[str, str]:
    """Split a docstring, or an object's, by title. What precedes the first has the title ""."""
    text = source if isinstance(source, str) else source.__doc__ or ""
    lead, *rest = _TITLE.split(inspect.cleandoc(text))
    titled = zip(["", *rest[::2]], [lead, *rest[1::2]], strict=True)
    return {title: dedent(body).strip() for title, body in titled}


def entries(source: object, title: str) -> dict[str, str]:
    """Return the text on each name in a section."""
    return {
        name: " ".join(text.split())
        for names, text in _ENTRY.findall(sections(source).get(title, ""))
        for name in re.findall(r"\w+", re.sub(r"\(.*?\)", "", names))
    }


def documented(*sources: object) -> Callable[[F], F]:
    """Add to a function's docstring its result's attributes, and the parameters that it leaves out.

    Those come from the first of the ``sources`` to describe them: docstrings, functions or classes.
    """

    def complete(function: F) -> F:
        found, own = sections(function), entries(function, "Args")
        known = ChainMap(own, *(entries(x, "Args") or entries(x, "Attributes") for x in sources))
        parameters = inspect.signature(function).parameters
        starred = {name: re.split("[:=]", str(each))[0] for name, each in parameters.items()}
        described = {name: known[name] for name in parameters if name in known} | own
        found["Args"] = _listing(described, lambda name: starred.get(name, name))
        result: Any = function.__annotations__.get("return")
        if isinstance(result, str):
            result = inspect.unwrap(function).__globals__.get(result)
        result = next(iter(get_args(result)), result)
        if attributes := sections(result).get("Attributes"):
            found.setdefault("Returns", _wrapped(f"``{result.__name__}``. {sections(result)['']}"))
            found[OF_RESULT] = attributes
        function.__doc__ = _joined(found)
        return function

    return complete


def _public(cls: type, names: Iterable[str]) -> list[str]:
    internal = {name for each in cls.__mro__ for name in vars(each).get("_internal", "").split()}
    return [name for name in names if not name.startswith("_") and name not in internal]


def _label(cls: type, name: str) -> str:
    """Show a method as it is called."""
    if not inspect.isfunction(member := getattr(cls, name, None)):
        return name
    _, *parameters = inspect.signature(member).parameters.values()
    return name + str(inspect.Signature([x.replace(annotation=x.empty) for x in parameters]))


def _listing(texts: Mapping[str, str], label: Callable[[str], str]) -> str:
    return "\n".join(
        _wrapped(f"{', '.join(map(label, names))}: {text}", "    ")
        for text, names in groupby(texts, texts.__getitem__)
    )


def _wrapped(text: str, hanging: str = "") -> str:
    return fill(" ".join(text.split()), 88, subsequent_indent=hanging, break_on_hyphens=False)


def _joined(found: Mapping[str, str]) -> str:
    titled = (f"{title}:\n{indent(found[title], '    ')}" for title in _TITLES if found.get(title))
    return "\n\n".join([found[""], *titled]) + "\n"


class _Documenting(ABCMeta):
    def __init__(cls, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        found: dict[str, str] = {}
        for base in reversed(cls.__bases__):
            found |= entries(base, "Attributes")
        found |= (own := entries(cls, "Attributes"))
        for name in _public(cls, vars(cls)):
            member = vars(cls)[name]
            if name not in own and hasattr(member, "__get__") and member.__doc__:
                found[name] = " ".join(member.__doc__.split())
        names = _public(cls, found)
        names.sort(key=lambda name: (callable(getattr(cls, name, None)), name in _REMARKS))
        listing = _listing({name: found[name] for name in names}, lambda name: _label(cls, name))
        cls.__doc__ = _joined(sections(cls) | {"Attributes": listing})

    def __dir__(cls) -> list[str]:
        return _public(cls, super().__dir__())


class Documented(metaclass=_Documenting):
    """A class whose docstring lists its bases' attributes too, and its properties and methods."""

    _internal: ClassVar[str] = ""
    """Names, between spaces, that other modules use but ``dir`` and ``help`` leave out."""

    def __dir__(self) -> list[str]:
        return _public(type(self), super().__dir__())


class Summary(str):
    """A result as it prints, which a notebook displays as it would the result."""

    result: object

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        return self.result._repr_html_() if hasattr(self.result, "_repr_html_") else None


class Printable(Documented):
    """A result, which users read and never construct."""

    __signature__ = inspect.Signature()

    def summary(self) -> Summary:
        """Return the text that printing it gives. A notebook displays either."""
        summary = Summary(repr(self))
        summary.result = self
        return summary
