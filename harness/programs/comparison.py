"""``compare``: double programming, from two programs or their files to a verdict on each object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ...documentation import documented
from ...methods.core.errors import InputError, suggestion
from ..base.calls import Unmatched
from ..base.pairing import is_among, paired_names
from ..model.case import Case, FailOn, Mode
from ..model.findings import RProvenance
from ..model.tolerance import parse_overrides
from ..recording.recorder import Recorder
from ..report.report import Report
from .cases import require_keys, run_pairs
from .compared import Compared, Pairing
from .files import read_file, read_folder, table_name
from .running import run_programs
from .workspace import NoResult, Unreadable, Workspace

Source: TypeAlias = str | Path | pd.DataFrame

NOTHING_PAIRED = (
    "nothing was paired. Give the results the same names on both sides; a program must leave them "
    "at its top level, outside any function."
)


@documented()
def compare(
    a: Source,
    b: Source,
    *,
    key: str | Sequence[str] = (),
    only: str | Sequence[str] = (),
    fail_on: FailOn = "material",
    tolerance: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    timeout: float = 600,
    mode: Mode = "live",
    recording: str | Path | None = None,
) -> Compared:
    """Compare what a Python script and an R script leave, or two tables, or two folders of them.

    Objects and columns pair by name, whatever their case and separators: ``table_1``, ``Table.1``.

    Args:
        a, b: A ``.py`` and an ``.R`` file, which run unchanged in the working folder; two data
            files or data frames; or two folders. Of files, ``a`` takes Python's place in reports.
        key: The columns that identify rows, in tables that have them. By default they are found.
        only: The names of the objects to compare. By default, all that both sides have.
        fail_on: The least severe difference that fails: ``"any"``, ``"material"`` or
            ``"conclusion"``.
        tolerance: As for ``check``, by ``"object"`` or ``"object.column"``. By default whole
            numbers must be equal, and others agree to 6 digits; in a table of a model's terms, to
            4.
        read: For every file, the settings of ``load_data``.
        timeout: Seconds for each program.
        mode: ``"live"`` runs R, ``"record"`` also stores what it leaves, with every row of its
            tables, and ``"replay"`` uses that, with no R.
        recording: The file in which it is stored.

    Raises:
        InputError: The two cannot be read, or lack a name that was given. If nothing is paired, or
            a program fails, the result covers what there is, and is not ``ok``.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> in_litres = drinks.assign(milk=drinks["milk"] * 0.0296)
        >>> found = rparity.compare(drinks, in_litres, key="id")
        >>> found.ok, found.reports[0].causes[0].code
        (False, 'factor')
    """
    if _suffix(a) == ".r":
        a, b = b, a
    comparison = Comparison(a, b, as_names(key), as_names(only))
    case = Case(
        "compare",
        None,
        None,
        python=_title(a, "the first table"),
        r=_title(b, "the second table"),
        timeout=timeout,
        read=read or {},
        tolerance=parse_overrides(tolerance or {}),
        recording=None if recording is None else Path(recording),
        fail_on=fail_on,
        comparison=comparison,
    )
    return comparison.compared(case, mode)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The two things to compare. Their case holds the other settings."""

    a: Source
    b: Source
    key: Sequence[str] = ()
    only: Sequence[str] = ()

    def run(self, case: Case, mode: Mode) -> Report:
        """Return the one report of a case file."""
        found = self.compared(case, mode)
        if not (found.reports or found.coverage.failure):
            raise InputError(f"{NOTHING_PAIRED} {found}".strip())
        return found.as_one(case)

    def compared(self, case: Case, mode: Mode) -> Compared:
        """Get both sides' objects, pair them by name, and run a case for each pair."""
        ours, theirs, sides, provenance = self._workspaces(case, mode)
        failure = "\n".join(filter(None, (ours.failure, theirs.failure)))
        own, other = (
            [name for name in side.objects if not self.only or is_among(name, self.only)]
            for side in (ours, theirs)
        )
        names = paired_names(own, other)
        unmatched = [Unmatched(name, "python") for name in own if name not in names]
        unmatched += [Unmatched(name, "r") for name in other if name not in names.values()]
        for name, partner in list(names.items()):
            if gap := _gap(name, ours.objects[name], theirs.objects[partner], bool(provenance)):
                unmatched.append(gap)
                del names[name]
        if not failure and (names or self.only):
            self._require_pairs(case, names, unmatched)
            require_keys(list(self.key), ours, theirs)
        reports = list(run_pairs(case, ours, theirs, names, sides, mode))
        if provenance:
            reports = [replace(x, r=replace(provenance, call=x.r.call)) for x in reports]
        reports.sort(key=lambda report: report.verdict == "agree")
        return Compared(reports, Pairing(failure=failure, unmatched=unmatched, sides=sides))

    def _workspaces(
        self, case: Case, mode: Mode
    ) -> tuple[Workspace, Workspace, tuple[str, str], RProvenance | None]:
        a, b = (x if isinstance(x, pd.DataFrame) else case.folder / x for x in (self.a, self.b))
        for path in (x for x in (a, b) if isinstance(x, Path) and not x.exists()):
            raise InputError(f"there is no file or folder {path}.")
        if (
            isinstance(a, Path)
            and isinstance(b, Path)
            and (_suffix(a), _suffix(b)) == (".py", ".r")
        ):
            recorder = Recorder(mode, case.recording)
            folder = case.folder.absolute()
            ours, theirs, reply = run_programs(a, b, folder, recorder, case.timeout, self.only)
            versions = (reply.r_version, reply.packages) if reply else ("", {})
            return ours, theirs, ("Python", "R"), RProvenance("", *versions, mode != "replay")
        folders = [x for x in (a, b) if isinstance(x, Path) and x.is_dir()]
        if {_suffix(a), _suffix(b)} & {".py", ".r", ".ipynb", ".rmd", ".qmd"} or len(folders) == 1:
            raise InputError(
                f"{case.python} cannot be compared with {case.r}. Give a .py and an .R file, two "
                "data files, or two folders."
            )
        sides = str(case.python), str(case.r)
        if folders:
            ours, theirs = (read_folder(each, case.read, self.only) for each in folders)
            return ours, theirs, sides, None
        name = next((table_name(Path(x.name)) for x in (a, b) if isinstance(x, Path)), "table")
        ours, theirs = Workspace(), Workspace()
        for left, source in ((ours, a), (theirs, b)):
            if isinstance(source, Path):
                read_file(left, name, source, case.read)
            else:
                left.objects[name] = source
        return ours, theirs, sides, None

    def _require_pairs(
        self, case: Case, names: Mapping[str, str], unmatched: list[Unmatched]
    ) -> None:
        gaps = " ".join(f"{x}: {text}" for x, text in Pairing(unmatched=unmatched).remarks())
        for name in self.only:
            if not any(is_among(each, [name]) for each in names):
                raise InputError(f"the two sides have no pair of objects called {name!r}. {gaps}")
        for name in case.tolerance:
            if not any(f"{name}.".startswith(f"{each}.") for each in names):
                known = suggestion(name, names)
                raise InputError(f"[tolerance] names {name!r}, which was not paired. {known}")


def _gap(name: str, python: Any, r: Any, of_programs: bool) -> Unmatched | None:
    """Say why two objects of one name are no pair of results, if they are not."""
    for side, each in (("python", python), ("r", r)):
        if isinstance(each, Unreadable) and not of_programs:
            raise InputError(each.reason)
        if isinstance(each, NoResult):
            return Unmatched(name, side, f"in {side.title()}, it is {each.what}.")
    return None


def _suffix(source: Source) -> str:
    return "" if isinstance(source, pd.DataFrame) else Path(source).suffix.lower()


def _title(source: Source, otherwise: str) -> str:
    return otherwise if isinstance(source, pd.DataFrame) else str(source)


def as_names(given: str | Sequence[str]) -> tuple[str, ...]:
    """Take one name, or several."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(map(str, given)))
