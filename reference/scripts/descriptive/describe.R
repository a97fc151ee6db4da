include("core/columns_matrix")

run_describe <- function(data, columns = NULL, by = NULL, statistics = NULL, margin = 2, trim = 0.1,
                         quantile_type = NULL, skew_type = NULL, mad_constant = NULL) {
  if (is.null(columns) && !is.null(by)) columns <- setdiff(names(data), by)
  calls <- statistic_calls(trim, quantile_type, skew_type, mad_constant)
  # The others' errors are measured against the mean and the SD.
  if (!is.null(statistics)) calls <- calls[union(c("n", "mean", "sd"), unlist(statistics))]
  statements <- lapply(calls, function(statistic) {
    f <- call("function", formals(function(v) NULL), statistic)
    if (is.null(by)) bquote(apply(x, .(margin), .(f))) else bquote(do.call(rbind, lapply(groups, apply, 2, .(f))))
  })
  made <- run_code(data, matrix_statement(data, columns),
                   if (!is.null(by)) bquote(groups <- split.data.frame(x, .(column_call(by)), drop = TRUE)))
  names(statements) <- paste0(if (margin == 1) "row_" else "column_", names(calls))
  suppressWarnings(do.call(run_code, c(made, statements), quote = TRUE))
  values <- read_describe(made)
  open <- undefined_statistics(if (margin == 1) as.data.frame(values$by_row) else values)
  if (margin == 1) open <- list(by_row = do.call(cbind, open))
  answer(values, made, undetermined = list(if (length(open <- Filter(any, open))) list(
    reason = paste("A sample is constant, is too small or has a mean of zero, so some of its",
                   "statistics are not defined."),
    cells = open
  )))
}

read_describe <- function(made) {
  prefix <- if (is.null(made$row_n)) "column_" else "row_"
  statistics <- stats::setNames(nm = names(statistic_calls()))
  values <- Filter(Negate(is.null), lapply(statistics, function(name) made[[paste0(prefix, name)]]))
  if (is.null(made$row_n)) values else list(by_row = do.call(cbind, lapply(values, unname)))
}

statistic_calls <- function(trim = NULL, quantile_type = NULL, skew_type = NULL, mad_constant = NULL) {
  of <- function(f, ...) with_options(as.call(list(substitute(f), quote(v))), ..., na_rm = TRUE)
  n <- quote(sum(!is.na(v)))
  quartile <- function(p) of(quantile, probs = p, type = quantile_type, names = FALSE)
  # e1071 stops if a sample is too small for type 2.
  shape <- function(call, fewest) if (isTRUE(skew_type == 2)) bquote(if (.(n) >= .(fewest)) .(call) else NA_real_) else call
  list(n = n, mean = of(mean), sd = of(sd), var = of(var), se = bquote(.(of(sd)) / sqrt(.(n))),
       cv = bquote(.(of(sd)) / .(of(mean))), min = of(min), q1 = quartile(0.25), median = of(median),
       q3 = quartile(0.75), max = of(max), iqr = of(IQR, type = quantile_type),
       mad = of(mad, constant = mad_constant), trimmed_mean = of(mean, trim = trim),
       skewness = shape(of(e1071::skewness, type = skew_type), 3),
       kurtosis = shape(of(e1071::kurtosis, type = skew_type), 4))
}

# A ratio to an SD or a mean that is under a millionth of the other has fewer than 9 digits.
undefined_statistics <- function(values) {
  tiny <- function(a, b) !is.na(a + b) & abs(a) <= 1e-6 * abs(b)
  Map(function(name, value) {
    !is.finite(value) | switch(name, cv = tiny(values$mean, values$sd),
                               skewness = , kurtosis = tiny(values$sd, values$mean), FALSE)
  }, names(values), values)
}
