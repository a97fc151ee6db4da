# statsmodels' sequential table takes the terms' sums of squares without the weights.

imitate_anova <- function(data, formula, ..., weights = NULL, unweighted_terms = FALSE) {
  result <- run_anova(data, formula, ..., weights = weights)
  if (!unweighted_terms) return(result)
  terms <- run_anova(data, with_subset(formula, as.numeric(result$rows)), ...)$values
  f <- terms$mean_sq / (result$values$residual_sum_sq / result$values$df_residual)
  with_formulas(result, list(sum_sq = terms$sum_sq, mean_sq = terms$mean_sq, statistic = f,
                             p = stats::pf(f, terms$df, result$values$df_residual, lower.tail = FALSE)))
}
