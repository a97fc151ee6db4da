include("regression/imitations/observed")
include("regression/imitations/pseudo_inverse")

# `likelihood = "dispersion"` evaluates the likelihood at the dispersion that the errors use, which
# weights divide. logLik takes the deviance over n, and for two families takes weights as frequencies.
imitate_glm <- function(data, ..., information = "expected", likelihood = "deviance", pseudo_inverse = FALSE) {
  result <- run_glm(data, ...)
  values <- result$values
  if (information == "observed") result <- with_observed_information(result, values$dispersion, ...)
  if (pseudo_inverse) result <- with_shortest_coef(result)
  if (likelihood == "deviance") return(result)
  y <- result$model$y
  mu <- values$fitted
  scale <- values$dispersion / result$model$prior.weights
  loglik <- sum(switch(
    result$model$family$family,
    gaussian = stats::dnorm(y, mu, sqrt(scale), log = TRUE),
    Gamma = stats::dgamma(y, 1 / scale, scale = mu * scale, log = TRUE),
    inverse.gaussian = -((y - mu)^2 / (scale * y * mu^2) + log(2 * pi * scale * y^3)) / 2
  ))
  moved <- c(loglik = 1, aic = -2, bic = -2) * (loglik - values$loglik)
  with_formulas(result, Map(`+`, values[names(moved)], moved))
}
