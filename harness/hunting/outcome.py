"""What a hunt found."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..base.outcome import Outcome
from ..report.report import Report
from ..report.terminal import printable


@dataclass(frozen=True, repr=False)
class Hunt(Outcome):
    """How the examples ended, and the smallest disagreement, if there was one.

    Attributes:
        finding: What ``check`` returns on the smallest data that differ, which are
            ``finding.case.data``; or None.
        rows_at_first: How many rows those data had before they were shrunk.
        files: What was written to ``out``.
        verdicts: The examples, counted by verdict. ``discarded`` are those that the method refuses
            as bad input.
        reasons: Why examples were discarded or ended in an error, with counts.
        method, seed: With which the hunt can be run again.
    """

    method: str
    seed: int
    verdicts: Counter[str]
    reasons: Counter[str]
    finding: Report | None = None
    rows_at_first: int = 0
    files: tuple[Path, ...] = ()

    @property
    def failed(self) -> bool:
        """So little was compared that finding nothing means nothing."""
        return self.finding is None and self.verdicts["agree"] <= self.verdicts["error"]

    @property
    def ok(self) -> bool:
        """The hunt ran, and found no disagreement."""
        return self.finding is None and not self.failed

    def __repr__(self) -> str:
        counts = self.verdicts
        lines = [
            f"{self.method}, seed {self.seed}: {counts.total()} examples. "
            f"{counts['agree']} agreed, {counts['differ']} differed, "
            f"{counts['inconclusive']} inconclusive, {counts['discarded']} discarded, "
            f"{counts['error']} failed to run."
        ]
        lines += [f"  {n} x {printable(reason)}" for reason, n in self.reasons.most_common(3)]
        if self.finding is not None:
            case = self.finding.case
            lines += [
                f"\nShrunk from {self.rows_at_first} rows to {len(case.data)}.",
                f"Options: {case.options}",
                str(self.finding),
            ]
        else:
            lines.append("Too little was compared to tell." if self.failed else "No disagreement.")
        if self.files:
            lines.append(f"\nWrote {', '.join(map(str, self.files))}.")
        return "\n".join(lines)
