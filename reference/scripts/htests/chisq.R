include("htests/tables")

run_chisq <- function(data, x, y = NULL, correct = NULL, p = NULL, rescale_p = NULL, weights = NULL) {
  made <- run_code(data, counts = table_call(c(x, y), weights))
  # chisq.test drops the empty categories of two columns, but not those of a table.
  if (!is.null(y) && any(c(rowSums(made$counts), colSums(made$counts)) == 0)) {
    run_code(made, counts = quote(counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]))
  }
  p <- unlist(if (is.list(p) && !is.null(names(p))) p[names(made$counts)] else p)
  run_code(made, test = r_call(chisq.test, quote(counts), correct = correct, p = p, rescale.p = rescale_p))
  answer(read_chisq(made), made)
}

read_chisq <- function(made) {
  test <- quantities(made$test)
  c(list(n = sum(made$counts)), test[c("statistic", "df", "p", "observed", "expected", "residuals")])
}
