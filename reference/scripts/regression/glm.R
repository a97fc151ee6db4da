# Generalised linear models of any family, by glm.

include("core/inference")
include("regression/binomial")

run_glm <- function(data, formula, family = "gaussian", link = NULL, theta = NULL, weights = NULL,
                    start = NULL, ...) {
  made <- first_glm(data, formula, family, link, theta, weights)
  end <- stationary_glm(made$fit, start)
  default <- glm_quantities(made$fit)
  values <- glm_quantities(end$model)
  # The scale must not depend on the start, since runs from two starts are compared.
  gain <- function(deviance) -deviance / (2 * default$dispersion)
  open <- if (!end$converged) {
    wholly_undetermined(paste(
      "R finds no maximum inside the range of the family's means: some rows are fitted ever more",
      "exactly, or lie at the edge of that range."
    ), setdiff(names(values), c("n", "df", "df_residual")))
  }
  result <- answer(
    values, made, default, fitted_rows(made$fit), list(open), model = end$model,
    # A fit that has run away has a dispersion so large that it would hide any gain.
    objectives = -c(default$deviance, values$deviance) / (2 * min(default$dispersion, values$dispersion)),
    objective = objective(gain(values$deviance), end$converged, if (!is.null(end$at_start)) gain(end$at_start)),
    approximations = list(approximation("glm takes its standard errors from the step before its last.",
                                        c(WALD_QUANTITIES, "dispersion"), within = 0.01))
  )
  result <- with_inference(result, switch(made$fit$family$link, logit = "odds_ratio", log = "rate_ratio"), ...)
  given <- list(...)[["dispersion"]]
  if (is.null(given)) return(result)
  with_formulas(result, list(dispersion = if (is.numeric(given)) given else values$deviance / values$df_residual))
}

read_glm <- function(made) utils::modifyList(glm_quantities(made$fit), read_inference(made))

glm_quantities <- function(model) {
  values <- suppressWarnings(quantities(model))
  values$statistic <- values$coef / values$se
  values$df_residual <- stats::df.residual(model)
  values$dispersion <- suppressWarnings(summary(model))$dispersion
  values[setdiff(names(values), "wald_ci")]
}

# Links that can leave the family's range often need a start: here, the mean in every row.
first_glm <- function(data, formula, family, link, theta, weights) {
  described <- if (family == "negative.binomial") r_call(MASS::negative.binomial, theta, link = link) else {
    if (is.null(link)) as.name(family) else call(family, link)
  }
  plain <- glm_call(formula, described, weights)
  if (family == "negative.binomial" && is.null(theta)) {
    plain[[1]] <- quote(MASS::glm.nb)
    plain$family <- NULL
  }
  tryCatch(suppressWarnings(run_code(data, fit = plain)), error = function(failure) {
    frame <- formula_frame(data, formula, drop.unused.levels = TRUE)
    y <- stats::model.response(frame)
    mean <- if (is.matrix(y)) sum(y[, 1]) / sum(y) else mean(if (is.factor(y)) y != levels(y)[1] else y)
    intercept <- attr(stats::model.matrix(attr(frame, "terms"), frame), "assign") == 0
    plain$start <- intercept * signif(eval(if (is.name(described)) call(family) else described)$linkfun(mean), 3)
    # Where the iterations leave the range even so, one step gives a fit to go on from.
    for (maxit in c(100, 1)) {
      plain$maxit <- maxit
      made <- tryCatch(suppressWarnings(run_code(data, fit = plain)), error = function(again) NULL)
      if (!is.null(made)) return(made)
    }
    stop(failure)
  })
}

stationary_glm <- function(model, start) {
  end <- restarted_glm(model, start)
  if (end$converged || !is.null(start)) return(end)
  coef <- tryCatch(suppressWarnings(damped_scoring(model)), error = function(failure) NULL)
  other <- if (!is.null(coef)) restarted_glm(model, list(coef = coef))
  if (isTRUE(other$converged)) other[c("model", "converged")] else end
}

# glm takes a step even if the deviance rises, and so can run away from an ordinary maximum.
damped_scoring <- function(model) {
  x <- stats::model.matrix(model)[, !is.na(stats::coef(model)), drop = FALSE]
  family <- model$family
  y <- model$y
  weights <- model$prior.weights
  eta <- function(coef) drop(x %*% coef) + model_offset(model)
  deviance <- function(coef) sum(family$dev.resids(y, family$linkinv(eta(coef)), weights))
  coef <- qr.coef(qr(x), rep(family$linkfun(stats::weighted.mean(y, weights)), length(y)) - model_offset(model))
  for (round in 1:100) {
    mu <- family$linkinv(eta(coef))
    slope <- family$mu.eta(eta(coef))
    step <- stats::lm.wfit(x, (y - mu) / slope, weights * slope^2 / family$variance(mu))$coefficients
    before <- deviance(coef)
    size <- Find(function(size) isTRUE(deviance(coef + size * step) < before), 2^-(0:20))
    if (is.null(size)) break
    coef <- coef + size * step
  }
  coef
}

# glm stops on the deviance, which is flat at the optimum. It is restarted until its estimates rest.
restarted_glm <- function(model, start) {
  kept <- !is.na(stats::coef(model))
  given <- start_coef(start, names(which(kept)))
  at_start <- if (!is.null(given)) {
    eta <- stats::model.matrix(model)[, kept, drop = FALSE] %*% given + model_offset(model)
    suppressWarnings(sum(model$family$dev.resids(model$y, model$family$linkinv(drop(eta)), model$prior.weights)))
  }
  from <- if (isTRUE(is.finite(at_start))) with_aliased(given, !kept) else stats::coef(model)
  for (round in 1:200) {
    again <- restart_glm(model, from)
    if (is.null(again)) break
    step <- again$linear.predictors - model$linear.predictors
    model <- again
    from <- stats::coef(model)
    if (round > 1 && sum(model$weights * step^2) <= 1e-17 * model$deviance / max(model$df.residual, 1)) break
  }
  # On the way to a limit, a row's weight vanishes while its linear predictor goes on moving.
  inside <- !is.null(again) && !model$boundary && isTRUE(max(abs(step)) < 1e-4 * max(abs(model$linear.predictors)))
  list(model = model, at_start = if (isTRUE(is.finite(at_start))) at_start,
       converged = round < 200 && inside && model$df.residual > 0)
}
