include("htests/tables")

run_kappa <- function(data, x, y, alpha = 0.05, w_exp = 2, levels = NULL, weights = NULL) {
  counts <- square_table(data, x, y, weights, levels)
  # Older releases of psych have no w.exp, and always square.
  options <- c(list(alpha = alpha), if (w_exp != 2) list(w.exp = w_exp))
  call <- call_with(quote(psych::cohen.kappa), table_call(c(x, y), weights), options, list(0.05, 2)[seq_along(options)])
  values <- list(n = sum(counts), observed = plain_counts(counts))
  names <- c("kappa", "se", "kappa_ci", "weighted_kappa", "weighted_se", "weighted_kappa_ci")
  if (max(diag(counts)) == sum(counts)) {
    values[names] <- list(NA_real_, NA_real_, interval_ends(c(NA_real_, NA_real_)))
    open <- wholly_undetermined("Both ratings use one and the same category.", names)
    return(answer(values, call, undetermined = list(open)))
  }
  fit <- do.call(psych::cohen.kappa, c(list(counts), options))
  read <- function(estimate, variance, ends) {
    # psych's variance is a difference of squares, which leaves 1e-17 where the truth is 0.
    if (variance > 1e-14) return(list(estimate, sqrt(variance), interval_ends(ends)))
    list(estimate, 0, interval_ends(c(estimate, estimate)))
  }
  values[names] <- c(read(fit$kappa, fit$var.kappa, fit$confid[1, ]),
                     read(fit$weighted.kappa, fit$var.weighted, fit$confid[2, ]))
  answer(values, call)
}
