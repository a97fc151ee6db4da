"""R source text: the methods' scripts joined into one, and the packages that code names."""

import re
from functools import cache, lru_cache
from pathlib import Path

from .environment.pins import BASE_PACKAGES, PACKAGE_NAME
from .errors import RFailure

SCRIPTS = Path(__file__).with_name("scripts")

_INCLUDE = re.compile(r"""^include\(["']([^"'\n]+)["']\)[ \t]*(?:#.*)?$""", re.MULTILINE)
# Comments and strings are matched too, so that nothing inside them is taken for a package.
_TOKEN = re.compile(
    rf"""(?<![\w.$@])(?:
          (?P<qualifier>{PACKAGE_NAME})\s*:::?
        | (?:library|require)\(\s*(?:package\s*=\s*)?(?P<symbol>{PACKAGE_NAME})\s*
            (?:\)|,(?![^)]*character\.only))
        | (?:library|require|loadNamespace)\(\s*(?:package\s*=\s*)?["'](?P<text>{PACKAGE_NAME})["']
        )
        | \#[^\n]* | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | `[^`]*`""",
    re.VERBOSE | re.DOTALL,
)


def script_source(*scripts: str | Path) -> str:
    """Join core/answer.R and the scripts, each once and after those that it includes.

    A script is a name such as ``"counts/hurdle"``, or the path of a file.
    """
    own = all(isinstance(script, str) for script in scripts)
    # Someone else's file may be edited between two calls.
    return (_own_scripts_joined if own else _joined)(*scripts)


@cache
def readers_source() -> str:
    """Join the readers of all R's classes."""
    names = sorted(path.stem for path in SCRIPTS.glob("readers/*.R"))
    return script_source(*(f"readers/{name}" for name in names))


def has_script(name: str) -> bool:
    """Say whether there is a script of this name."""
    return (SCRIPTS / f"{name}.R").exists()


def _joined(*scripts: str | Path) -> str:
    seen: set[Path] = set()

    def read(script: str | Path) -> str:
        path = script.resolve() if isinstance(script, Path) else SCRIPTS / f"{script}.R"
        if path in seen:
            return ""
        seen.add(path)
        try:
            text = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise RFailure(f"Cannot read the R script {path}: {error}") from None
        return _INCLUDE.sub(lambda line: read(line[1]), text) + "\n"

    return "".join(map(read, ("core/answer", *scripts)))


_own_scripts_joined = cache(_joined)


@lru_cache(maxsize=128)
def packages_named(code: str) -> tuple[str, ...]:
    """List the packages, other than R's own, in ``pkg::f``, ``library()`` and ``require()``."""
    names = {token[token.lastgroup] for token in _TOKEN.finditer(code) if token.lastgroup}
    return tuple(sorted(names - BASE_PACKAGES))
