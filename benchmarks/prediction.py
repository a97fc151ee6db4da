"""The prediction family, on simulated data like the periodontitis study's 56 patients."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity.cases.datasets.periodontitis import FATTY_ACIDS, simulate

from .benchmark import Benchmark, Workload

_FULL = f"periodontitis ~ {' + '.join(FATTY_ACIDS)}"
_RATINGS = {"x": "periodontitis", "y": "low_dha"}


def _workload(**options: Any) -> Callable[[int, int], Workload]:
    def build(seed: int, multiple: int) -> Workload:
        data = simulate(56 * multiple, seed)
        data["low_dha"] = (data["dha"] < data["dha"].median()).astype(int)
        return data, options

    return build


def _one_class(seed: int, multiple: int) -> Workload:
    # The test is defined up to 5,000 values, and the workflow applies it to each class.
    return simulate(56 * multiple, seed).query("periodontitis == 1"), {"x": "dha"}


def _scipy(name: str, **settings: Any) -> Callable[..., Any]:
    def run(data: pd.DataFrame, formula: str) -> Any:
        from scipy import stats

        response, group = formula.split(" ~ ")
        return getattr(stats, name)(
            *(each for _, each in data.groupby(group)[response]), **settings
        )

    return run


def _scipy_shapiro(data: pd.DataFrame, x: str) -> Any:
    from scipy.stats import shapiro

    return shapiro(data[x])


def _scipy_chisq(data: pd.DataFrame, x: str, y: str) -> Any:
    from scipy.stats import chi2_contingency

    return chi2_contingency(pd.crosstab(data[x], data[y]))


def _statsmodels_mcnemar(data: pd.DataFrame, x: str, y: str) -> Any:
    from statsmodels.stats.contingency_tables import mcnemar

    return mcnemar(pd.crosstab(data[x], data[y]), exact=False)


def _statsmodels_kappa(data: pd.DataFrame, x: str, y: str) -> Any:
    from statsmodels.stats.inter_rater import cohens_kappa

    table = pd.crosstab(data[x], data[y])
    return cohens_kappa(table), cohens_kappa(table, wt="quadratic")


def _statsmodels_logit(data: pd.DataFrame, formula: str) -> Any:
    from statsmodels.formula.api import logit

    return logit(formula, data).fit(disp=0).pvalues


def _sklearn_roc(data: pd.DataFrame, formula: str) -> Any:
    from sklearn.metrics import auc, roc_curve

    response, score = formula.split(" ~ ")
    false, true, thresholds = roc_curve(data[response], data[score], drop_intermediate=False)
    return auc(false, true), thresholds[np.argmax(true - false)]


_FOLDS = """
  frame <- model.frame(as.formula(formula), data)
  x <- model.matrix(terms(frame), frame)
  y <- frame[[1]]
  family <- binomial()
  held_out <- function(x, rows) vapply(rows, function(i) {
    fit <- suppressWarnings(glm.fit(x[-i, , drop = FALSE], y[-i], family = family))
    sum(x[i, ] * fit$coefficients)
  }, 0)
