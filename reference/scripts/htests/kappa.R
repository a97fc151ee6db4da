include("htests/tables")

KAPPAS <- list(c("kappa", "se", "kappa_ci"), c("weighted_kappa", "weighted_se", "weighted_kappa_ci"))

run_kappa <- function(data, x, y, alpha = NULL, w_exp = 2, levels = NULL, weights = NULL) {
  made <- run_code(data, counts = square_table_call(data, x, y, weights, levels))
  if (max(diag(made$counts)) == sum(made$counts)) {
    default <- values <- read_kappa(made)
    values[unlist(KAPPAS)] <- list(NA_real_, NA_real_, interval_ends(NA_real_))
    open <- wholly_undetermined("Both ratings use one and the same category.", unlist(KAPPAS))
    return(answer(values, made, default, undetermined = list(open)))
  }
  # Older releases of psych have no w.exp, and always square.
  run_code(made, fit = r_call(psych::cohen.kappa, quote(counts), alpha = alpha,
                              w.exp = if (w_exp != 2) w_exp))
  default <- values <- read_kappa(made)
  # psych's variance is a difference of squares, which leaves 1e-17 where the truth is 0.
  exact <- Filter(function(names) !isTRUE(values[[names[2]]] > 1e-7), KAPPAS)
  for (names in exact) values[names[2:3]] <- list(0, interval_ends(values[[names[1]]]))
  zeroed <- unlist(lapply(exact, `[`, 2:3))
  answer(values, made, default, formulas = zeroed, approximations = list(if (length(zeroed)) {
    approximation("psych leaves rounding error in a variance of zero.", zeroed)
  }))
}

read_kappa <- function(made) {
  fit <- made[["fit"]]
  read <- function(estimate, variance, row) {
    stats::setNames(list(estimate, sqrt(max(variance, 0)), interval_ends(fit$confid[row, ])), KAPPAS[[row]])
  }
  c(list(n = sum(made$counts), observed = plain_counts(made$counts)), if (!is.null(fit)) {
    c(read(fit$kappa, fit$var.kappa, 1), read(fit$weighted.kappa, fit$var.weighted, 2))
  })
}
