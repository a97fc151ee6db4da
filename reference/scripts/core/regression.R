# What the regressions share: aliased columns, open cells, and a converged glm.

include("core/limits")
include("readers/glm")

NO_MAXIMUM <- "R's likelihood has no maximum that Newton's method can reach from R's fit."

fitted_rows <- function(model) {
  # Data are never cut down under a subset, so their row names are still their numbers.
  if (!is.null(model$call[["subset"]])) return(as.integer(attr(model$model, "row.names")))
  setdiff(seq_len(NROW(model$fitted.values) + length(model$na.action)), model$na.action)
}

# Marks the columns that depend on earlier ones, as glm.fit does.
aliased_columns <- function(x, weights = rep(1, nrow(x))) {
  pivoted <- qr(x[weights > 0, , drop = FALSE], tol = 1e-11)
  stats::setNames(!seq_len(ncol(x)) %in% pivoted$pivot[seq_len(pivoted$rank)], colnames(x))
}

# Spreads the values of the columns that are not aliased over all columns, with NA for the rest.
with_aliased <- function(values, aliased) {
  replace(stats::setNames(rep(NA_real_, length(aliased)), names(aliased)), !aliased, values)
}

wald_p <- function(coef, se) replace(2 * stats::pnorm(-abs(coef / se)), is.na(coef) | is.na(se), NA)

# An answer in which some values are replaced by formulas of ours, as an imitation needs.
with_formulas <- function(result, values) {
  changed <- Filter(function(name) !identical(values[[name]], result$values[[name]]), names(values))
  result$values[changed] <- values[changed]
  result$sources[changed] <- "formula"
  # The package's default answers another question, so it says nothing about these.
  result$default[changed] <- NULL
  result
}

# Python's coefficients in the order of `labels`, or NULL if R cannot start from them.
start_coef <- function(start, labels) {
  coef <- unlist(start$coef)[labels]
  if (is.numeric(coef) && all(is.finite(coef))) unname(coef)
}

# Polishes a glm from the coefficients `start`. The result is fit_predictors()'s, with the fitted
# means `mu`, and glm's covariance, which is the inverse of the expected information.
converge_glm <- function(x, y, weights, offset, family, start) {
  side <- if (family$family == "binomial") (y == 1) - (y == 0) else -(y == 0)
  likelihood <- function(x, offset, weights) {
    eta <- function(coef) drop(x[[1]] %*% coef) + offset[[1]]
    deviance <- function(coef) sum(family$dev.resids(y, family$linkinv(eta(coef)), weights))
    score <- function(eta) weights * glm_score(family, y, eta)
    list(objective = function(coef) -deviance(coef) / 2,
         gradient = function(coef) crossprod(x[[1]], score(eta(coef))),
         hessian = function(coef, ...) {
           at <- eta(coef)
           crossprod(x[[1]], x[[1]] * drop(jacobian(function(shift) score(at + shift), 0, diag(1), ...)))
         })
  }
  part <- predictor(x, offset, start, function(eta) side)
  with_expected_information(fit_predictors(list(part), weights, likelihood), family)
}

glm_score <- function(family, y, eta) {
  mu <- family$linkinv(eta)
  (y - mu) * family$mu.eta(eta) / family$variance(mu)
}

with_expected_information <- function(fit, family) {
  part <- fit$parts[[1]]
  eta <- linear_predictor(part)
  fit$mu <- ifelse(is.infinite(eta), as.numeric(eta > 0), family$linkinv(eta))
  free <- fit$weights > 0
  rows <- part$x[free, , drop = FALSE]
  seen <- row_spaces(rows, part$whiten)$seen
  fit$covariance <- matrix(0, ncol(rows), ncol(rows))
  if (!ncol(seen)) return(fit)
  information <- (fit$weights * family$mu.eta(eta)^2 / family$variance(fit$mu))[free]
  root <- qr.R(qr(rows %*% seen * sqrt(information), tol = 0))
  fit$covariance <- tcrossprod(seen %*% backsolve(root, diag(ncol(seen))))
  fit
}

# Estimates, standard errors and undetermined cells of one or more fits that share no parameter.
coefficient_table <- function(fits, aliased) {
  gather <- function(pick) unlist(lapply(fits, function(fit) {
    pick(fit)[seq_len(length(fit$estimate) - length(fit$extra))]
  }))
  coef <- unlist(lapply(fits, function(fit) lapply(fit$parts, limiting_coef)))
  open <- gather(function(fit) fit$open | !fit$converged)
  se <- replace(sqrt(abs(gather(function(fit) diag(fit$covariance)))), open, NA)
  list(coef = with_aliased(coef, aliased), se = with_aliased(se, aliased),
       open = names(aliased)[!aliased][open])
}

