"""The whole dietary-patterns workflow at the paper's size."""

from rparity.cases.datasets.diet import CONFOUNDERS, FOODS, simulate

from .benchmark import Benchmark, Workload


def _cohort(seed: int, multiple: int) -> Workload:
    options = {"columns": list(FOODS), "energy": "energy", "time": "time", "event": "chd"}
    return simulate(39_678 * multiple, seed), {**options, "covariates": list(CONFOUNDERS)}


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
    # At 100 times the rows, Python needs half an hour. Each step has its own row at that size.
    Benchmark("retain_patterns", _cohort, _ONE_SOLUTION, target=5, multiples=(1, 10))
]
