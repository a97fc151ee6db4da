"""Hypothesis tests in scikit-learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Entry, Question, Unsupported
from ..htest_data import answered, numbers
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


def _cohen_kappa_score(
    result: Any,
    y1: Any,
    y2: Any,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
) -> Question:
    ratings = np.concatenate([np.ravel(y1), np.ravel(y2)])
    if labels is None:
        # Nobody means the alphabet's order for a scale that states its own.
        scale: Any = getattr(y1, "dtype", None)
        is_ordered = getattr(scale, "ordered", False) and scale == getattr(y2, "dtype", None)
        labels = np.unique(ratings)
        labels = [x for x in scale.categories if x in labels] if is_ordered else labels
    codes = pd.Index(labels).get_indexer(ratings).reshape(2, -1) + 1
    if not codes.all():
        raise Unsupported("its labels leave out some of the ratings.")
    data = pd.DataFrame({"first": codes[0], "second": codes[1]})
    options = {"x": "first", "y": "second", "levels": list(range(1, len(labels) + 1))}
    if sample_weight is not None:
        data["weight"], options["weights"] = numbers(sample_weight), "weight"
    question = Question("kappa", data, {**options, "w_exp": 1 if weights == "linear" else None})
    return answered(question, {"weighted_kappa" if weights else "kappa": result})


ENTRIES = (
    Entry("kappa", _write_kappa, calls={"sklearn.metrics:cohen_kappa_score": _cohen_kappa_score}),
)
