# Errors from the observed information of the coefficients and variances together. Inverted in
# blocks, it is lmer's covariance plus what the coefficients inherit from theta.
imitate_lmer <- function(data, ..., information) {
  result <- run_lmer(data, ...)
  values <- result$values
  fit <- result$model$fit
  kept <- !is.na(values$coef)
  se <- values$se
  if (!result$model$singular) se[kept] <- sqrt(se[kept]^2 + rowSums(result$model$moves$coef^2))
  values$p[kept] <- if (inherits(fit, "lmerModLmerTest")) {
    2 * stats::pt(-abs(values$coef / se)[kept], stats::coef(summary(fit))[, "df"])
  } else {
    normal_p(values$coef, se)[kept]
  }
  values$conf_int[] <- values$coef + outer(se, stats::qnorm(c(0.025, 0.975)))
  values$se <- se
  changed <- c("se", "p", "conf_int")
  result$values <- values
  result$default[changed] <- NULL
  result$sources[changed] <- "formula"
  # On the boundary the slope does not vanish, so this information depends on how it is written.
  if (result$model$singular) result$undetermined[[1]]$cells[changed] <- TRUE
  result
}
