"""Move the pins to the newest builds: ``python -m rparity.reference.environment.repin``."""

import asyncio
import json

import rattler

from .channel import solve
from .pins import METHOD_PACKAGES, PINS_FILE, conda_name

# The oldest system that the pins must run on, whichever machine solves them.
_OLDEST_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def main() -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _OLDEST_SYSTEM.items()
    ]
    names = map(conda_name, METHOD_PACKAGES)
    solved = asyncio.run(solve(names, {}, "linux-64", system))
    # One package a line keeps the difference between two sets of pins readable.
    lines = [f"{json.dumps(name)}: {json.dumps(pin)}" for name, pin in solved.items()]
    PINS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Pinned {len(solved)} packages in {PINS_FILE}")


if __name__ == "__main__":
    main()
