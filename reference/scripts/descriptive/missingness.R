# Complete against incomplete rows, variable by variable, by chisq.test.

run_missingness <- function(data, columns = names(data), bins = 4, correct = TRUE) {
  data <- data[unique(columns)]
  complete <- stats::complete.cases(data)
  tests <- vapply(data, function(x) {
    known <- sort(x)
    if (bins > 0 && is.numeric(x) && length(unique(known)) > 20) {
      groups <- min(bins, length(known))
      cuts <- known[ceiling(length(known) * as.numeric(seq_len(groups - 1)) / groups)]
      x <- findInterval(x, cuts, left.open = TRUE)
    }
    # table() would merge numbers that print alike, and keep levels that no row has.
    counts <- table(match(x, unique(x))[!is.na(x)], complete[!is.na(x)])
    # Given a single row or column, chisq.test would test something else.
    if (min(dim(counts)) < 2) return(rep(NA_real_, 3))
    test <- suppressWarnings(stats::chisq.test(counts, correct = correct))
    unname(c(test$statistic, test$parameter, test$p.value))
  }, numeric(3))
  answer(list(n_complete = sum(complete), n_incomplete = sum(!complete),
              missing = colSums(is.na(data)), statistic = tests[1, ], df = tests[2, ],
              p = tests[3, ]),
         "lapply(data, function(x) chisq.test(table(x, complete.cases(data))))")
}
