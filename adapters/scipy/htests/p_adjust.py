"""Adjusted p-values in scipy."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Question, Reading
from ...arrays import numbers
from ...script import Script, call, column


def _write(script: Script, p: str, method: str | None = None) -> None:
    spelled = script.choose("method", method, {None: None, "BH": "bh", "fdr": "bh", "BY": "by"})
    script.complete_rows([p])
    script.add(
        "import pandas as pd",
        "from scipy import stats",
        f"adjusted = {call('stats.false_discovery_control', column(p), method=spelled)}",
        "result = {'adjusted': pd.Series(adjusted, data.index)}",
    )


def _control(result: Any, ps: Any, axis: int | None = 0, method: str = "bh") -> Question:
    p, adjusted = np.atleast_1d(numbers(ps), numbers(result))
    options = {"p": "p", "method": method.upper()}
    if axis is None or p.ndim == 1:
        data = pd.DataFrame({"p": p.ravel()})
    else:
        p, adjusted = np.moveaxis(p, axis, -1), np.moveaxis(adjusted, axis, -1)
        data = pd.DataFrame({"p": p.ravel(), "family": np.arange(p.size) // p.shape[-1]})
        options["by"] = "family"
    return Question("p_adjust", data, options, reading=Reading({"adjusted": adjusted.ravel()}))


ENTRIES = (
    Entry("p_adjust", write=_write, calls={"scipy.stats:false_discovery_control": _control}),
)
