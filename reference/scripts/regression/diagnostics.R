# How well a regression fits, and how much each row sways it.

include("regression/refit")

SUMS_OF_SQUARES <- alist(
  rss = deviance(fit),
  tss = deviance(null),
  ess = deviance(null) - deviance(fit),
  mean_square_residual = sigma(fit)^2,
  mean_square_total = sigma(null)^2,
  mean_square_model = (deviance(null) - deviance(fit)) / (fit$rank - null$rank),
  condition_number = kappa(qr.R(fit$qr), exact = TRUE)
)
DEVIANCES <- alist(
  deviance = deviance(fit),
  null_deviance = deviance(null),
  pearson_chisq = sum(residuals(fit, "pearson")^2)
)
LIKELIHOOD_RATIOS <- alist(
  loglik_null = c(logLik(null)),
  lr_statistic = deviance(null) - deviance(fit),
  lr_p = pchisq(deviance(null) - deviance(fit), fit$rank - null$rank, lower.tail = FALSE),
  mcfadden = 1 - c(logLik(fit) / logLik(null)),
  cox_snell = 1 - exp((deviance(fit) - deviance(null)) / nobs(fit))
)
INFLUENCE <- alist(leverage = hatvalues(fit), cooks_distance = cooks.distance(fit))
LEAVE_ONE_OUT <- alist(studentized = rstudent(fit), dffits = dffits(fit), dfbetas = dfbetas(fit), covratio = covratio(fit))
BY_FORMULA <- c("ess", "mean_square_model", "pearson_chisq", "lr_statistic", "lr_p", "mcfadden", "cox_snell")

run_diagnostics <- function(data, formula, family = "gaussian", link = NULL, theta = NULL, weights = NULL,
                            null_intercept = NULL, influence = FALSE) {
  fitted <- refit(data, formula, family, link, theta, weights)
  made <- fitted$made
  linear <- !inherits(made$fit, "glm")
  code <- if (influence) {
    c(INFLUENCE, standardized = r_call(rstandard, quote(fit), type = if (!linear) "pearson"), if (linear) LEAVE_ONE_OUT)
  } else {
    suppressWarnings(run_code(made, quote(frame <- model.frame(fit)), null_statement(made$fit, null_intercept)))
    has_likelihood <- family %in% c("binomial", "poisson", "negative.binomial")
    if (linear) SUMS_OF_SQUARES else c(DEVIANCES, if (has_likelihood) LIKELIHOOD_RATIOS)
  }
  suppressWarnings(do.call(run_code, c(list(made), code), quote = TRUE))
  values <- read_diagnostics(made)
  answer(values, made, rows = fitted_rows(made$fit), formulas = BY_FORMULA,
         undetermined = open_diagnostics(made, fitted$ordinary, names(code)))
}

read_diagnostics <- function(made) {
  measures <- c(names(c(SUMS_OF_SQUARES, DEVIANCES, LIKELIHOOD_RATIOS, INFLUENCE, LEAVE_ONE_OUT)), "standardized")
  values <- lapply(mget(intersect(measures, names(made)), made), function(value) {
    if (is.matrix(value)) `rownames<-`(value, NULL) else unname(value)
  })
  c(list(n = stats::nobs(made$fit)), values)
}

# update(fit, . ~ 1) would drop the offsets, and take back the rows that lack a predictor.
null_statement <- function(fit, intercept) {
  if (is.null(intercept)) intercept <- attr(stats::terms(fit), "intercept")
  null <- bquote(lm(model.response(frame) ~ .(as.numeric(intercept)),
                    weights = model.weights(frame), offset = model.offset(frame)))
  if (inherits(fit, "glm")) {
    null <- with_options(null, family = quote(family(fit)), mustart = quote(rep(mean(fitted(fit)), nrow(frame))),
                         epsilon = 1e-12, maxit = 100)
    null[[1]] <- quote(glm)
  }
  call("<-", quote(null), null)
}

open_diagnostics <- function(made, ordinary, measures) {
  open <- function(holds, reason, names) {
    if (isTRUE(holds) && any(names %in% measures)) wholly_undetermined(reason, intersect(names, measures))
  }
  alone <- unname(made$leverage > 1 - 1e-8)
  of_the_response <- c("tss", "mean_square_total", "null_deviance", "loglik_null", "condition_number")
  list(
    open(!ordinary, "The model fits some rows exactly, or ever more so.", setdiff(measures, of_the_response)),
    open(made$fit$rank == made$null$rank, "The model has no more terms than the null model.", c("mean_square_model", "lr_p")),
    open(isFALSE(made$null$converged), "glm does not converge on the null model.", setdiff(measures, c("deviance", "pearson_chisq"))),
    open(made$condition_number > 1e11, "The smallest singular value is mostly rounding error.", "condition_number"),
    open(made$fit$df.residual < 2, "Without any one row, the model fits the rest exactly.", names(LEAVE_ONE_OUT)),
    if (any(alone)) do.call(undetermined, c(
      "A row is fitted exactly, as the only one of its level is, so its influence is 0 / 0.",
      sapply(setdiff(measures, "leverage"), function(name) alone, simplify = FALSE)
    ))
  )
}
