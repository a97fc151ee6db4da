"""The line that closes a run."""

from collections import Counter


def tally(verdicts: Counter[str], unexpected: int) -> str:
    """Count the verdicts, and say how many were not the expected ones."""
    total = verdicts.total()
    if not total:
        return "No cases were checked."
    counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
    outcome = f"{unexpected} not as expected" if unexpected else "All as expected"
    return f"{total} case{'s' * (total != 1)}: {counts}. {outcome}."
