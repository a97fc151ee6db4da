# `df` imitates code that counts the degrees of freedom otherwise.
imitate_hosmer_lemeshow <- function(data, ..., df) {
  result <- run_hosmer_lemeshow(data, ...)
  with_formulas(result, list(df = df, p = stats::pchisq(result$values$statistic, df, lower.tail = FALSE)))
}
