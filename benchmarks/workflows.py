"""Benchmarks of the papers' whole analyses."""

from rparity.cases.datasets.diet import CONFOUNDERS, FOODS
from rparity.cases.datasets.diet import simulate as simulate_diet

from .benchmark import Benchmark, Workload
from .workloads import CLUSTERED, FOLDS, FULL, WINDOW_MEANS, like_case, workload

_WORKFLOW = """
function(data, id, outcomes, k, representations, ...) {
  means <- window_means(data, id, ...)
  children <- data[match(rownames(means[[1]]), data[[id]]), outcomes]
  class <- factor(cutree(hclust(dist(children), "ward.D2"), k))
  complete <- complete.cases(do.call(cbind, means))
  fits <- lapply(representations, function(names) {
    frame <- data.frame(class, do.call(cbind, means[names]))[complete, ]
    nnet::multinom(class ~ ., frame, trace = FALSE, Hess = TRUE)
  })
  summary(fits[[which.min(sapply(fits, AIC))]])
  MuMIn::model.sel(fits, rank = "AIC")
  NULL
}
"""


def _cohort(seed: int, multiple: int) -> Workload:
    options = {"columns": list(FOODS), "energy": "energy", "time": "time", "event": "chd"}
    return simulate_diet(39_678 * multiple, seed), {**options, "covariates": list(CONFOUNDERS)}


# R does one solution of the five, the middle one, with 10 of the 100 resamples. It leaves out the
# scree, the matching of patterns, and clusterCrit's 10 s for each solution, which flatters it.
_ONE_SOLUTION = """function(data, columns, energy, time, event, covariates) {
  clock <- function() sum(proc.time()[1:2])
  began <- clock()
  k <- 4
  x <- 100 * as.matrix(data[columns]) / data[[energy]]
  set.seed(1)
  half <- seq_len(nrow(x)) %in% sample.int(nrow(x), nrow(x) %/% 2)
  fits <- lapply(list(x[half, ], x[!half, ], x), psych::principal, k)
  salient <- apply(abs(unclass(fits[[1]]$loadings)) >= 0.25, 2,
                   function(picked) paste(columns[picked], collapse = " + "))
  model <- paste0("f", 1:k, " =~ ", salient, collapse = "\\n")
  lavaan::lavInspect(lavaan::cfa(model, as.data.frame(scale(x[!half, ])), std.lv = TRUE), "std")

  x <- apply(x, 2, function(v) pmin(pmax(v, mean(v) - 6 * sd(v)), mean(v) + 6 * sd(v)))
  found <- lapply(list(x[half, ], x[!half, ], x), kmeans, k, iter.max = 100, nstart = 5)
  fpc::calinhara(x[half, ], found[[1]]$cluster)
  resampling <- clock()
  fpc::clusterboot(x[half, ], B = 10, clustermethod = fpc::kmeansCBI, krange = k, count = FALSE)
  resampling <- clock() - resampling

  quartiles <- lapply(1:k, function(j) {
    score <- fits[[3]]$scores[, j]
    findInterval(score, quantile(score, 1:3 / 4))
  })
  for (group in c(quartiles, list(found[[3]]$cluster))) {
    data$group <- factor(group)
    survival::coxph(reformulate(c("group", covariates), quote(survival::Surv(time, chd))), data)
  }
  spent <- clock() - began
  list(share = spent / (5 * (spent + resampling * (100 / 11.5 - 1))))
}"""

BENCHMARKS = [
    Benchmark(
        "select_representation",
        like_case("representations"),
        WINDOW_MEANS + _WORKFLOW,
        # A child has about 15 rows, one for each questionnaire.
        r_rows=15 * CLUSTERED,
    ),
    # At 100 times the rows, Python needs half an hour. Each step has its own row at that size.
    Benchmark("retain_patterns", _cohort, _ONE_SOLUTION, target=5, multiples=(1, 10)),
    Benchmark(
        "select_by_roc",
        workload(formula=FULL, nested=False, jobs=1),
        # R is timed for the subsets' folds alone, and we for the whole workflow around them.
        f"""function(data, formula, nested) {{{FOLDS}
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
        workload(formula=FULL, max_size=0, jobs=1),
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
