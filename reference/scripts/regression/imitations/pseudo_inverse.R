# R gives an aliased column NA. A pseudo-inverse gives the shortest coefficients that have the same
# fit, which are R's projected on the row space of the model matrix.

include("core/inference")

with_shortest_coef <- function(result) {
  model <- result$model
  kept <- !is.na(stats::coef(model))
  x <- stats::model.matrix(model)
  weights <- if (inherits(model, "glm")) model$prior.weights else model$weights
  if (!is.null(weights)) x <- x[weights > 0, , drop = FALSE]
  space <- svd(x, nu = 0, nv = sum(kept))$v
  projection <- tcrossprod(space, space[kept, , drop = FALSE])
  covariance <- if (is.null(result$call$covariance)) stats::vcov(model) else result$call$covariance
  labels <- names(which(kept))
  covariance <- stats::cov2cor(covariance[labels, labels, drop = FALSE]) * tcrossprod(result$values$se[kept])
  named <- function(values) stats::setNames(drop(values), names(kept))
  result <- with_formulas(result, list(coef = named(projection %*% result$values$coef[kept])))
  se <- named(sqrt(rowSums(projection %*% covariance * projection)))
  # Unless other tests were asked for, p is summary's, and a glm's intervals are normal.
  has_t <- is.null(result$call$tests) && "t value" %in% colnames(stats::coef(summary(model)))
  if (has_t && !inherits(model, "glm")) result$df <- model$df.residual
  result <- with_wald_errors(result, se)
  if (!has_t) return(result)
  with_formulas(result, list(p = 2 * stats::pt(-abs(result$values$coef / se), model$df.residual)))
}
