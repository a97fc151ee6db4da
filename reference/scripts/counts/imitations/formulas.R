# Puts another library's definitions, by our formulas, in place of a package's quantities.

include("core/regression")

# `covariance` begins with the coefficients that are not aliased.
with_covariance <- function(result, covariance) {
  coef <- result$values$coef
  se <- result$values$se
  se[!is.na(coef)] <- sqrt(diag(covariance))[seq_len(sum(!is.na(coef)))]
  with_formulas(result, list(se = se, p = wald_p(coef, se)))
}
