"""Find and read case files."""

import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ...adapters import all_adapters
from ...cases import BUILTIN_CASES, group_names
from ...documentation import documented
from ...methods.core.errors import InputError, suggestion
from ..model.case import Case, Expectation
from ..model.tolerance import parse_overrides
from ..programs.comparison import Comparison, as_names
from ..recording.file import RECORDINGS
from .sniff import may_be_case

_KEYS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("method", "data", "python", "r", "title", "fail_on"), (str, "text in quotes")),
    **dict.fromkeys(("options", "read", "tolerance", "expect", "published"), (dict, "a table")),
    "timeout": (int | float, "a number of seconds"),
    "long": (bool, "true or false"),
    **dict.fromkeys(("key", "only"), (str | list, "a name or a list of names")),
}


@documented()
def load_case(path: str | Path) -> Case:
    """Read a case file, which holds the arguments of ``check`` as TOML.

    Args:
        path: The file. Its stem names the case, and the paths in it start at its folder.

    Raises:
        InputError: The file has a fault.

    Example:
        >>> import rparity.cases
        >>> case = rparity.harness.load_case(rparity.cases.BUILTIN_CASES / "caries/negbin.toml")
        >>> case.method, case.data
        ('negbin', 'builtin:caries')
    """
    path = Path(path)
    try:
        return _as_case(tomllib.loads(path.read_text(encoding="utf-8-sig")), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise _unreadable(path, "a case file must be UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, f"this is not valid TOML. {error}.") from None


def _unreadable(path: Path, cause: str) -> InputError:
    if path.suffix.lower() != ".toml":
        cause = (
            "this is not a case file. Give a .toml file that names the method, the data and the "
            "options; `rparity check --help` shows one."
        )
    return InputError(f"{path}: {cause}")


def find_cases(
    targets: Iterable[str | Path], left_out: Callable[[str], object] = warnings.warn
) -> list[Case]:
    """Load the cases that files, folders and ``builtin:`` names stand for, each once.

    Args:
        targets: A list of case files, of folders to search in depth, and of built-in groups or
            cases: ``"builtin:demo"``, ``"builtin:caries/negbin"``. A group leaves out its long
            runs, and the cases whose library is not installed.
        left_out: A function that is given a sentence on each missing library. By default it warns.

    Returns:
        A list of what ``load_case`` returns.

    Raises:
        InputError: A target has no cases, or a file has a fault.

    Example:
        >>> from rparity.harness import find_cases
        >>> [case.method for case in find_cases(["builtin:caries/negbin"])]
        ['negbin']
    """
    cases: dict[Path, Case] = {}
    for target in map(str, targets):
        builtin = target.startswith("builtin:")
        paths = list(_builtin_paths(target.removeprefix("builtin:")) if builtin else _paths(target))
        if not paths:
            raise InputError(f"{target}: there are no case files (*.toml) here.")
        for path in paths:
            case = load_case(path)
            in_group = builtin and "/" not in target
            if in_group and _lacks_its_library(case):
                left_out(f"{case.origin} was not run. It needs: pip install {case.python}")
            elif not (in_group and case.long):
                cases.setdefault(path.resolve(), case)
    return list(cases.values())


def _lacks_its_library(case: Case) -> bool:
    if case.python_is("native"):
        return False
    return any(case.python_is(each.name) and not each.installed for each in all_adapters())


def _paths(target: str) -> Iterator[Path]:
    root = Path(target)
    if not root.is_dir():
        yield root
        return
    yield from sorted(filter(may_be_case, root.glob("*.toml")))
    for folder in sorted(root.iterdir()):
        installed = (folder / "pyvenv.cfg").exists() or folder.name == "node_modules"
        if folder.is_dir() and not (folder.name[0] == "." or folder.is_symlink() or installed):
            yield from _paths(str(folder))


def _builtin_paths(name: str) -> list[Path]:
    paths = sorted(BUILTIN_CASES.glob("*/*.toml"))
    named = [path for path in paths if name in ("all", path.parent.name, _builtin_name(path))]
    if not named:
        known = map(_builtin_name, paths) if "/" in name else ["all", *group_names()]
        raise InputError(f"there are no built-in cases called {name!r}. {suggestion(name, known)}")
    return named


def _builtin_name(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def _is_comparison(table: dict[str, Any]) -> bool:
    """Two functions, which would need data, are named with a colon or written out."""
    named = [table.get(side) for side in ("python", "r")]
    own = table.keys() & {"method", "data", "options", "published"}
    return not own and all(x and not re.search(r":[\w.]+$|function\s*\(|\\\(", x) for x in named)


def _as_case(table: dict[str, Any], path: Path) -> Case:
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(
                f"unknown key {key!r}. {suggestion(key, _KEYS)} A method's options go under "
                "[options]."
            )
        if not isinstance(value, _KEYS[key][0]):
            raise InputError(f"{key} is {value!r}, but must be {_KEYS[key][1]}.")
    for key in ("data", "python"):
        if key not in table and key in table.get("options", ()):
            raise InputError(
                f"{key} is below [options], so it is read as an option. Move it above."
            )
    if _is_comparison(table):
        chosen = (as_names(table.pop(name, ())) for name in ("key", "only"))
        comparison = Comparison(table["python"], table["r"], *chosen)
        table = {"data": None, "fail_on": "material", "comparison": comparison, **table}
    elif stray := table.keys() & {"key", "only"}:
        raise InputError(
            f"{min(stray)} is for a comparison, which names two programs, files or folders as "
            "python and r, and no data. A method's options go under [options]."
        )
    if "data" not in table:
        raise InputError('the case names no data. Add, say, data = "children.csv".')
    builtin = path.is_relative_to(BUILTIN_CASES)
    # An installed package is no place for a user's recordings.
    recordings = Path(RECORDINGS, path.parent.name) if builtin else path.parent / RECORDINGS
    return Case(
        name=path.stem,
        method=table.pop("method", None),
        tolerance=parse_overrides(table.pop("tolerance", {})),
        expect=Expectation.parse(table.pop("expect", {})),
        folder=path.parent,
        origin=f"builtin:{_builtin_name(path)}" if builtin else str(path),
        recording=recordings / f"{path.stem}.json",
        **table,
    )
