include("regression/imitations/observed")
include("regression/imitations/pseudo_inverse")
include("regression/imitations/ridge")

# `information = "observed"` gives the errors of statsmodels' Probit; `ridge` is penalised_fit()'s.
imitate_logistic <- function(data, ..., start = NULL, ridge = NULL, information = "expected",
                             pseudo_inverse = FALSE) {
  result <- run_logistic(data, ..., start = start)
  model <- result$model
  if (information == "observed") {
    observed <- with_observed_information(result, 1, ...)
    profiled <- if (!is.null(result$values$profile_ci)) intersect(PROFILED, names(result$values))
    result <- with_formulas(observed, result$values[profiled])
  }
  if (pseudo_inverse) result <- with_shortest_coef(result)
  if (is.null(ridge)) return(result)
  values <- result$values
  fit <- penalised_fit(model, ridge)
  values$coef <- with_aliased(fit$estimate, is.na(stats::coef(model)))
  moved <- c(loglik = -1 / 2, aic = 1, bic = 1, deviance = 1) * (fit$deviance - values$deviance)
  values[names(moved)] <- Map(`+`, values[names(moved)], moved)
  values$fitted <- as.vector(model$family$linkinv(fit$eta))
  given <- start_coef(start, names(stats::na.omit(stats::coef(model))))
  result$objective <- objective(fit$value, fit$converged, if (!is.null(given)) fit$objective(given))
  values$p <- wald_p(values$coef, values$se)
  values$wald_ci <- wald_intervals(values$coef, values$se)
  with_formulas(result, with_odds_ratios(values, model))
}
