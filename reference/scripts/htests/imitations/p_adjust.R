# Sidak's adjustments, which statsmodels has and p.adjust has not.

imitate_p_adjust <- function(data, p, sidak, method = NULL, n = NULL, by = NULL, alpha = 0.05) {
  adjust <- r_call(sidak_adjust, quote(p), step_down = sidak == "step-down", n = n)
  adjustment_answer(data, p, adjust, by, alpha, c("adjusted", "reject"))
}

sidak_adjust <- function(p, step_down, n = sum(!is.na(p))) {
  rising <- order(p, na.last = NA)
  tests <- n - step_down * (seq_along(rising) - 1)
  replace(p, rising, cummax(-expm1(tests * log1p(-p[rising]))))
}