"""

BENCHMARKS = [
    Benchmark(
        "logistic",
        _workload(formula=_FULL),
        # Profile intervals are computed on first use, so neither side is timed for them.
        "function(data, formula) summary(glm(as.formula(formula), binomial, data))",
        {"statsmodels": _statsmodels_logit},
    ),
    Benchmark(
        "ttest",
        _workload(formula="dha ~ periodontitis"),
        "function(data, formula) t.test(as.formula(formula), data)",
        {"scipy": _scipy("ttest_ind", equal_var=False)},
    ),
    Benchmark(
        "wilcox",
        _workload(formula="palmitic ~ periodontitis"),
        "function(data, formula) suppressWarnings(wilcox.test(as.formula(formula), data))",
        {"scipy": _scipy("mannwhitneyu")},
    ),
    Benchmark(
        "shapiro",
        _one_class,
        "function(data, x) shapiro.test(data[[x]])",
        {"scipy": _scipy_shapiro},
    ),
    Benchmark(
        "chisq",
        _workload(**_RATINGS),
        "function(data, x, y) chisq.test(data[[x]], data[[y]])",
        {"scipy": _scipy_chisq},
    ),
    Benchmark(
        "mcnemar",
        _workload(**_RATINGS),
        "function(data, x, y) mcnemar.test(data[[x]], data[[y]])",
        {"statsmodels": _statsmodels_mcnemar},
    ),
    Benchmark(
        "kappa",
        _workload(**_RATINGS),
        "function(data, x, y) psych::cohen.kappa(table(data[[x]], data[[y]]))",
        {"statsmodels": _statsmodels_kappa},
    ),
    Benchmark(
        "vif",
        _workload(formula=_FULL, family="binomial"),
        "function(data, formula, family) car::vif(glm(as.formula(formula), family, data))",
    ),
    Benchmark(
        "hosmer_lemeshow",
        _workload(formula=_FULL),
        """function(data, formula) {
          performance::performance_hosmer(glm(as.formula(formula), binomial, data))
        }""",
    ),
    Benchmark(
        "step",
        _workload(formula=_FULL, family="binomial", direction="forward"),
        """function(data, formula, family, direction) {
          step(glm(periodontitis ~ 1, family, data), as.formula(formula), direction = direction,
               trace = 0)
        }""",
    ),
    Benchmark(
        "roc",
        _workload(formula="periodontitis ~ arachidonic"),
        """function(data, formula) {
          curve <- pROC::roc(as.formula(formula), data, quiet = TRUE)
          list(pROC::ci.auc(curve), pROC::coords(curve, "best", ret = "all"))
        }""",
        {"scikit-learn": _sklearn_roc},
    ),
    Benchmark(
        "roc_test",
        # Scores of opposite directions would send pROC to its bootstrap.
        _workload(formula="periodontitis ~ dha + epa", direction=">"),
        """function(data, formula, direction) {
          curves <- pROC::roc(as.formula(formula), data, direction = direction, quiet = TRUE)
          pROC::roc.test(curves[[1]], curves[[2]])
        }""",
    ),
    Benchmark(
        "loocv",
        _workload(formula=_FULL, jobs=1),
        f"""function(data, formula) {{{_FOLDS}
          rows <- seq_len(min(nrow(x), 56))
          list(held_out(x, rows), share = length(rows) / nrow(x))
        }}""",
    ),
    Benchmark(
        "select_by_roc",
        _workload(formula=_FULL, nested=False, jobs=1),
        # R is timed for the subsets' folds alone, and we for the whole workflow around them.
        f"""function(data, formula, nested) {{{_FOLDS}
          for (subset in sample(4095, 40)) {{
            held_out(x[, c(TRUE, bitwAnd(subset, 2^(0:11)) > 0)], seq_along(y))
          }}
          list(share = 40 / 4095)
        }}""",
        target=30,
        # The work grows with the square of the rows: at 100 times it is hours, and weeks in R.
        multiples=(1,),
        variant="all 4,095 subsets",
    ),
    Benchmark(
        "select_by_roc",
        _workload(formula=_FULL, max_size=0, jobs=1),
        """function(data, formula, max_size) {
          rows <- 1:14
          for (i in rows) {
            rest <- data[-i, ]
            p <- vapply(all.vars(as.formula(formula))[-1], function(name) {
              groups <- split(rest[[name]], rest$periodontitis)
              normal <- all(vapply(groups, function(each) shapiro.test(each)$p.value, 0) > 0.05)
              test <- if (normal) t.test else wilcox.test
              suppressWarnings(test(groups[[1]], groups[[2]]))$p.value
            }, 0)
            fit <- step(glm(periodontitis ~ 1, binomial, rest),
                        reformulate(c(1, names(p)[p < 0.2])), direction = "forward", trace = 0)
            pROC::coords(pROC::roc(fit$y, fit$linear.predictors, quiet = TRUE), "best")
            predict(fit, data[i, ])
          }
          list(share = length(rows) / nrow(data))
        }""",
        # Also the square of the rows: at 100 times it is minutes on either side.
        multiples=(1, 10),
        variant="nested",
    ),
]
