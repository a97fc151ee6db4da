include("htests/tables")

run_chisq <- function(data, x, y = NULL, correct = TRUE, p = NULL, weights = NULL) {
  counts <- plain_counts(count_table(data, c(x, y), weights))
  options <- list(correct = correct, p = unlist(if (is.list(p)) p[names(counts)] else p))
  # chisq.test drops the empty categories of two columns, but not those of a table.
  if (!is.null(y)) counts <- counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
  test <- do.call(stats::chisq.test, c(list(counts), Filter(Negate(is.null), options)))
  answer(
    list(n = sum(counts), statistic = unname(test$statistic), df = unname(test$parameter),
         p = test$p.value, observed = counts, expected = test$expected, residuals = test$residuals),
    call_with(quote(chisq.test), table_call(c(x, y), weights), options, list(TRUE, NULL))
  )
}
