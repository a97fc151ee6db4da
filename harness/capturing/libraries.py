"""Intercept the adapters' libraries: what is imported now, and the rest when it is."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.process import BaseProcess
from types import FunctionType, ModuleType
from typing import Any

import wrapt

from ...adapters.describing import Describers
from .compared import Compared
from .intercept import Observer, intercept
from .scope import (
    CACHED,
    cached_reader,
    is_handed_over,
    is_plain_function,
    is_statistical_object,
    statistical_functions,
    statistical_methods,
)


@dataclass
class Target:
    """An intercepted function."""

    name: str
    """A function's full name, or a method's own."""
    keys: dict[Any, str] = field(default_factory=dict)
    """Its keys in ``Entry.calls``, by the class or the cached attribute that each names."""

    @property
    def own_name(self) -> str:
        """The name by which code calls it."""
        return self.name.rpartition(".")[2]

    def name_for(self, args: tuple[Any, ...]) -> str:
        """Return what reports call it, or nothing if on this object it is no statistical call."""
        if "." in self.name or not args:
            return self.name
        name, key = self.name, self.key_for(args)
        if name == CACHED:
            name, args = args[0].fget.__name__, args[1:]
            if args[0] is None or (is_handed_over(name) and not key):
                return ""
        by_rule = self.name != "__init__" and is_statistical_object(args[0])
        if not (by_rule or key):
            return ""
        kind = _class_of(args[0])
        named = f"{kind.__module__.partition('.')[0]}.{kind.__name__}.{name}"
        return named.removeprefix("__main__.").removesuffix(".__init__")

    def key_for(self, args: tuple[Any, ...]) -> str | None:
        """Return the key that describes a call, if one does."""
        if self.name == CACHED:
            return self.keys.get(args[0])
        classes = _class_of(args[0]).__mro__ if args else ()
        return next((self.keys[each] for each in (*classes, None) if each in self.keys), None)


def _class_of(owner: Any) -> type:
    return owner if isinstance(owner, type) else type(owner)


class Libraries:
    """The interceptions that are in force. It is an import finder, to learn of later imports."""

    def __init__(self, observe: Callable[..., Any], observe_process: Observer) -> None:
        self.describers = Describers()
        self.watched = {adapter.package for adapter in self.describers.adapters}
        self.packages = frozenset({"rparity", *self.watched} - {"pandas", "numpy"})
        """Calls from these are not the user's."""
        self.compared = Compared()
        self._observe = observe
        self._targets: dict[FunctionType, Target] = {}
        self._awaited: set[str] = set()
        self._keys: dict[str, list[str]] = {}
        for key in self.describers.calls:
            self._keys.setdefault(key.partition(":")[0], []).append(key)
        self._undo = [intercept(vars(BaseProcess)["start"], observe_process)]
        # wrapt puts its finder first when it is first used, and ours must come before it.
        wrapt.register_post_import_hook(lambda module: None, f"{__name__}.never")
        sys.meta_path.insert(0, self)
        for name, module in list(sys.modules.items()):
            if self._wants(name) and isinstance(module, ModuleType):
                self._take(module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Ask to hear when a library's module has been imported, and leave finding it to others."""
        if self._wants(name) and name not in sys.modules and name not in self._awaited:
            self._awaited.add(name)
            wrapt.register_post_import_hook(self._take, name)

    def release(self) -> None:
        """Leave every function as it was."""
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._undo:
            self._undo.pop()()

    def follow(self, result: object) -> None:
        """Intercept a result's methods, since no public module need offer its class."""
        if self._undo and str(type(result).__module__).partition(".")[0] in self.packages:
            for function, name in statistical_methods(type(result)):
                self._target(function, name)

    def _wants(self, name: str) -> bool:
        return name in self._keys or (name.partition(".")[0] in self.watched and "._" not in name)

    def _take(self, module: ModuleType) -> None:
        if not self._undo:
            return
        for function, name in statistical_functions(module):
            target = self._target(function, name)
            target.name = min(target.name, name, key=len) if "." in name else target.name
        for key in self._keys.get(module.__name__, ()):
            *owners, name = key.partition(":")[2].split(".")
            owner: Any = getattr(module, owners[0], None) if owners else module
            found: Any = getattr(owner, name, None)  # Another version of the library may lack it.
            if isinstance(found, type):
                owner, name, found = found, "__init__", inspect.getattr_static(found, "__init__")
            found = getattr(found, "__func__", found)
            if reader := cached_reader(attribute := inspect.getattr_static(owner, name, None)):
                self._target(reader, CACHED).keys[attribute] = key
            elif is_plain_function(found):
                is_method = isinstance(owner, type)
                target = self._target(found, name if is_method else key.replace(":", "."))
                target.keys[owner if is_method else None] = key

    def _target(self, function: FunctionType, name: str) -> Target:
        if function not in self._targets:
            target = self._targets[function] = Target(name)
            self._undo.append(intercept(function, partial(self._observe, self, target)))
        return self._targets[function]
