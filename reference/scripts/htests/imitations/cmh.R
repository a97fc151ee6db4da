# mantelhaen.test leaves out the continuity correction where it would carry the deviation past zero.
imitate_cmh <- function(data, always_correct = FALSE, ...) {
  result <- run_cmh(data, ...)
  counts <- result$call$counts
  if (!always_correct || isFALSE(list(...)[["correct"]]) || any(dim(counts)[1:2] != 2)) return(result)
  n <- apply(counts, 3, sum)
  rows <- colSums(counts[1, , ])
  columns <- colSums(counts[, 1, ])
  deviation <- abs(sum(counts[1, 1, ] - rows / n * columns))
  if (deviation >= 0.5) return(result)
  statistic <- (deviation - 0.5)^2 / sum(rows / n * (n - rows) / n * columns * (n - columns) / (n - 1))
  result$values[c("statistic", "p")] <- list(statistic, stats::pchisq(statistic, 1, lower.tail = FALSE))
  result$sources[c("statistic", "p")] <- "formula"
  result
}
