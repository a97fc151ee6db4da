include("regression/binomial")

# `ridge` and `information` are not options of the method. They imitate other libraries, so that a
# difference from one can be explained.
run_logistic <- function(data, formula, link = "logit", weights = NULL, start = NULL,
                         ridge = NULL, information = "expected") {
  per_coefficient <- c("wald_ci", "profile_ci", "odds_ratio", "odds_ratio_ci")
  family <- family_call("binomial", link)
  result <- glm_answer(data, formula, family, weights, start, per_coefficient)
  model <- result$model
  values <- result$values
  if (information == "observed") {
    values <- with_errors(values, sqrt(diag(penalised_fit(model, c(0, 0))$covariance)))
  }
  profile <- profile_intervals(model, values$coef, values$se)
  values$deviance <- -2 * model$converged_fit$value
  if (!is.null(ridge)) {
    fit <- penalised_fit(model, ridge)
    values <- with_ridge(values, model, fit)
    given <- start_coef(start, names(stats::na.omit(stats::coef(model))))
    result$objective <- objective(fit$value, fit$converged, if (!is.null(given)) fit$objective(given))
  }
  result$values <- with_intervals(values, profile, link)

  plain <- suppressWarnings(eval(model$call, list(data = data)))
  interpolated <- try(suppressWarnings(suppressMessages(stats::confint(plain))), silent = TRUE)
  if (is.numeric(interpolated)) {
    interpolated <- matrix(interpolated, ncol = 2, dimnames = dimnames(profile))
  }
  result$default <- with_intervals(c(result$default, deviance = plain$deviance),
                                   if (is.numeric(interpolated)) interpolated, link)
  result$approximations <- c(result$approximations, list(approximation(
    "R's confint interpolates the profile likelihood. The converged intervals solve it exactly.",
    c("profile_ci", "odds_ratio_ci"), within = 0.1
  )))
  if (any(unsolved <- is.na(profile) & !is.na(values$se))) {
    result$undetermined <- c(result$undetermined, list(undetermined(
      "R's profile likelihood has no maximum at an end of an interval.",
      profile_ci = unsolved, odds_ratio_ci = unsolved
    )))
  }
  result
}

with_intervals <- function(values, profile, link) {
  deviates <- stats::qnorm(c(`2.5 %` = 0.025, `97.5 %` = 0.975))
  values$wald_ci <- values$coef + outer(values$se, deviates)
  values$profile_ci <- profile
  if (link == "logit") values$odds_ratio <- exp(values$coef)
  if (link == "logit" && !is.null(profile)) values$odds_ratio_ci <- exp(profile)
  values
}

# confint interpolates these to about four digits. Here each end is the root of its definition.
profile_intervals <- function(model, coef, se) {
  eta <- linear_predictor(model$converged_fit$parts[[1]])
  rows <- is.finite(eta) & model$prior.weights > 0
  x <- stats::model.matrix(model)[rows, !is.na(stats::coef(model)), drop = FALSE]
  ends <- matrix(NA_real_, length(coef), 2, dimnames = list(names(coef), c("2.5 %", "97.5 %")))
  lowest <- -2 * model$converged_fit$value
  for (j in which(!is.na(se))) {
    place <- sum(!is.na(stats::coef(model))[seq_len(j)])
    others <- spanning_columns(x[, -place, drop = FALSE])
    own <- se[[j]] * qr.resid(qr(others), x[, place])
    deviance_at <- function(errors) {
      fit <- binomial_fit(others, model$y[rows], eta[rows] + errors * own, model$family,
                          weights = model$prior.weights[rows], deviance_only = TRUE)
      if (!fit$converged) stop("no maximum")
      fit$deviance
    }
    ends[j, ] <- coef[[j]] + se[[j]] * vapply(c(-1, 1), function(side) tryCatch({
      excess <- function(u) sqrt(max(deviance_at(side * exp(u)) - lowest, 0)) - stats::qnorm(0.975)
      side * exp(stats::uniroot(excess, log(c(1.7, 2.3)), extendInt = "upX", tol = 1e-10)$root)
    }, error = function(problem) NA_real_), 0)
  }
  ends
}

with_ridge <- function(values, model, fit) {
  coef <- with_aliased(fit$estimate, is.na(stats::coef(model)))
  loglik <- values$loglik + (values$deviance - fit$deviance) / 2
  fitted <- model$family$linkinv(fit$eta)
  c(fit_quantities(coef, values$se, loglik, values$df, values$n, fitted), deviance = fit$deviance)
}
