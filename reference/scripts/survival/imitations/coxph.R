# Other programs' conventions for ties, the baseline hazard and the test of proportional hazards.

imitate_coxph <- function(data, ..., transform = NULL, basehaz_centered = NULL, start = NULL,
                          timefix = NULL, approximate_zph = FALSE, baseline_ties = NULL) {
  call <- with_options(coxph_call(...), timefix = timefix)
  result <- coxph_answer(data, call, transform, basehaz_centered, start)
  fit <- result$model
  imitated <- list()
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

# lifelines reads the Kaplan-Meier curve just after each event, and ranks the events alone.
coxph_lifelines_time <- function(fit, zph, transform) {
  if (transform != "km") return(if (transform == "rank") seq_along(zph$x) else zph$x)
  curve <- survival::survfit(fit$y ~ 1)
  1 - curve$surv[findInterval(zph$time, curve$time)]
}

# Grambsch and Therneau's (1994) approximation, which takes every event to be equally informative.
# It has a row for each column, and none for the whole model, as lifelines reports it.
coxph_approximate_zph <- function(fit, time) {
  scaled <- as.matrix(stats::residuals(fit, "schoenfeld")) %*% fit$var * fit$nevent
  time <- time - mean(time)
  chisq <- c(time %*% scaled)^2 / (fit$nevent * diag(fit$var) * sum(time^2))
  names(chisq) <- names(stats::coef(fit))
  cbind(chisq = chisq, df = 1, p = stats::pchisq(chisq, 1, lower.tail = FALSE))
}
