# Binomial fits that other scripts repeat many times.

include("core/regression")

model_offset <- function(model) {
  if (is.null(model$offset)) numeric(length(model$y)) else model$offset
}

family_call <- function(family, link = NULL) {
  if (is.null(link) || link == "logit") as.name(family) else call(family, link)
}

# Code that keeps the rows which the model `full` used.
complete_rows_code <- function(full) {
  if (length(full$na.action)) quote(data <- data[-na.action(full), , drop = FALSE])
}

# The intercept's column, and those of some terms.
term_columns <- function(model, terms) {
  x <- stats::model.matrix(model)
  x[, attr(x, "assign") %in% c(0, terms), drop = FALSE]
}

# Columns of natural size that span what `x` does.
spanning_columns <- function(x) {
  x <- x[, !aliased_columns(x), drop = FALSE]
  x %*% design_basis(x)
}

# A converged fit: `coef`, `eta`, `deviance`, and the `separated` rows. glm.fit's own is taken where
# it is Newton's method and stops within a few steps, which it never does on the way to a limit.
# With other links only its deviance is exact, which is enough if that is all that is wanted.
binomial_fit <- function(x, y, offset, family, start = numeric(ncol(x)),
                         weights = rep(1, length(y)), deviance_only = FALSE) {
  deviance_at <- function(mu) sum(family$dev.resids(y, mu, weights))
  if (family$link %in% c("logit", if (deviance_only) c("probit", "cloglog")) && ncol(x)) {
    fit <- suppressWarnings(stats::glm.fit(x, y, weights, start, offset = offset, family = family,
                                           control = list(epsilon = 1e-13, maxit = 12)))
    rose <- fit$deviance > deviance_at(family$linkinv(drop(x %*% start) + offset)) + 1e-9
    if (fit$converged && !rose && !anyNA(fit$coefficients)) {
      return(list(coef = unname(fit$coefficients), eta = unname(fit$linear.predictors),
                  deviance = fit$deviance, separated = logical(length(y)), converged = TRUE))
    }
  }
  fit <- converge_glm(x, y, weights, offset, family, start)
  list(coef = fit$parts[[1]]$coef, eta = linear_predictor(fit$parts[[1]]),
       deviance = -2 * fit$value, separated = fit$parts[[1]]$pinned != 0, converged = fit$converged)
}
