# statsmodels takes the null model's loss at the interpolated quantile, which is not the least.
# It counts a row that lies on the fit to the side that it is on at its own estimates, `sides_at`.

include("core/inference")

imitate_quantreg <- function(data, ..., quantile_type = 1, sides_at = NULL) {
  result <- run_quantreg(data, ...)
  is_tied <- vapply(result$undetermined, function(open) open$reason == TIED_ROWS, NA)
  if (!is.null(sides_at) && any(is_tied)) {
    fit <- result$model
    on_fit <- abs(fit$residuals) <= 1e-12 * max(abs(fit$y))
    above <- ifelse(on_fit, drop(fit$y - fit$x %*% unlist(sides_at)), fit$residuals) > 0
    result$df <- nrow(fit$x) - ncol(fit$x)
    result <- with_wald_errors(result, greene_table(fit, FALSE, above)[, "se"])
    result$undetermined <- result$undetermined[!is_tied]
  }
  with_formulas(result, list(pseudo_r_squared = pseudo_r_squared(result$model, quantile_type)))
}
