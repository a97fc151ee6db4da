"""``python -m benchmarks.known_differences``: write the page of known differences from a run."""

import difflib
import re
import sys
import textwrap
from pathlib import Path

import click

from rparity.adapters import all_adapters
from rparity.cases import BUILTIN_CASES
from rparity.harness import Case, load_case, run_case

PAGE = Path(__file__).parent.parent / "docs" / "known-differences.md"
_LIBRARIES = ("statsmodels", "pandas", "scikit-learn", "scipy", "semopy", "lifelines")
_HEAD = """# Known differences

Each entry is a case in which a Python library, called as its manual does, does not give R's answer.
Neither side need be wrong: most are defaults. A test follows each fix, and the case then agrees.

Run them all with `rparity check builtin:known-differences`, or one by the name under its heading. A
case whose library is not installed is listed as not run. The data are R's own, or a simulated
trial. `python -m benchmarks.known_differences` writes this page, and a test fails if it is stale.
"""
_LEAD = re.compile(r"^.*?(R gives Python's values|Python matches R)")
"""How a cause opens depends on whether the library also stopped early."""
_MACHINE_DEPENDENT = ("python-stopped-early",)
"""Whether a library's own stopping rule reaches four digits varies, and so does its score."""


@click.command()
@click.argument("libraries", nargs=-1, type=click.Choice(_LIBRARIES))
@click.option("--check", is_flag=True, help="Write nothing, and fail if the page is stale.")
def main(libraries: tuple[str, ...], check: bool) -> None:
    """Run the cases of these libraries, or of all that are installed, and update their sections."""
    absent = [adapter.name for adapter in all_adapters() if not adapter.installed]
    chosen = libraries or [name for name in _LIBRARIES if name not in absent]
    before = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
    sections = {part.split()[1]: part for part in re.split(r"\n(?=## )", before)[1:]}
    sections |= {library: _section(library) for library in chosen}
    after = "\n".join([_HEAD, *(sections[name] for name in _LIBRARIES if name in sections)])
    for name in absent if not libraries else ():
        click.echo(f"{name} is not installed, so its section was left as it is.")
    if not check:
        PAGE.write_text(after, encoding="utf-8")
    elif after != before:
        click.echo("\n".join(difflib.unified_diff(before.splitlines(), after.splitlines())))
        sys.exit(f"{PAGE.name} is stale. Run python -m benchmarks.known_differences.")


def _section(library: str) -> str:
    paths = sorted((BUILTIN_CASES / "known-differences").glob(f"{library}-*.toml"))
    return "\n".join([f"## {library}\n", *(_entry(load_case(path)) for path in paths)])


def _entry(case: Case) -> str:
    report = run_case(case)
    if not report.ok:
        raise click.ClickException(f"a known difference no longer holds.\n{report}")
    lines = [f"`{case.origin}`: `{case.method}` gives `{report.verdict}`.", ""]
    for cause in report.causes:
        if not (cause.about_r or cause.code in _MACHINE_DEPENDENT):
            fix = f" Fix: {cause.fix}" if cause.fix else ""
            text = re.sub(r"[*_<\[]", r"\\\g<0>", _LEAD.sub("R matches Python", cause.text) + fix)
            item = f"- **{cause.code}.** {text}"
            lines.append(textwrap.fill(item, 100, subsequent_indent="  ", break_on_hyphens=False))
    return "\n".join([f"### {case.title}\n", *lines, ""])


if __name__ == "__main__":
    main()
