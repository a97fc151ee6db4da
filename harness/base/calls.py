"""Where a watched call was made, and what was left unchecked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar


@dataclass(frozen=True)
class Location:
    """A line of the user's code."""

    file: str
    line: int
    cell: int | None = None
    source: str = field(default="", compare=False)
    """The text of the call."""

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in the JSON report."""
        return {"file": self.file, "line": self.line, **({"cell": self.cell} if self.cell else {})}

    def __str__(self) -> str:
        if self.cell:
            return f"{self.file}, cell {self.cell}, line {self.line}"
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class UncheckedCall:
    """A statistical call that was not put to R."""

    function: str
    location: Location
    reason: str
    failed: bool = False
    """rparity itself failed on it."""
    calls: int = field(default=1, compare=False)
    """How often it was made, apart from the calls that a ``SampledCall`` counts."""

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in the JSON report."""
        entry = {key: value for key, value in vars(self).items() if key != "calls"}
        return {**entry, "location": self.location.to_dict()}

    def __str__(self) -> str:
        often = f" ({self.calls:,} calls)" * (self.calls > 1)
        return f"{self.location}  {self.function}{often}: {self.reason}"


def merged(unchecked: Iterable[UncheckedCall]) -> list[UncheckedCall]:
    """List each line and reason once, with all its calls."""
    calls = Counter[UncheckedCall]()
    for each in unchecked:
        calls[each] += each.calls
    return [replace(each, calls=count) for each, count in calls.items()]


@dataclass(frozen=True)
class SampledCall:
    """A call that was made too often to check each time."""

    function: str
    location: Location
    calls: int
    checked: int

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in the JSON report."""
        return {**vars(self), "location": self.location.to_dict()}

    def __str__(self) -> str:
        return (
            f"{self.location}  {self.function} ran {self.calls:,} times, and {self.checked} were "
            "checked: the first calls and a seeded sample of the rest."
        )


@dataclass(frozen=True)
class Unmatched:
    """An object of a comparison that has no partner."""

    name: str
    side: str
    """``python`` or ``r``. Of two files or folders, the first is ``python``."""
    reason: str = ""
    """Why, if the other side does have the name."""

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in the JSON report."""
        return {key: value for key, value in vars(self).items() if value}


@dataclass(frozen=True)
class Coverage:
    """What the checks of some watched code leave out."""

    unchecked: Sequence[UncheckedCall] = ()
    sampled: Sequence[SampledCall] = ()
    failure: str = ""
    """How the code failed, if it did not run to its end."""
    unmatched: Sequence[Unmatched] = ()
    is_of_calls: ClassVar[bool] = True

    @property
    def not_checked(self) -> int:
        """The number of calls that R was not asked, each run of a loop among them."""
        passed_over = sum(each.calls - each.checked for each in self.sampled)
        return sum(each.calls for each in self.unchecked) + passed_over

    @property
    def incomplete(self) -> bool:
        """The code failed, or rparity did."""
        return bool(self.failure) or any(call.failed for call in self.unchecked)

    def headline(self, verdicts: Sequence[str]) -> str:
        """Give both counts, and the limit of what a check shows."""
        failed = verdicts.count("error")
        return (
            f"Statistical calls: {len(verdicts) - failed:,} checked, {self.not_checked + failed:,} "
            "not. Data cleaning, and statistics made with pandas or NumPy, were not checked."
        )

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Yield a topic and a sentence for each gap."""
        yield from (("Not checked", str(call)) for call in self.unchecked)
        yield from (("Sampled", str(call)) for call in self.sampled)
        if self.failure:
            yield "Failed", f"{self.failure} Only the calls before that were checked."
