"""Where a watched call was made, and why one was not checked."""

from dataclasses import dataclass, field
from typing import Any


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

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in the JSON report."""
        place = self.location.to_dict()
        return {"function": self.function, "location": place, "reason": self.reason}

    def __str__(self) -> str:
        return f"{self.location}  {self.function}: {self.reason}"
