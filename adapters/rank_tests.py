"""What scipy's rank tests ask, by its documented choice of method. pingouin calls them too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .adapter import Question, Unsupported
from .htest_data import has_ties, of_columns, of_groups, of_samples, side

_R_IS_EXACT_BELOW = 50
_MOST_FOR_KENDALL = 50_000
_MOST_PAIRS_FOR_EXACT = 90_000
"""R's exact distribution takes memory by the square of the number of pairs."""


def rank_sum_question(
    samples: Sequence[pd.Series], correct: bool, alternative: str | None, method: Any
) -> Question:
    """Return what ``mannwhitneyu`` was asked."""
    sizes, tied = [each.count() for each in samples], has_ties(np.concatenate(samples))
    exact = _is_exact(method, by_default=min(sizes) <= 8 and not tied)
    if exact and np.prod(sizes) > _MOST_PAIRS_FOR_EXACT:
        raise Unsupported("its samples are too large for R's exact test.")
    options = {"alternative": side(alternative), "correct": None if correct else False}
    return _with_method(of_groups("wilcox", samples, **options), method, exact, tied, max(sizes))


def signed_rank_question(
    samples: Sequence[pd.Series], correct: bool | None, alternative: str | None, method: Any
) -> Question:
    """Return what ``wilcoxon`` was asked."""
    stated = None if correct is None else bool(correct)
    question = of_samples("wilcox", samples, True, alternative=side(alternative), correct=stated)
    sizes = (samples[0] - samples[1] if len(samples) == 2 else samples[0]).dropna().abs()
    tied = has_ties(sizes) or not sizes.all()
    exact = _is_exact(method, by_default=len(sizes) <= 50 and not tied)
    definitions = ["every_sign"] * bool(method == "auto" and tied and len(sizes) <= 13)
    defaults = {} if exact or definitions else {"correct": False}
    definitions += ["smaller_rank_sum"] * (side(alternative) is None)
    question = replace(question, defaults=defaults, definitions=definitions)
    return _with_method(question, method, exact, tied, len(sizes))


def correlation_question(
    samples: Sequence[pd.Series], kind: str, alternative: str | None, method: Any = "auto"
) -> Question:
    """Return what ``pearsonr``, ``spearmanr`` or ``kendalltau`` was asked."""
    stated = None if kind == "pearson" else kind
    question = of_columns("cor", samples, method=stated, alternative=side(alternative))
    pairs = question.data.dropna()
    n = len(pairs)
    if n < 3:
        raise Unsupported("cor.test needs three complete pairs.")
    if kind != "kendall":
        return replace(question, defaults={"exact": False} if stated else {})
    if n > _MOST_FOR_KENDALL:
        raise Unsupported(
            f"R compares every two rows, which is too slow beyond {_MOST_FOR_KENDALL:,}."
        )
    tied = any(has_ties(values) for _, values in pairs.items())
    exact = _is_exact(method, by_default=n <= 33 or _is_all_but_sorted(pairs)) and not tied
    if exact and n > 170:
        raise Unsupported("R's exact test overflows beyond 170 pairs.")
    return _with_method(question, method, exact, tied, n)


def _is_all_but_sorted(pairs: pd.DataFrame) -> bool:
    """Say whether at most one pair of rows is discordant, or concordant."""
    first, second = pairs.rank().to_numpy().T
    return any(np.abs(first - other).sum() <= 2 for other in (second, len(pairs) + 1 - second))


def _is_exact(method: Any, *, by_default: bool) -> bool:
    if method not in ("auto", "exact", "asymptotic", "approx"):
        raise Unsupported("R's test does not resample.")
    return bool(by_default if method == "auto" else method == "exact")


def _with_method(question: Question, method: str, exact: bool, tied: bool, size: int) -> Question:
    if tied:
        definitions = [*["exact_despite_ties"] * exact, *question.definitions]
        return replace(question, definitions=definitions)
    if method != "auto":
        return replace(question, options={**question.options, "exact": exact})
    if exact == (size < _R_IS_EXACT_BELOW):
        return question
    return replace(question, defaults={"exact": exact, **question.defaults})
