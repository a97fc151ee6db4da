"""Which conda-forge packages make up R, down to the build and the checksum."""

import json
import platform
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TypedDict

PINS_FILE = Path(__file__).with_name("linux-64.json")

PACKAGE_NAME = r"[A-Za-z][A-Za-z0-9.]*"

CORE = {"python": "3.12.*", "r-base": "4.5.*", "rpy2": "3.6.*"}

METHOD_PACKAGES = (
    *("boot", "car", "carData", "clusterCrit", "coda", "fpc", "GPArotation", "lavaan", "MASS"),
    *("mirt", "MuMIn", "nnet", "numDeriv", "performance", "posterior", "pROC", "pscl", "psych"),
    *("rjags", "survival", "e1071", "geepack", "lme4", "lmerTest", "lmtest", "nortest"),
    *("quantreg", "sandwich", "dplyr", "tidyr"),
)

BASE_PACKAGES = frozenset(
    {"base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel"}
    | {"splines", "stats", "stats4", "tcltk", "tools", "utils"}
)


class Pin(TypedDict):
    """One build of one package. It has no address, so any mirror can serve it."""

    version: str
    build: str
    subdir: str
    extension: str
    sha256: str
    size: int
    noarch: str | None
    depends: list[str]


@cache
def pins() -> dict[str, Pin]:
    """The pins by conda name. There are none off linux-64, where the specs are solved instead."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return {}
    return json.loads(PINS_FILE.read_text())


def conda_name(package: str) -> str:
    """Give conda-forge's name for an R package."""
    return f"r-{package.lower()}"


def is_listed(package: str) -> bool:
    """Say whether an R package is pinned or, where there are no pins, one of the methods'."""
    return package in METHOD_PACKAGES or conda_name(package) in pins()


def with_dependencies(names: Iterable[str], known: Mapping[str, Pin]) -> dict[str, Pin]:
    """Collect the named packages and all that they need."""
    found: dict[str, Pin] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name] = known[name]
            waiting += known[name]["depends"]
    return dict(sorted(found.items()))
