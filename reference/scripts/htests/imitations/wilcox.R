# Exact p-values where there are ties, and wilcox.test approximates. "untied" takes the distribution
# of untied ranks, and rounds the statistic towards its centre. "signs" tries every sign of each rank.
imitate_wilcox <- function(data, null_distribution = NULL, ...) {
  result <- run_wilcox(data, ...)
  if (is.null(null_distribution)) return(result)
  given <- list(...)
  shifted <- shifted_samples(unname(lapply(result$call$samples, as.numeric)), isTRUE(given[["paired"]]),
                             c(given[["mu"]], 0)[[1]], given[["digits_rank"]])
  differences <- shifted[[1]][shifted[[1]] != 0]
  sizes <- if (length(shifted) == 2) lengths(shifted) else length(differences)
  statistic <- result$values$statistic
  if (null_distribution == "signs") {
    if (length(sizes) == 2 || sizes > 16) return(result)
    sums <- Reduce(function(sums, rank) c(sums, sums + rank), rank(abs(differences)), 0)
    tails <- c(mean(sums <= statistic), mean(sums >= statistic))
  } else {
    if (prod(sizes) > 90000 || max(sizes) > 1000) return(result)
    cdf <- function(...) do.call(if (length(sizes) == 2) stats::pwilcox else stats::psignrank, c(list(...), sizes))
    tails <- c(cdf(q = ceiling(statistic)), cdf(q = floor(statistic) - 1, lower.tail = FALSE))
  }
  result$values$p <- switch(result$call$test$alternative, less = tails[[1]], greater = tails[[2]], min(1, 2 * tails))
  result$default$p <- NULL
  result$sources$p <- "formula"
  result
}
