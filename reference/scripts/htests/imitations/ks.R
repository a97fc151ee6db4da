# The exact p-value of two samples, as if they had no ties.
imitate_ks <- function(data, ignore_ties = FALSE, ...) {
  result <- run_ks(data, ...)
  sizes <- lengths(result$call$samples)
  if (!ignore_ties || length(sizes) != 2 || max(sizes) > 10000) return(result)
  result$values$p <- stats::psmirnov(result$values$statistic, sizes, lower.tail = FALSE,
                                     alternative = c(list(...)[["alternative"]], "two.sided")[[1]])
  result$default$p <- NULL
  result$sources$p <- "formula"
  result
}
