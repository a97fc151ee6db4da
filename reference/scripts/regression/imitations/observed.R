# Errors from the observed information, which statsmodels uses where glm uses the expected.

include("core/inference")

observed_errors <- function(...) sqrt(diag(scored_covariance(...)))

# For parameters with these scores and this inverse Hessian, as errors_code()'s options ask.
scored_covariance <- function(result, scores, covariance, vcov = NULL, cluster = NULL, lag = NULL,
                              prewhite = NULL, adjust = NULL, ...) {
  if (!is.null(vcov)) {
    data <- result$call$data
    fit <- structure(class = "scored", list(scores = scores, bread = nrow(scores) * covariance))
    covariance <- if (vcov != "HAC" && is.null(cluster)) crossprod(scores %*% covariance) else {
      eval(covariance_call(data, vcov, cluster, lag, prewhite, adjust),
           list(fit = fit, data = data[result$rows, , drop = FALSE]), globalenv())
    }
  }
  covariance
}

estfun.scored <- function(x, ...) x$scores
bread.scored <- function(x, ...) x$bread

# statsmodels has these three for least squares only, so there is nothing to imitate.
has_observed_errors <- function(result, vcov = NULL, cluster = NULL, ...) {
  !anyNA(result$values$se[!is.na(result$values$coef)]) &&
    !(isTRUE(vcov %in% c("HC1", "HC2", "HC3")) && is.null(cluster))
}

# `se` begins with the coefficients that are not aliased.
with_leading_errors <- function(result, se) {
  kept <- !is.na(result$values$coef)
  with_wald_errors(result, replace(result$values$se, kept, se[seq_len(sum(kept))]))
}

# For the answer of a glm, whose dispersion is `scale`.
with_observed_information <- function(result, scale, ...) {
  if (!has_observed_errors(result, ...)) return(result)
  with_leading_errors(result, sqrt(diag(observed_covariance(result, scale, ...))))
}

observed_covariance <- function(result, scale, ...) {
  model <- result$model
  x <- stats::model.matrix(model)[, !is.na(stats::coef(model)), drop = FALSE]
  eta <- model$linear.predictors
  score <- function(eta) model$prior.weights * glm_score(model$family, model$y, eta) / scale
  step <- 1e-5 * if (model$family$link %in% c("identity", "inverse", "1/mu^2", "sqrt")) abs(eta) else 1
  curvature <- (score(eta - step) - score(eta + step)) / (2 * step)
  basis <- design_basis(x)
  even <- x %*% basis
  covariance <- basis %*% solve(crossprod(even, even * curvature), t(basis))
  scored_covariance(result, x * score(eta), covariance, ...)
}
