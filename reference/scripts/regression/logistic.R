include("core/inference")
include("regression/binomial")

PROFILED <- c("profile_ci", "conf_int", "odds_ratio_ci")

run_logistic <- function(data, formula, link = NULL, weights = NULL, start = NULL, ...) {
  made <- run_code(data, fit = glm_call(formula, family_call("binomial", link), weights))
  # The profile likelihood knows only the model's own errors.
  if (...length() || !is_wanted("logistic", PROFILED)) {
    result <- answer_from(converged_glm(made$fit, start), made)
    return(with_inference(result, if (made$fit$family$link == "logit") "odds_ratio", ...))
  }
  suppressWarnings(suppressMessages(run_code(made, profile_ci = quote(confint(fit)), .may_fail = TRUE)))
  if (made$fit$family$link == "logit") run_code(made, odds_ratio = quote(exp(coef(fit))))

  fit <- converged_glm(made$fit, start, c("odds_ratio", PROFILED))
  profile <- profile_intervals(fit$model, fit$values$coef, fit$values$se)
  fit$default <- read_logistic(made, fit$default)
  fit$values <- with_odds_ratios(c(fit$values, list(profile_ci = profile, conf_int = profile)), made$fit)
  fit$formulas <- c(fit$formulas, PROFILED, if ("coef" %in% fit$formulas) "odds_ratio")
  fit$approximations <- c(fit$approximations, list(approximation(
    "R's confint interpolates the profile likelihood. The converged intervals solve it exactly.",
    PROFILED, within = 0.1
  )))
  if (any(unsolved <- is.na(profile) & !is.na(fit$values$se))) {
    fit$undetermined <- c(fit$undetermined, list(undetermined(
      "R's profile likelihood has no maximum at an end of an interval.",
      profile_ci = unsolved, conf_int = unsolved, odds_ratio_ci = unsolved
    )))
  }
  answer_from(fit, made)
}

read_logistic <- function(made, values = quantities(made$fit)) {
  if (!is.null(made$tests)) return(utils::modifyList(values, read_inference(made)))
  if (!is.null(made$profile_ci)) {
    values$conf_int <- values$profile_ci <- matrix(made$profile_ci, ncol = 2, dimnames = dimnames(values$wald_ci))
  }
  with_odds_ratios(values, made$fit)
}

with_odds_ratios <- function(values, model) {
  if (model$family$link != "logit") return(values)
  values$odds_ratio <- exp(values$coef)
  if (!is.null(values$profile_ci)) values$odds_ratio_ci <- exp(values$profile_ci)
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
