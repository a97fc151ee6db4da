include("core/inference")
include("regression/binomial")

PROFILED <- c("profile_ci", "conf_int", "odds_ratio_ci")
# confint refits a dozen times for each coefficient. This many rows times coefficients squared take
# it about half a second.
QUICK_TO_PROFILE <- 2.5e5

run_logistic <- function(data, formula, link = NULL, weights = NULL, start = NULL, ...) {
  made <- run_code(data, fit = glm_call(formula, family_call("binomial", link), weights))
  # Beside a library's Wald intervals, the profile only shows what a reviewer would see.
  only_shown <- "wald" %in% hint("logistic", "definitions")
  too_slow <- only_shown && length(made$fit$y) * made$fit$rank^2 > QUICK_TO_PROFILE
  # The profile likelihood knows only the model's own errors.
  if (...length() || too_slow || !is_wanted("logistic", PROFILED)) {
    result <- answer_from(converged_glm(made$fit, start), made)
    if (too_slow && !...length()) result$notes <- list(paste(
      "The intervals are Wald's. R's confint(fit) profiles the likelihood and gives slightly other",
      "limits; it is slow on a model this large, and was not run."
    ))
    return(with_inference(result, if (made$fit$family$link == "logit") "odds_ratio", ...))
  }
  suppressWarnings(suppressMessages(run_code(made, profile_ci = quote(confint(fit)), .may_fail = TRUE)))
  if (made$fit$family$link == "logit") run_code(made, odds_ratio = quote(exp(coef(fit))))

  fit <- converged_glm(made$fit, start, c("odds_ratio", PROFILED))
  fit$default <- read_logistic(made, fit$default)
  if (only_shown && !is.null(fit$default$profile_ci)) {
    fit$values <- with_odds_ratios(c(fit$values, fit$default[c("profile_ci", "conf_int")]), made$fit)
    fit$formulas <- c(fit$formulas, if ("coef" %in% fit$formulas) "odds_ratio")
    return(answer_from(fit, made))
  }
  profile <- profile_intervals(fit$model, fit$values$coef, fit$values$se)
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
    # The other coefficients move nearly in proportion to this one, which foretells the next fit.
    rate <- numeric(ncol(others))
    deviance_at <- function(errors) {
      fit <- binomial_fit(others, model$y[rows], eta[rows] + errors * own, model$family, errors * rate,
                          model$prior.weights[rows], deviance_only = TRUE)
      if (!fit$converged) stop("no maximum")
      rate <<- if (any(fit$separated) || model$family$link == "cauchit") 0 * rate else fit$coef / errors
      fit$deviance
    }
    ends[j, ] <- coef[[j]] + se[[j]] * vapply(c(-1, 1), function(side) tryCatch({
      excess <- function(u) sqrt(max(deviance_at(side * exp(u)) - lowest, 0)) - stats::qnorm(0.975)
      found <- stats::uniroot(excess, log(c(1.7, 2.3)), extendInt = "upX", tol = 1e-10)
      # Where the refits end on different peaks the profile jumps, and that is no root.
      if (abs(found$f.root) < 1e-5) side * exp(found$root) else NA_real_
    }, error = function(problem) NA_real_), 0)
  }
  ends
}
