# Poisson regression by glm.

include("core/regression")

# `errors` serves to explain other libraries' figures: "pearson" scales the standard errors as the
# quasipoisson family does, "scaled" also divides the likelihood, and "sandwich" gives White's.
run_poisson <- function(data, formula, weights = NULL, start = NULL, errors = "model") {
  result <- glm_answer(data, formula, quote(poisson), weights, start)
  if (errors == "model") return(result)
  model <- result$model
  fit <- model$converged_fit
  dispersion <- sum(stats::residuals(model, "pearson")^2) / model$df.residual
  if (errors == "scaled") {
    shift <- result$values$loglik * (1 / dispersion - 1)
    moved <- c(loglik = 1, aic = -2, bic = -2) * shift
    result$values[names(moved)] <- Map(`+`, result$values[names(moved)], moved)
  }
  covariance <- if (errors != "sandwich") {
    fit$covariance * dispersion
  } else {
    scores <- fit$parts[[1]]$x * sqrt(model$prior.weights) * (model$y - fit$mu)
    crossprod(scores %*% fit$covariance)
  }
  result$values <- with_errors(result$values, sqrt(diag(covariance)))
  result
}
