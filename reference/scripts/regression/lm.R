# Linear regression by lm.

include("core/inference")
include("readers/lm")

F_TEST <- c("f_statistic", "f_p")

run_lm <- function(data, formula, weights = NULL, count_variance = TRUE, ...) {
  made <- run_code(data, fit = lm_call(formula, weights))
  if (!count_variance) run_code(made, criteria = quote(
    c(df = fit$rank, aic = AIC(fit) - 2, bic = BIC(fit) - log(nobs(fit)))
  ))
  values <- read_lm(made)
  result <- answer(values, made, values, fitted_rows(made$fit), model = made$fit, formulas = names(made$criteria),
                   undetermined = list(exact_fit(made$fit, names(values))))
  if (!...length()) return(result)
  result <- with_inference(result, NULL, ...)
  if (is.null(list(...)$vcov) || is.null(values$f_p)) result else with_robust_f(result, ...)
}

lm_call <- function(formula, weights = NULL) {
  r_call(lm, formula_call(formula), data = quote(data), weights = if (!is.null(weights)) as.name(weights),
         subset = subset_of(formula))
}

read_lm <- function(made) {
  values <- utils::modifyList(quantities(made$fit), c(read_inference(made), as.list(made$criteria)))
  if (is.null(made$tests)) values else values[!names(values) %in% F_TEST]
}

exact_fit <- function(model, quantities) {
  size <- sum(stats::weighted.residuals(model)^2) / sum(model$effects^2)
  if (model$df.residual > 0 && isTRUE(size > 1e-24)) return(NULL)
  open <- c("se", "statistic", "p", "conf_int", "sigma", F_TEST, "loglik", "aic", "bic", "r_squared",
            "adj_r_squared")
  result <- wholly_undetermined("The model fits every row exactly, so its residuals are only rounding error.",
                                intersect(open, quantities))
  # So is a coefficient that should be 0, which has no standard error to be measured against.
  part <- colSums(stats::model.matrix(model)^2) * stats::coef(model)^2
  zero <- names(which(part <= 1e-24 * sum(model$fitted.values^2)))
  if (length(zero) && "coef" %in% quantities) result$cells$coef <- zero
  result
}

# The Wald test of all slopes. summary's F assumes what robust errors do not.
with_robust_f <- function(result, cluster = NULL, cluster_df = FALSE, ...) {
  made <- result$call
  slopes <- setdiff(rownames(made$covariance), "(Intercept)")
  t <- (result$values$coef / result$values$se)[slopes]
  correlation <- suppressWarnings(stats::cov2cor(made$covariance[slopes, slopes, drop = FALSE]))
  f <- tryCatch(sum(t * solve(correlation, t, tol = 1e-12)) / length(t), error = function(e) NA_real_)
  df <- if (cluster_df) cluster_count(made$data, result$rows, cluster) - 1 else made$fit$df.residual
  if (is.na(f)) result$undetermined <- c(result$undetermined, list(wholly_undetermined(
    "The robust covariance is singular, as with fewer clusters than slopes, so there is no F test.", F_TEST
  )))
  with_formulas(result, list(f_statistic = f, f_p = stats::pf(f, length(t), df, lower.tail = FALSE)))
}
