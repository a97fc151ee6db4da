"""What scipy's tests share."""

from typing import Any

from ...adapter import Given

STATS = "from scipy import stats"


def statistic_and_p(result: Any) -> dict[str, Any]:
    """Return the two values that every test gives."""
    return {"statistic": result.statistic, "p": result.pvalue}


def read_test(result: Any, given: Given, *kinds: str) -> dict[str, Any]:
    """Return them from a result that must be of one of these classes."""
    given.require(result, *kinds)
    return statistic_and_p(result)
