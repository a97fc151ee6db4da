include("readers/object")

quantities.lm <- function(object, ...) {
  if (!class(object)[[1]] %in% c("lm", "aov")) {
    stop("rparity cannot read an object of class '", class(object)[[1]], "'. Return the numbers ",
         "that you want in a named list, such as list(coef = coef(fit)).", call. = FALSE)
  }
  summary <- suppressWarnings(stats::summary.lm(object))
  coef <- stats::coef(object, complete = TRUE)
  table <- stats::coef(summary)
  f <- unname(summary$fstatistic)
  c(list(n = stats::nobs(object)), coefficient_quantities(coef, table),
    list(statistic = coefficient_quantities(coef, table, se = 3)$se,
         conf_int = suppressWarnings(stats::confint.lm(object)), sigma = summary$sigma,
         df_residual = stats::df.residual(object), r_squared = summary$r.squared,
         adj_r_squared = summary$adj.r.squared),
    if (length(f)) list(f_statistic = f[1], f_p = stats::pf(f[1], f[2], f[3], lower.tail = FALSE)),
    likelihood_quantities(object), list(fitted = as.vector(object$fitted.values)))
}

question.lm <- function(object) {
  list(method = "lm", formula = formula_text(object), weights = named_column(object$call$weights))
}
