# statsmodels takes the null model's loss at the interpolated quantile, which is not the least.

imitate_quantreg <- function(data, ..., quantile_type = 1) {
  result <- run_quantreg(data, ...)
  with_formulas(result, list(pseudo_r_squared = pseudo_r_squared(result$model, quantile_type)))
}
