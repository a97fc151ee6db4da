# The ridge penalty that scikit-learn adds to a binomial model.

include("regression/binomial")

# Maximises the log-likelihood less half the squared coefficients times `ridge`: its first value
# for the intercept, and its second for the slopes.
penalised_fit <- function(model, ridge) {
  x <- stats::model.matrix(model)[, !is.na(stats::coef(model)), drop = FALSE]
  family <- model$family
  eta <- function(coef) drop(x %*% coef) + model_offset(model)
  deviance <- function(coef) {
    sum(family$dev.resids(model$y, family$linkinv(eta(coef)), model$prior.weights))
  }
  penalty <- ifelse(colnames(x) == "(Intercept)", ridge[[1]], ridge[[2]])
  objective <- function(coef) -(deviance(coef) + sum(penalty * coef^2)) / 2
  fit <- polish(
    if (any(penalty > 0)) numeric(ncol(x)) else model$converged_fit$estimate,
    objective,
    function(coef) {
      score <- model$prior.weights * glm_score(family, model$y, eta(coef))
      drop(crossprod(x, score)) - penalty * coef
    },
    design_basis(x)
  )
  c(fit, list(deviance = deviance(fit$estimate), eta = eta(fit$estimate), objective = objective))
}
