include("htests/tables")
include("htests/intervals")

run_fisher <- function(data, x, y, alternative = NULL, conf_level = NULL, estimator = "conditional",
                       weights = NULL) {
  made <- run_code(data, counts = table_call(c(x, y), weights))
  counts <- made$counts
  larger <- any(dim(counts) > 2)
  # The default workspace is too small for all but the smallest of the larger tables.
  run_code(made, test = with_options(quote(fisher.test(counts)), alternative = alternative,
                                     conf_level = conf_level, workspace = if (larger) 2e7))
  default <- values <- read_fisher(made)
  if (larger) return(answer(values, made))

  tails <- interval_tails(made$test$alternative, conf_level)
  ratios <- c("odds_ratio", "odds_ratio_ci")
  open <- if (any(c(rowSums(counts), colSums(counts)) == 0)) {
    wholly_undetermined("A row or a column of the table is empty.", ratios)
  }
  if (estimator == "sample") {
    sample <- sample_ratios(counts, tails)
    values[names(sample)] <- sample
    return(answer(values, made, default[c("n", "p")], undetermined = list(open)))
  }
  if (is.null(open)) values[ratios] <- conditional_odds_ratio(round(counts), tails)
  # fisher.test searches for the ratio, or for its inverse if that is smaller, to about 1e-4.
  sizes <- abs(log(unlist(values[ratios])))
  within <- min(1, 2.5e-4 * exp(max(0, sizes[is.finite(sizes)])))
  answer(values, made, default, undetermined = list(open), formulas = ratios, approximations = list(
    approximation("fisher.test finds the odds ratio and its interval by a rough search. The values shown are exact.",
                  ratios, within)
  ))
}

read_fisher <- function(made) {
  test <- quantities(made$test)
  c(list(n = sum(made$counts)), test[intersect(c("p", "odds_ratio", "odds_ratio_ci"), names(test))])
}

# Fisher's (1935) estimate and Cornfield's (1956) limits, from the first cell's distribution given
# the margins.
conditional_odds_ratio <- function(counts, tails) {
  first <- counts[1, 1]
  support <- (first - min(diag(counts))):(first + min(counts[1, 2], counts[2, 1]))
  central <- stats::dhyper(support, sum(counts[, 1]), sum(counts[, 2]), sum(counts[1, ]), log = TRUE)
  ratio_at <- function(values, expectation) {
    gap <- function(log_ratio) {
      terms <- central + (support - first) * log_ratio
      stats::weighted.mean(values, exp(terms - max(terms))) - expectation
    }
    exp(stats::uniroot(gap, c(-60, 60), tol = 1e-14)$root)
  }
  least <- first == min(support)
  most <- first == max(support)
  list(if (least) 0 else if (most) Inf else ratio_at(support - first, 0),
       interval_ends(c(if (least || !tails[[1]]) 0 else ratio_at(support >= first, tails[[1]]),
                       if (most || !tails[[2]]) Inf else ratio_at(support <= first, tails[[2]]))))
}

# Woolf's (1955) interval for ad / bc, and Katz's (1978) for the first column's risk in the first
# row over that in the second.
sample_ratios <- function(counts, tails) {
  ends <- function(ratio, se) {
    interval_ends(if (is.finite(se)) exp(normal_interval(log(ratio), se, tails)) else c(0, Inf))
  }
  odds <- counts[1, 1] / counts[1, 2] * counts[2, 2] / counts[2, 1]
  se <- sqrt(sum(1 / counts))
  risks <- counts[, 1] / rowSums(counts)
  risk <- risks[[1]] / risks[[2]]
  list(odds_ratio = odds, odds_ratio_ci = ends(odds, se), wald_p = 2 * stats::pnorm(-abs(log(odds)) / se),
       risk_ratio = risk, risk_ratio_ci = ends(risk, sqrt(sum((1 - risks) / counts[, 1]))))
}
