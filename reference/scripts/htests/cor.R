include("htests/samples")

run_cor <- function(data, x = NULL, y = NULL, method = NULL, alternative = NULL, exact = NULL,
                    continuity = NULL, conf_level = NULL, columns = NULL, use = NULL) {
  if (!is.null(columns)) {
    made <- run_code(data, correlations = r_call(cor, bquote(data[.(unlist(columns))]), use = use, method = method))
    return(answer(read_cor(made), made))
  }
  made <- run_code(data, numbers_code(data, c(x, y)), bquote(pairs <- na.omit(data[.(c(x, y))])),
                   test = samples_call(quote(cor.test), x = x, y = y, method = method, alternative = alternative,
                                       exact = exact, continuity = continuity, conf_level = conf_level))
  default <- values <- read_cor(made)
  is_exact_kendall <- identical(names(made$test$statistic), "T")
  # R subtracts the lower tail from 1. The same test of -y gives that tail directly.
  if (is_exact_kendall && values$estimate > 0 && isTRUE(values$p < 1e-4)) {
    mirrored <- c(two.sided = "two.sided", greater = "less")[[made$test$alternative]]
    values$p <- stats::cor.test(made$pairs[[1]], -made$pairs[[2]], mirrored, "kendall", exact = TRUE)$p.value
  }
  open <- if (is.na(values$estimate)) {
    wholly_undetermined("A variable is constant, so it has no correlation.", setdiff(names(values), c("n", "df")))
  } else if (abs(values$estimate) > 1 - 1e-14 && !identical(method, "kendall") &&
             (!identical(method, "spearman") || isFALSE(exact))) {
    undetermined("The correlation is perfect, so t is infinite but for rounding.", statistic = TRUE, p = TRUE)
  }
  answer(values, made, default, undetermined = list(open), approximations = list(if (is_exact_kendall) {
    approximation("cor.test loses the digits of a very small exact p-value. The value shown keeps them.", "p")
  }))
}

read_cor <- function(made) {
  if (is.null(made[["test"]])) return(list(correlations = made$correlations))
  c(list(n = nrow(made$pairs)),
    Filter(length, quantities(made$test)[c("estimate", "statistic", "df", "p", "conf_int")]))
}
