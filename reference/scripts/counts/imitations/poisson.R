include("counts/poisson")
include("counts/imitations/formulas")

# `errors`: "pearson" scales the standard errors as the quasipoisson family does, "scaled" also
# divides the likelihood, and "sandwich" gives White's.
imitate_poisson <- function(data, ..., errors = "model") {
  result <- run_poisson(data, ...)
  if (errors == "model") return(result)
  model <- result$model
  fit <- model$converged_fit
  dispersion <- sum(stats::residuals(model, "pearson")^2) / model$df.residual
  if (errors == "scaled") {
    moved <- c(loglik = 1, aic = -2, bic = -2) * result$values$loglik * (1 / dispersion - 1)
    result$objectives <- c(result$default$loglik, result$values$loglik)
    result <- with_formulas(result, Map(`+`, result$values[names(moved)], moved))
  }
  if (errors != "sandwich") return(with_covariance(result, fit$covariance * dispersion))
  scores <- fit$parts[[1]]$x * sqrt(model$prior.weights) * (model$y - fit$mu)
  with_covariance(result, crossprod(scores %*% fit$covariance))
}
