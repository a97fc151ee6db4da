"""Run a user's file as a new process would: with its own helper modules, as they now stand."""

import importlib
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import CodeType, ModuleType

# sys.path and sys.modules belong to the whole process, so such files take turns.
_TURN = threading.RLock()
_INSTALLED = tuple(
    folder + os.sep
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
)


class _SourceLoader(SourceFileLoader):
    """Cached bytecode can miss an edit made within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SourceFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader) and _is_users(spec):
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec


@contextmanager
def own_imports(folder: Path) -> Iterator[None]:
    """Let code import what lies in a folder, and forget the user's modules afterwards."""
    with _TURN:
        importlib.invalidate_caches()
        beside = {each.name.removesuffix(".py") for each in folder.iterdir()}
        hidden = _unload(beside & sys.modules.keys())
        loaded, path, finder = set(sys.modules), list(sys.path), _SourceFinder()
        sys.path.insert(0, str(folder))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        try:
            yield
        finally:
            _unload(set(sys.modules) - loaded)
            sys.modules.update(hidden)
            sys.meta_path.remove(finder)
            # An installed package that was imported meanwhile may rely on its own entries.
            sys.path[:] = path + [x for x in sys.path if x not in path and _is_installed(str(x))]


def import_file(path: Path) -> ModuleType:
    """Run a file as a module."""
    loader = _SourceLoader(f"_rparity_case_{path.stem.replace('.', '_')}", str(path))
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def _unload(names: set[str]) -> dict[str, ModuleType]:
    """Remove the user's top-level modules among these, with their submodules, and return them."""
    removed: dict[str, ModuleType] = {}
    for top in names:
        if "." in top or not _is_users(getattr(sys.modules.get(top), "__spec__", None)):
            continue
        family = {name: x for name, x in sys.modules.copy().items() if name.split(".")[0] == top}
        # Compiled code cannot be loaded twice.
        files = (str(getattr(each, "__file__", "")) for each in family.values())
        if not any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in files):
            removed |= {name: sys.modules.pop(name) for name in family}
    return removed


def _is_users(spec: ModuleSpec | None) -> bool:
    if spec is None or spec.name.split(".")[0] in ("rparity", "__main__"):
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations
    return any(not _is_installed(str(place)) for place in places or ())


def _is_installed(place: str) -> bool:
    return place.startswith(_INSTALLED) or "site-packages" in Path(place).parts
