"""Adjusted p-values in statsmodels."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Question, Reading, Unsupported
from ...arrays import numbers
from ...script import Script, call, column

_SPELLINGS = {
    "bonferroni": ("bonferroni", "bonf", "b"),
    "holm": ("holm", "h"),
    "hochberg": ("simes-hochberg", "sh"),
    "hommel": ("hommel", "ho"),
    "BH": ("fdr_bh", "fdr_i", "fdr_p", "fdri", "fdrp"),
    "BY": ("fdr_by", "fdr_n", "fdr_c", "fdrn", "fdrcorr"),
    "sidak": ("sidak", "s"),
    "holm-sidak": ("holm-sidak", "hs"),
}
_NEAREST_IN_R = {"sidak": "bonferroni", "holm-sidak": "holm"}


def _write(script: Script, p: str, method: str | None = None, alpha: float | None = None) -> None:
    spellings = {None: None, "fdr": "fdr_bh"} | {k: v[0] for k, v in _SPELLINGS.items()}
    spelled = script.choose("method", method, spellings)
    script.complete_rows([p])
    script.add(
        "import pandas as pd",
        "from statsmodels.stats.multitest import multipletests",
        f"found = {call('multipletests', column(p), alpha=alpha, method=spelled)}",
        "result = {'adjusted': pd.Series(found[1], data.index), "
        "'reject': pd.Series(found[0], data.index)}",
    )


def _multipletests(
    result: Any,
    pvals: Any,
    alpha: float = 0.05,
    method: str = "hs",
    maxiter: Any = 1,
    is_sorted: bool = False,
    returnsorted: bool = False,
) -> Question:
    name = next((k for k, spellings in _SPELLINGS.items() if method.lower() in spellings), None)
    if name is None:
        raise Unsupported(f"p.adjust has no method like {method!r}.")
    p = numbers(pvals)
    if p.ndim != 1 or not p.size:
        raise Unsupported("its p-values are not a vector.")
    return Question(
        "p_adjust",
        pd.DataFrame({"p": np.sort(p) if returnsorted and not is_sorted else p}),
        {"p": "p", "method": _NEAREST_IN_R.get(name, name), "alpha": float(alpha)},
        definitions=[name] if name in _NEAREST_IN_R else [],
        reading=Reading({"adjusted": numbers(result[1]), "reject": numbers(result[0])}),
    )


def _fdrcorrection(
    result: Any, pvals: Any, alpha: float = 0.05, method: str = "indep", is_sorted: bool = False
) -> Question:
    return _multipletests(result, pvals, alpha, "fdr_by" if method[0] == "n" else "fdr_bh")


ENTRIES = (
    Entry(
        "p_adjust",
        write=_write,
        calls={
            "statsmodels.stats.multitest:multipletests": _multipletests,
            "statsmodels.stats.multitest:fdrcorrection": _fdrcorrection,
        },
    ),
)
