"""Hypothesis tests in scikit-learn."""

from collections.abc import Sequence
from typing import Any

from ..adapter import Entry
from ..script import Script, call, column, keyword


def _write_kappa(
    script: Script,
    x: str,
    y: str,
    w_exp: float = 2,
    levels: Sequence[Any] | None = None,
    weights: str | None = None,
) -> None:
    script.complete_rows([x, y, weights])
    arguments = column(x), column(y), keyword("sample_weight", column(weights))
    scheme = script.choose("w_exp", w_exp, {1: "linear", 2: "quadratic"})
    plain = call("cohen_kappa_score", *arguments, labels=levels)
    weighted = call("cohen_kappa_score", *arguments, labels=levels, weights=scheme)
    script.add(
        "from sklearn.metrics import cohen_kappa_score",
        f"result = {{'kappa': {plain}, 'weighted_kappa': {weighted}}}",
    )


ENTRIES = (Entry("kappa", write=_write_kappa),)
