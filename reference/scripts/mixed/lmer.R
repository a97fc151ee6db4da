# A linear mixed model by lme4::lmer, run to convergence.

include("core/polish")
include("readers/lmerMod")

run_lmer <- function(data, formula, reml = NULL, ddf = "satterthwaite", start = NULL) {
  call <- r_call(lme4::lmer, formula_call(formula), data = quote(data), REML = reml, subset = subset_of(formula))
  plain <- call
  if (ddf == "satterthwaite") call[[1]] <- quote(lmerTest::lmer)
  made <- run_code(data, fit = call)
  refit <- function(call, theta) {
    control <- lme4::lmerControl(optimizer = NULL, calc.derivs = FALSE)
    call[c("start", "control")] <- list(list(theta = theta), control)
    suppressMessages(suppressWarnings(eval(call, made)))
  }
  plain_deviance <- as.call(c(as.list(plain), devFunOnly = TRUE))
  deviance <- suppressMessages(suppressWarnings(eval(plain_deviance, made)))
  given <- lmer_start(made$fit, start)
  top <- lmer_optimum(deviance, made$fit, given)
  fit <- refit(call, top$estimate)
  values <- read_lmer(list(fit = fit))
  singular <- lme4::isSingular(fit)
  moves <- lmer_moves(deviance, fit, top, singular)
  errors <- variance_errors(fit, moves, values)
  at_start <- if (!is.null(given)) lmer_loglik_at(refit(plain, given), start)
  answer(c(values, errors), made, read_lmer(made),
         rows_used(stats::model.frame(fit), data),
         list(lmer_undetermined(top, values, singular)), formulas = if (ddf != "satterthwaite") "p",
         model = list(fit = fit, moves = moves, singular = singular),
         objective = objective(values$loglik, top$converged, at_start))
}

read_lmer <- function(made) {
  values <- quantities(made$fit)
  if (is.null(values[["p"]])) values$p <- normal_p(values$coef, values$se)
  values
}

normal_p <- function(coef, se) replace(2 * stats::pnorm(-abs(coef / se)), is.na(coef), NA)

# Newton's method on lmer's own deviance, in theta: the Cholesky factors of the random effects'
# covariances, relative to the residual variance.
lmer_optimum <- function(deviance, fit, given) {
  theta <- if (is.null(given)) unname(lme4::getME(fit, "theta")) else given
  loglik <- function(theta) tryCatch(-deviance(theta) / 2, error = function(e) -Inf)
  basis <- probed_basis(theta, loglik)
  gradient <- function(theta) {
    solve(t(basis), drop(jacobian(loglik, theta, basis, step = 5e-4, rough = TRUE)), tol = 0)
  }
  top <- polish(theta, loglik, gradient, basis, step = 0.02)
  # A column's sign is free, and lmer wants its diagonal cell to be positive.
  diagonal <- lme4::getME(fit, "lower") == 0
  signs <- ifelse(top$estimate[diagonal] < 0, -1, 1)[cumsum(diagonal)]
  top$estimate <- top$estimate * signs
  top$covariance <- top$covariance * tcrossprod(signs)
  top
}

# A lower-triangular matrix for each random term, from their cells in lmer's order.
triangles <- function(cells, fit) {
  sizes <- lengths(lme4::getME(fit, "cnms"))
  Map(function(size, own) replace(diag(size), lower.tri(diag(size), diag = TRUE), own),
      sizes, split(cells, rep(seq_along(sizes), sizes * (sizes + 1) / 2)))
}

# Python's variances as theta, or NULL if R cannot start from them.
lmer_start <- function(fit, start) {
  relative <- unlist(start$variance)[variance_labels(fit)] / unlist(start$residual_variance)
  if (!length(relative) || !all(is.finite(relative))) return(NULL)
  # A hair on the diagonal lets a singular block through.
  root <- function(block) t(chol(t(block) + diag(diag(block) * 1e-12 + 1e-300, nrow(block))))
  tryCatch(lower_triangles(lapply(triangles(relative, fit), root)), error = function(e) NULL)
}

# The observations that the residual variance rests on.
residual_df <- function(fit) stats::nobs(fit) - lme4::isREML(fit) * length(lme4::fixef(fit))

# The log-likelihood at all of Python's estimates, from a fit that was held at its theta.
lmer_loglik_at <- function(fit, start) {
  best <- lme4::fixef(fit)
  gap <- if (is.null(start$coef)) 0 * best else unlist(start$coef)[names(best)] - best
  ratio <- stats::sigma(fit)^2 / unlist(start$residual_variance)
  misfit <- sum((lme4::getME(fit, "RX") %*% gap)^2) / unlist(start$residual_variance)
  value <- as.numeric(stats::logLik(fit)) - (residual_df(fit) * (ratio - 1 - log(ratio)) + misfit) / 2
  if (is.finite(value)) value
}

# How the estimates move when theta moves by one standard error, in each independent direction.
# At a variance of zero the slope is zero, so there the whole step is taken.
lmer_moves <- function(deviance, fit, top, singular) {
  state <- environment(deviance)
  estimates <- function(theta) {
    deviance(theta)
    residual <- (state$resp$wrss() + state$pp$sqrL(1)) / residual_df(fit)
    c(state$pp$beta(1), residual * c(lower_triangles(lapply(triangles(theta, fit), tcrossprod)), 1))
  }
  spread <- eigen(replace(top$covariance, !is.finite(top$covariance), 0), symmetric = TRUE)
  basis <- sweep(spread$vectors, 2, sqrt(pmax(spread$values, 0)), "*")
  moves <- if (singular) {
    apply(basis, 2, function(step) estimates(top$estimate + step) - estimates(top$estimate))
  } else {
    jacobian(estimates, top$estimate, basis, rough = TRUE)
  }
  is_coef <- seq_len(nrow(moves)) <= length(lme4::fixef(fit))
  list(coef = moves[is_coef, , drop = FALSE], variance = moves[!is_coef, , drop = FALSE])
}

# lmer gives no errors for its variances. These, by the delta method, say how large a gap is.
variance_errors <- function(fit, moves, values) {
  variances <- c(values$variance, values$residual_variance)
  se <- sqrt(2 * variances^2 / residual_df(fit) + rowSums(moves$variance^2))
  list(se_variance = se[-length(se)], se_residual_variance = unname(se[length(se)]))
}

lmer_undetermined <- function(top, values, singular) {
  if (singular) {
    return(undetermined(paste(
      "The fit is singular: a variance is zero, or random effects are perfectly correlated.",
      "The data do not support all of the random terms."
    ), se_variance = TRUE))
  }
  if (!top$converged || any(top$open)) {
    wholly_undetermined("lmer's likelihood has no single maximum, so the data do not fix the variances.",
                        c("variance", "residual_variance", "fitted"))
  }
}
