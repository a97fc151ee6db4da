# Takes a Cox model to convergence, by coxph's own steps.

include("core/regression")

# coxph's own Newton steps go on from its fit, or from Python's `start`. A coefficient is `open` if
# it still moves when the likelihood no longer rises.
coxph_converge <- function(first, refit, start) {
  coef <- stats::coef(first)
  if (!length(coef)) return(list(fit = first, converged = TRUE, aliased = logical()))
  # On the way to infinity a column can become singular, so aliasing is judged at zero.
  null <- if (anyNA(coef)) refit(iter.max = 0, robust = FALSE)
  aliased <- stats::setNames(if (is.null(null)) is.na(coef) else diag(null$var) == 0, names(coef))
  if (all(aliased)) return(list(fit = first, converged = TRUE, aliased = aliased))
  from <- function(coef) replace(coef, is.na(coef), 0)
  given <- start_coef(start, names(coef)[!aliased])
  init <- from(if (is.null(given)) coef else with_aliased(given, aliased))
  # A fit that ran far out is repeated from zero, since coxph forgets where a singular column was.
  lost <- any(is.na(coef) & !aliased)
  fit <- refit(init = if (lost) 0 * init else init, eps = 1e-11, iter.max = 60)
  at_start <- if (!is.null(given)) fit$loglik[1]
  spread <- apply(first$x, 2, function(x) diff(range(x)))
  moved <- abs(stats::coef(fit) - init) * spread
  level <- fit$loglik[2]
  if (!isTRUE(all(moved[!aliased] < 1e-3))) {
    further <- tryCatch(refit(init = from(stats::coef(fit)), eps = 1e-11, iter.max = 2),
                        error = function(e) NULL)
    moved <- if (is.null(further)) NA * moved else abs(stats::coef(further) - stats::coef(fit)) * spread
    level <- if (is.null(further) || anyNA(moved[!aliased])) NA else further$loglik[2]
  }
  naive <- if (is.null(fit$naive.var)) fit$var else fit$naive.var
  # A coefficient whose information has all gone has no reason to move.
  vague <- sqrt(diag(naive) * mean(c(fit$weights, if (is.null(fit$weights)) 1))) * spread > 1e4
  # Far enough out the gradient underflows, and the steps stop.
  stranded <- (vague | diag(naive) == 0) & abs(stats::coef(fit) - init) * spread > 1
  still <- is.na(moved) | moved >= 1e-3 | stranded %in% TRUE
  open <- !aliased & (still | (any(still & !aliased) & vague))
  # Everything that coxph computes at its starting values belongs at zero.
  fit[c("score", "rscore")] <- first[c("score", "rscore")]
  converged <- isTRUE(abs(level - fit$loglik[2]) < 1e-7)
  fit$loglik[1] <- first$loglik[1]
  list(fit = fit, aliased = aliased, open = names(coef)[open], at_start = at_start,
       converged = converged)
}

coxph_undetermined <- function(optimum, values, extras) {
  if (!length(optimum$open) && optimum$converged) {
    singular <- extras && is.null(values$zph) && !all(optimum$aliased)
    reason <- "cox.zph finds its information matrix singular: there are too few event times."
    return(list(if (singular) undetermined(reason, zph = TRUE)))
  }
  open <- if (optimum$converged) optimum$open else TRUE
  reason <- paste0("Monotone likelihood: coxph's steps go on moving ",
                   toString(optimum$open, width = 200), " when the likelihood no longer rises.")
  cells <- list(coef = open, se = open, se_naive = open, p = open, hazard_ratio = open,
                hazard_ratio_ci = open, tests = "wald", fitted = TRUE, concordance = TRUE,
                se_concordance = TRUE, zph = TRUE, baseline_hazard = TRUE)
  if (!optimum$converged) {
    cells[c("loglik", "aic", "bic", "residuals")] <- TRUE
    cells$tests <- c("wald", "likelihood ratio")
  }
  list(do.call(undetermined, c(list(reason), cells)))
}
