run_p_adjust <- function(data, p, method = NULL, n = NULL, by = NULL, alpha = 0.05) {
  adjustment_answer(data, p, r_call(p.adjust, quote(p), method = method, n = n), by, alpha)
}

read_p_adjust <- function(made) {
  list(n = sum(!is.na(made$p)), adjusted = as.numeric(made$adjusted), reject = as.integer(made$reject))
}

# `adjust` is code for the adjustment of one family, `p`.
adjustment_answer <- function(data, p, adjust, by, alpha, formulas = NULL) {
  if (!is.null(by)) adjust <- bquote(ave(p, .(column_call(by)), FUN = function(p) .(adjust)))
  # Rounding must not decide a p-value that equals alpha.
  made <- run_code(data, bquote(p <- as.numeric(.(column_call(p)))), adjusted = adjust,
                   bquote(reject <- !is.na(adjusted) & signif(adjusted, 13) <= .(alpha)))
  answer(read_p_adjust(made), made, formulas = formulas)
}
