include("readers/object")

# `table` is the coefficients of the fit's summary, which alone says what kind of errors is meant.
quantities.rq <- function(object, table = NULL, ...) {
  coef <- stats::coef(object)
  fitted <- as.vector(object$fitted.values)
  values <- list(n = length(fitted), coef = coef, loglik = as.numeric(stats::logLik(object)), fitted = fitted)
  if (is.null(table)) return(values)
  c(values, coefficient_quantities(coef, table)[c("se", "p")],
    list(statistic = coefficient_quantities(coef, table, se = 3)$se))
}

question.rq <- function(object) list(method = "quantreg", formula = formula_text(object), tau = object$tau)
