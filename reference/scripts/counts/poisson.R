# Poisson regression by glm.

include("core/regression")

# `errors` serves to explain other libraries' figures: "pearson" scales the standard errors as the
# quasipoisson family does, and "sandwich" gives White's.
run_poisson <- function(data, formula, weights = NULL, start = NULL, errors = "model") {
  result <- glm_answer(data, formula, quote(poisson), weights, start)
  if (errors == "model") return(result)
  model <- result$model
  fit <- model$converged_fit
  covariance <- if (errors == "pearson") {
    fit$covariance * sum(stats::residuals(model, "pearson")^2) / model$df.residual
  } else {
    scores <- fit$parts[[1]]$x * sqrt(model$prior.weights) * (model$y - fit$mu)
    crossprod(scores %*% fit$covariance)
  }
  result$values <- with_errors(result$values, sqrt(diag(covariance)))
  result
}
