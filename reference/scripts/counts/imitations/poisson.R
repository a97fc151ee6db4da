include("counts/poisson")
include("regression/imitations/observed")
include("regression/imitations/pseudo_inverse")

# `errors`: "pearson" scales the standard errors as the quasipoisson family does, and "scaled" also
# divides the likelihood.
imitate_poisson <- function(data, ..., errors = "model", pseudo_inverse = FALSE) {
  result <- run_poisson(data, ...)
  if (pseudo_inverse) return(with_shortest_coef(result))
  if (errors == "model") return(result)
  model <- result$model
  dispersion <- sum(stats::residuals(model, "pearson")^2) / model$df.residual
  if (errors == "scaled") {
    moved <- c(loglik = 1, aic = -2, bic = -2) * result$values$loglik * (1 / dispersion - 1)
    result$objectives <- c(result$default$loglik, result$values$loglik)
    result <- with_formulas(result, Map(`+`, result$values[names(moved)], moved))
  }
  with_leading_errors(result, sqrt(diag(model$converged_fit$covariance) * dispersion))
}
