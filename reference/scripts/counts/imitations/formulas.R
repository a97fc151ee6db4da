# Puts another library's definitions, by our formulas, in place of a package's quantities.

with_formulas <- function(result, values) {
  result$values[names(values)] <- values
  result$sources[names(values)] <- "formula"
  # The package's default answers another question, so it says nothing about these.
  result$default[names(values)] <- NULL
  result
}

# `covariance` begins with the coefficients that are not aliased.
with_covariance <- function(result, covariance) {
  coef <- result$values$coef
  se <- result$values$se
  se[!is.na(coef)] <- sqrt(diag(covariance))[seq_len(sum(!is.na(coef)))]
  with_formulas(result, list(se = se, p = wald_p(coef, se)))
}
