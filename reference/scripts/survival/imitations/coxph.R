# Other programs' conventions for ties, the baseline hazard and the test of proportional hazards.

imitate_coxph <- function(data, ..., transform = NULL, basehaz_centered = NULL, start = NULL,
                          timefix = NULL, approximate_zph = FALSE, baseline_ties = NULL,
                          score_residuals = NULL, plain_concordance = FALSE) {
  call <- with_options(coxph_call(...), timefix = timefix)
  result <- coxph_answer(data, call, transform, basehaz_centered, start)
  fit <- result$model
  imitated <- list()
  if (!is.null(score_residuals) && !is.null(fit$naive.var)) {
    fit$var <- coxph_sandwich(fit, score_residuals)
    imitated <- quantities(fit)[c("se", "p", "hazard_ratio_ci")]
  }
  if (plain_concordance) {
    ends <- survival::Surv(fit$y[, ncol(fit$y) - 1], fit$y[, "status"])
    imitated$concordance <- unname(survival::concordancefit(
      ends, fit$linear.predictors, fit$strata, reverse = TRUE, std.err = FALSE
    )$concordance)
  }
  result$sources[names(imitated)] <- "formula"
  if (!isFALSE(approximate_zph) && !is.null(result$values$zph)) {
    transform <- c(transform, "km")[[1]]
    zph <- coxph_zph(fit, transform, terms = FALSE)
    time <- if (approximate_zph == "lifelines") coxph_lifelines_time(fit, zph, transform) else zph$x
    imitated$zph <- coxph_approximate_zph(fit, time)
    result$sources$zph <- "formula"
  }
  if (identical(baseline_ties, "breslow") && !is.null(result$values$baseline_hazard)) {
    fit$method <- "breslow"
    imitated$baseline_hazard <- coxph_baseline(fit, basehaz_centered)
    result$sources$baseline_hazard <- "converged"
  }
  result$values[names(imitated)] <- imitated
  result$default[names(imitated)] <- NULL
  result
}

# Robust covariance from other score residuals: Breslow's, or those of rows taken one by one in
# order of time, with no ties and no late entry.
coxph_sandwich <- function(fit, kind) {
  other <- fit
  other$method <- "breslow"
  if (kind == "one by one") {
    status <- fit$y[, "status"]
    other$y <- survival::Surv(order(order(fit$y[, ncol(fit$y) - 1], status)), status)
  }
  scores <- as.matrix(stats::residuals(other, "score", weighted = TRUE))
  cluster <- stats::model.frame(fit)[["(cluster)"]]
  crossprod((if (is.null(cluster)) scores else rowsum(scores, cluster)) %*% fit$naive.var)
}

# lifelines reads the Kaplan-Meier curve just after each event, and ranks the events alone.
coxph_lifelines_time <- function(fit, zph, transform) {
  if (transform != "km") return(if (transform == "rank") seq_along(zph$x) else zph$x)
  curve <- survival::survfit(fit$y ~ 1, weights = fit$weights, se.fit = FALSE)
  1 - curve$surv[findInterval(zph$time, curve$time)]
}

# Grambsch and Therneau's (1994) approximation, which takes every event to be equally informative.
# It has a row for each column, and none for the whole model, as lifelines reports it.
coxph_approximate_zph <- function(fit, time) {
  scaled <- as.matrix(stats::residuals(fit, "schoenfeld")) %*%
    (if (is.null(fit$naive.var)) fit$var else fit$naive.var) * fit$nevent
  time <- time - mean(time)
  chisq <- c(time %*% scaled)^2 / (fit$nevent * diag(fit$var) * sum(time^2))
  names(chisq) <- names(stats::coef(fit))
  cbind(chisq = chisq, df = 1, p = stats::pchisq(chisq, 1, lower.tail = FALSE))
}
