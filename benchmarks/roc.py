"""Benchmarks of ROC analysis."""

from typing import Any

import numpy as np
import pandas as pd

from .benchmark import Benchmark
from .workloads import FOLDS, FULL, workload


def _sklearn_roc(data: pd.DataFrame, formula: str) -> Any:
    from sklearn.metrics import auc, roc_curve

    response, score = formula.split(" ~ ")
    false, true, thresholds = roc_curve(data[response], data[score], drop_intermediate=False)
    return auc(false, true), thresholds[np.argmax(true - false)]


BENCHMARKS = [
    Benchmark(
        "roc",
        workload(formula="periodontitis ~ arachidonic"),
        """function(data, formula) {
          curve <- pROC::roc(as.formula(formula), data, quiet = TRUE)
          list(pROC::ci.auc(curve), pROC::coords(curve, "best", ret = "all"))
        }""",
        {"scikit-learn": _sklearn_roc},
    ),
    Benchmark(
        "roc_test",
        # Scores of opposite directions would send pROC to its bootstrap.
        workload(formula="periodontitis ~ dha + epa", direction=">"),
        """function(data, formula, direction) {
          curves <- pROC::roc(as.formula(formula), data, direction = direction, quiet = TRUE)
          pROC::roc.test(curves[[1]], curves[[2]])
        }""",
    ),
    Benchmark(
        "loocv",
        workload(formula=FULL, jobs=1),
        f"""function(data, formula) {{{FOLDS}
          rows <- seq_len(min(nrow(x), 56))
          list(held_out(x, rows), share = length(rows) / nrow(x))
        }}""",
    ),
]
