# Other programs' estimators of the scale and the working correlation, and model-based errors.
#
# moments  "corrected" takes the number of coefficients from each divisor (Liang and Zeger, 1986).
#          "lag-one" and "least-squares" do so for the scale, and estimate an autocorrelation
# errors   "naive", or "naive-unit" with the scale held at 1
imitate_gee <- function(data, ..., moments = NULL, errors = NULL) {
  result <- run_gee(data, ...)
  made <- result$call
  fit <- made$fit
  values <- result$values
  if (!is.null(moments)) {
    if (!is.null(values$correlation)) {
      run_code(made, bquote(solved <- gee_with_estimator(fit, quote(.(result$model$call)), .(moments))),
               fit = quote(solved$fit), correlation = quote(c(correlation = solved$alpha)))
      solved <- made$solved
      fit <- made$fit
      values <- quantities(fit)
      values$correlation <- solved$alpha
      values$fitted <- values$fitted[result$model$order]
      result$undetermined <- Filter(length, list(gee_undetermined(fit, values, solved$converged)))
    }
    run_code(made, scale = quote(c(scale = weighted.mean(pearson(fit)^2, fit$prior.weights)) *
                                   length(fit$y) / (length(fit$y) - length(coef(fit)))))
    values$scale <- unname(made$scale)
  }
  if (!is.null(errors)) {
    scale <- if (errors == "naive") values$scale else 1
    values$se[] <- sqrt(diag(fit$geese$vbeta.naiv) / fit$geese$gamma * scale)
    values$p <- 2 * stats::pnorm(-abs(values$coef / values$se))
    values$conf_int[] <- values$coef + outer(values$se, stats::qnorm(c(0.025, 0.975)))
    values <- with_gee_ratios(values, fit$family)
  }
  result$sources[names(values)[!mapply(identical, values, result$values[names(values)])]] <- "formula"
  # The fit is printed last, since its summary lowers R's digits.
  made$.results <- rev(made$.results)
  result$values <- values
  result
}

pearson <- function(fit) {
  mu <- as.vector(stats::fitted(fit))
  (fit$y - mu) / sqrt(fit$family$variance(mu))
}

# Alternates between the estimator and geeglm with the correlation held fixed.
gee_with_estimator <- function(fit, call, moments) {
  made <- parent.frame()
  stopifnot(fit$corstr == if (moments == "corrected") "exchangeable" else "ar1")
  sizes <- fit$geese$clusz
  size <- rep(sizes, sizes)
  later <- size - sequence(sizes)
  first <- rep(seq_along(later), later)
  lag <- sequence(later)
  estimate <- function(r, alpha) {
    p <- length(stats::coef(fit))
    products <- r[first] * r[first + lag]
    weights <- (1 - alpha^2) / (1 - alpha^(2 * lag))
    switch(moments,
      corrected = sum(products) / (length(lag) - p) / (sum(r^2) / (length(r) - p)),
      "lag-one" = sum((products / (size[first] - 1))[lag == 1]) / sum((r^2 / size)[size > 1]),
      "least-squares" = stats::optimize(function(a) sum(weights * (r[first + lag] - a^lag * r[first])^2),
                                        c(-1, 1), tol = 1e-10)$minimum)
  }
  alpha <- unname(fit$geese$alpha)
  call$corstr <- "fixed"
  for (i in 1:60) {
    before <- alpha
    alpha <- estimate(pearson(fit), alpha)
    if (converged <- i > 1 && abs(alpha - before) < 1e-7) break
    call$zcor <- if (moments == "corrected") rep(alpha, length(lag)) else alpha^lag
    fit <- eval(call, made)
  }
  list(fit = fit, alpha = alpha, converged = converged && fit$geese$error == 0)
}
