# Complete against incomplete rows, variable by variable, by chisq.test.
include("readers/htest")

run_missingness <- function(data, columns = NULL, bins = 4, correct = NULL) {
  made <- run_code(
    data, bquote(x <- .(if (is.null(columns)) quote(data) else bquote(data[.(unique(columns))]))),
    quote(complete <- complete.cases(x)), missing = quote(colSums(is.na(x))),
    bquote(counts <- lapply(x, function(values) table(categories(values, bins = .(bins)), complete)))
  )
  # Given a single row or column, chisq.test would test something else.
  suppressWarnings(run_code(made, tests = r_call(
    lapply, quote(Filter(function(each) min(dim(each)) > 1, counts)), quote(chisq.test), correct = correct
  )))
  answer(read_missingness(made), made)
}

read_missingness <- function(made) {
  tests <- lapply(made$tests, quantities.htest)
  each <- function(name) vapply(names(made$x), function(column) c(tests[[column]][[name]], NA_real_)[[1]], 0)
  list(n_complete = sum(made$complete), n_incomplete = sum(!made$complete), missing = made$missing,
       statistic = each("statistic"), df = each("df"), p = each("p"))
}

# Codes for a variable's values, or for its quantile groups if it has many.
categories <- function(x, bins) {
  known <- sort(x)
  if (bins > 0 && is.numeric(x) && length(unique(known)) > 20) {
    groups <- min(bins, length(known))
    cuts <- known[ceiling(length(known) * as.numeric(seq_len(groups - 1)) / groups)]
    x <- findInterval(x, cuts, left.open = TRUE)
  }
  # table() would merge numbers that print alike, and keep levels that no row has.
  match(x, unique(x[!is.na(x)]))
}
