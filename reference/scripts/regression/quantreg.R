# Quantile regression by rq.

include("core/regression")
include("readers/rq")

QUANTILE_ERRORS <- c("se", "statistic", "p", "conf_int")
TIED_ROWS <- "Tied rows lie on the fit, and these errors depend on the side to which they are counted."

run_quantreg <- function(data, formula, tau = 0.5, se = "nid", start = NULL) {
  call <- r_call(quantreg::rq, formula_call(formula), tau = tau, data = quote(data), subset = subset_of(formula))
  made <- suppressWarnings(run_code(data, bquote(fit <- .(call))))
  is_own <- !startsWith(se, "greene")
  suppressWarnings(run_code(made, .may_fail = TRUE, coefficients = if (is_own) {
    bquote(coef(summary(fit, se = .(se))))
  } else {
    bquote(greene_table(fit, iid = .(se == "greene-iid")))
  }))
  fit <- made$fit
  values <- default <- read_quantreg(made)
  failed <- is.null(values$se) || !all(is.finite(values$se) & values$se > 0)
  if (is.null(values$se)) values[QUANTILE_ERRORS[1:3]] <- list(values$coef * NA)
  levels <- c(`2.5 %` = 0.025, `97.5 %` = 0.975)
  values$conf_int <- values$coef + outer(values$se, stats::qt(levels, values$n - length(values$coef)))
  values$pseudo_r_squared <- pseudo_r_squared(fit, type = 1)

  loose <- loose_coefficients(fit)
  given <- start_coef(start, names(values$coef))
  at_start <- if (!is.null(given)) {
    values$loglik - values$n * log(check_loss(fit$y - fit$x %*% given, tau) / fit$rho)
  }
  exact <- fit$rho <= 1e-12 * sum(abs(fit$y))
  open <- if (exact) {
    wholly_undetermined("The model fits every row exactly, so its residuals are only rounding error.",
                        c(QUANTILE_ERRORS, "loglik", "pseudo_r_squared"))
  } else if (length(loose)) {
    undetermined(paste0("Many solutions have the same least loss, so the data do not fix ", toString(loose, width = 200), "."),
                 coef = loose, fitted = TRUE, se = TRUE, statistic = TRUE, p = TRUE, conf_int = TRUE)
  } else if (failed) {
    wholly_undetermined("Ties, or too few rows near this quantile, leave no estimate of the errors.", QUANTILE_ERRORS)
  } else if (se == "greene" && tau != 0.5 && sum(abs(fit$residuals) <= 1e-12 * max(abs(fit$y))) > ncol(fit$x)) {
    wholly_undetermined(TIED_ROWS, QUANTILE_ERRORS)
  }
  answer(values, made, default, rows_used(fit$model, data), list(open), model = fit,
         formulas = if (!is_own) QUANTILE_ERRORS, objective = objective(values$loglik, TRUE, at_start))
}

read_quantreg <- function(made) quantities(made$fit, made$coefficients)

check_loss <- function(residuals, tau) sum(residuals * (tau - (residuals < 0)))

# Koenker and Machado (1999). The quantile of type 1 minimises the loss of a constant.
pseudo_r_squared <- function(fit, type) {
  1 - fit$rho / check_loss(fit$y - stats::quantile(fit$y, fit$tau, type = type), fit$tau)
}

# The coefficients that differ among the solutions. There is only one if as many dual values as
# coefficients lie strictly between 0 and 1. Otherwise a far row of tiny weight pulls each in turn.
loose_coefficients <- function(fit) {
  x <- fit$x
  if (sum(fit$dual > 1e-9 & fit$dual < 1 - 1e-9) >= ncol(x)) return(NULL)
  size <- apply(abs(x), 2, max)
  pulled <- function(j, side) {
    row <- replace(0 * size, j, 1e-7 * size[j])
    suppressWarnings(quantreg::rq.fit.br(rbind(x, row), c(fit$y, side * 1e3 * max(abs(fit$y))), fit$tau))$coefficients[[j]]
  }
  ranges <- vapply(seq_along(size), function(j) abs(pulled(j, 1) - pulled(j, -1)), 0)
  names(stats::coef(fit))[ranges * size > 1e-9 * max(abs(fit$y))]
}

# The sandwich that statsmodels credits to Greene: one Epanechnikov estimate of the residuals'
# density at zero, with Hall and Sheather's bandwidth. A residual of zero takes its side from the dual.
greene_table <- function(fit, iid, above = fit$dual > 1 - fit$tau) {
  e <- as.vector(resid(fit))
  tau <- fit$tau
  h <- quantreg::bandwidth.rq(tau, length(e))
  h <- min(sqrt(mean((fit$y - mean(fit$y))^2)), IQR(e) / 1.34) * (qnorm(tau + h) - qnorm(tau - h))
  density <- mean(0.75 * pmax(1 - (e / h)^2, 0)) / h
  score <- if (iid) sqrt(tau * (1 - tau)) else ifelse(above, tau, 1 - tau)
  se <- sqrt(colSums((fit$x %*% chol2inv(qr.R(qr(fit$x, tol = 0))) * score / density)^2))
  t <- coef(fit) / se
  cbind(Value = coef(fit), se, t, p = 2 * pt(-abs(t), length(e) - length(t)))
}