# The cells that fits leave open. `lost` marks fitted values of which nothing is known, and `also`
# names further quantities that have a cell or a row for each coefficient.
open_cells <- function(fits, open, lost = FALSE, also = character(), reason = NULL) {
  cells <- sapply(c("coef", "se", "p", also), function(name) open, simplify = FALSE)
  if (!all(vapply(fits, `[[`, NA, "converged"))) {
    reason <- NO_MAXIMUM
    cells[c("loglik", "aic", "bic", "fitted")] <- TRUE
  } else if (length(open)) {
    if (is.null(reason) && any(vapply(fits, `[[`, NA, "separated"))) {
      reason <- "Separation: R's likelihood keeps rising as some rows are fitted ever more exactly"
    }
    if (is.null(reason)) reason <- "R's likelihood is flat in some direction"
    reason <- paste0(reason, ", so the data do not fix ", toString(open, width = 200), ".")
    if (any(lost)) cells$fitted <- lost
  } else {
    return(NULL)
  }
  do.call(undetermined, c(list(reason), cells))
}

# glm as its users call it, and converged. `family` is a call, such as quote(binomial("probit")).
# The call's result is named `fit`, and both `default` and `values` are as quantities.glm() gives
# them. `also` names further quantities that have a row for each coefficient.
glm_answer <- function(data, formula, family, weights = NULL, start = NULL, also = character()) {
  made <- run_code(data, fit = glm_call(formula, family, weights))
  answer_from(converged_glm(made$fit, start, also), made)
}

answer_from <- function(arguments, made) do.call(answer, c(arguments, list(call = made)), quote = TRUE)

glm_call <- function(formula, family, weights = NULL, data = quote(data)) {
  r_call(glm, formula_call(formula), family = family, data = data,
         weights = if (!is.null(weights)) as.name(weights), subset = subset_of(formula))
}

# answer()'s arguments for a fitted glm, apart from `call`. `model` is glm's own fit from the
# optimum, or its first where there is none; `model$converged_fit` is converge_glm()'s result.
converged_glm <- function(model, start = NULL, also = character()) {
  default <- quantities(model)
  aliased <- is.na(stats::coef(model))
  x <- stats::model.matrix(model)[, !aliased, drop = FALSE]
  given <- start_coef(start, colnames(x))
  maximise <- function(from) {
    converge_glm(x, model$y, model$prior.weights, model$offset, model$family, from)
  }
  fit <- maximise(if (is.null(given)) stats::coef(model)[!aliased] else given)
  # glm's iterations can overshoot to estimates of 1e15, from which there is no way back.
  if (!fit$converged && is.null(given)) fit <- maximise(numeric(ncol(x)))

  table <- coefficient_table(list(fit), aliased)
  fixed <- !is.na(table$se)
  again <- if (any(fixed)) {
    restart_glm(model, with_aliased(fit$parts[[1]]$coef, aliased), fit$weights > 0)
  }
  values <- if (!is.null(again)) quantities(again)
  gap <- if (is.null(again)) Inf else {
    max(abs(c(values$coef - table$coef, values$se - table$se) / table$se)[fixed])
  }
  if (!length(table$open) && !is.null(again)) model <- again
  # glm cannot hold rows at infinity, and loses digits to nearly collinear columns.
  by_formula <- length(table$open) || !isTRUE(gap < 1e-8)
  if (by_formula) values <- glm_at_limit(model, fit, table)
  # glm, restarted at the optimum, must itself give these errors before its first ones are blamed.
  lagging <- if (!any(fixed) || isTRUE(gap < 1e-5)) {
    approximation("glm takes its standard errors from the step before its last.", WALD_QUANTITIES)
  }
  model$converged_fit <- fit
  list(values = values, default = default, model = model, rows = fitted_rows(model),
       undetermined = list(open_cells(list(fit), table$open, is.na(fit$mu), c("wald_ci", also))),
       approximations = list(lagging), formulas = if (by_formula) setdiff(names(values), c("n", "df")),
       objective = objective(values$loglik, fit$converged,
                             if (!is.null(given)) values$loglik + fit$at_start - fit$value))
}

# The model as glm fits it to the `used` rows from the coefficients `start`, or NULL if it cannot.
restart_glm <- function(model, start, used = TRUE) {
  weights <- stats::model.weights(model$model)
  if (is.null(weights)) weights <- rep(1, length(model$y))
  again <- try(silent = TRUE, suppressWarnings(stats::glm.fit(
    stats::model.matrix(model), stats::model.response(model$model), weights * used,
    replace(start, is.na(start), 0), offset = model$offset, family = model$family
  )))
  if (!is.list(again)) return(NULL)
  renewed <- setdiff(names(again), c("null.deviance", "df.null"))
  model[renewed] <- again[renewed]
  model
}

# quantities.glm() by formulas, for an optimum that glm cannot represent.
glm_at_limit <- function(model, fit, table) {
  response <- stats::model.response(model$model)
  trials <- if (is.matrix(response)) rowSums(response) else rep(1, length(model$y))
  used <- model$prior.weights > 0
  model$aic <- 2 * model$rank +
    model$family$aic(model$y[used], trials[used], fit$mu[used], model$prior.weights[used], 0)
  c(list(n = stats::nobs(model), coef = table$coef, se = table$se, p = wald_p(table$coef, table$se)),
    likelihood_quantities(model),
    list(fitted = as.vector(fit$mu), deviance = -2 * fit$value,
         wald_ci = wald_intervals(table$coef, table$se)))
}

wald_intervals <- function(coef, se) {
  coef + outer(se, stats::qnorm(c(`2.5 %` = 0.025, `97.5 %` = 0.975)))
}
