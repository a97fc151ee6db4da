# What is estimated from a fitted regression, with errors by the delta method: marginal effects,
# predicted means, and combinations of coefficients.

include("core/errors")
include("regression/hypothesis")
include("regression/refit")

run_margins <- function(data, formula, family = "gaussian", link = NULL, theta = NULL, weights = NULL,
                        at = "overall", discrete = FALSE, predict = NULL, hypothesis = NULL, rhs = NULL,
                        joint = FALSE, conf_level = NULL, ..., .covariance = NULL) {
  linear <- family == "gaussian" && is.null(link) && is.null(list(...)[["dispersion"]])
  fitted <- refit(data, formula, family, link, theta, weights, linear)
  made <- fitted$made
  rows <- fitted_rows(made$fit)
  do.call(run_code, c(list(made), errors_code(made, rows, ...)[1:2]), quote = TRUE)
  if (!is.null(.covariance)) made$covariance <- .covariance(list(call = made, rows = rows, model = made$fit), ...)
  run_code(made, quote(residual_df <- attr(tests, "df")), quote(if (residual_df == 0) residual_df <- Inf))
  if (length(hypothesis)) {
    restrictions <- hypothesis_code(hypothesis, names(stats::coef(made$fit)))
    run_code(made, estimates = r_call(combined_coefficients, quote(fit), quote(covariance), quote(residual_df),
                                      restrictions, rhs = unlist(rhs), joint = joint, level = conf_level))
  } else if (is.null(predict)) {
    run_code(made, estimates = r_call(marginal_effects, quote(fit), quote(covariance), quote(residual_df), at, discrete))
  } else {
    if (predict == "new") rows <- as.vector(made$fit$na.action)
    wanted <- if (predict == "new") quote(data[fit$na.action, , drop = FALSE]) else quote(data[names(fit$fitted.values), , drop = FALSE])
    run_code(made, estimates = r_call(predicted_means, quote(fit), quote(covariance), quote(residual_df), wanted))
  }
  values <- read_margins(made)
  answer(values, made, rows = rows, formulas = names(made$estimates), undetermined = list(if (!fitted$ordinary) {
    wholly_undetermined("The model fits some rows exactly, or ever more so, and has no covariance.", names(made$estimates))
  }))
}

read_margins <- function(made) c(list(n = stats::nobs(made$fit)), made$estimates)

wald_tests <- function(estimate, se, df, null = 0, level = 0.95) {
  tails <- (1 + c(-level, level)) / 2
  statistic <- (estimate - null) / se
  list(estimate = estimate, se = se, statistic = statistic, p = 2 * stats::pt(-abs(statistic), df),
       conf_int = estimate + outer(se, stats::setNames(stats::qt(tails, df), sprintf("%g %%", 100 * tails))))
}

combined_coefficients <- function(fit, covariance, df, restrictions, rhs = 0, joint = FALSE, level = 0.95) {
  variance <- restrictions %*% covariance %*% t(restrictions)
  estimate <- stats::setNames(drop(restrictions %*% stats::coef(fit)), seq_len(nrow(restrictions)))
  tests <- wald_tests(estimate, stats::setNames(sqrt(diag(variance)), names(estimate)), df, rhs, level)
  if (!joint) return(tests)
  chisq <- sum(tests$statistic * solve(stats::cov2cor(variance), tests$statistic))
  f <- chisq / length(estimate)
  list(statistic = if (is.finite(df)) f else chisq, p = stats::pf(f, length(estimate), df, lower.tail = FALSE))
}

# Each column of the model matrix is moved while the others are held, even those made from it.
marginal_effects <- function(fit, covariance, df, at, discrete) {
  stopifnot(`these effects take no weights or offset` = all(stats::weights(fit) == 1, fit$offset == 0))
  x <- stats::model.matrix(fit)
  link <- stats::family(fit)
  varying <- colnames(x)[apply(x, 2, stats::var) > 0]
  switched <- discrete & colSums(x != 0 & x != 1) == 0
  x <- switch(at, overall = x, mean = t(colMeans(x)), median = t(apply(x, 2, stats::median)))
  effects <- function(coef) {
    eta <- drop(x %*% coef)
    slope <- mean(link$mu.eta(eta))
    vapply(varying, function(j) {
      if (!switched[[j]]) return(slope * coef[[j]])
      mean(link$linkinv(eta + (1 - x[, j]) * coef[[j]]) - link$linkinv(eta - x[, j] * coef[[j]]))
    }, 0)
  }
  # Differences along the covariance's own axes lose no digits to correlated coefficients.
  coef <- stats::coef(fit)
  axes <- eigen(stats::cov2cor(covariance), symmetric = TRUE)
  variance <- 0
  for (j in seq_along(coef)) {
    step <- 1e-4 * sqrt(abs(axes$values[j]) * diag(covariance)) * axes$vectors[, j]
    variance <- variance + sign(axes$values[j]) * ((effects(coef + step) - effects(coef - step)) / 2e-4)^2
  }
  wald_tests(effects(coef), sqrt(variance), df)
}

# Intervals are taken on the link's scale, and their ends transformed.
predicted_means <- function(fit, covariance, df, rows) {
  x <- stats::model.matrix(stats::delete.response(stats::terms(fit)), rows, fit$contrasts, xlev = fit$xlevels)
  link <- stats::family(fit)
  eta <- unname(stats::predict(fit, rows))
  se <- unname(sqrt(rowSums(x %*% covariance * x)))
  ends <- function(se) {
    ends <- link$linkinv(wald_tests(eta, se, df)$conf_int)
    cbind(`2.5 %` = pmin(ends[, 1], ends[, 2]), `97.5 %` = pmax(ends[, 1], ends[, 2]))
  }
  c(list(fitted = link$linkinv(eta), fitted_se = se * abs(link$mu.eta(eta)), fitted_ci = ends(se)),
    if (!inherits(fit, "glm") && is.null(fit$weights)) list(prediction_ci = ends(sqrt(se^2 + stats::sigma(fit)^2))))
}
