# Names the draws from JAGS and summarises them.

# Discriminations and thresholds. `origin` is the mean trait, which JAGS took as zero.
draws_of_items <- function(samples, owner, names, origin) {
  b <- samples$cut / samples$a[, owner, drop = FALSE] + origin
  colnames(b) <- sprintf("b[%s,%d]", names[owner], sequence(tabulate(owner)))
  cbind(`colnames<-`(samples$a, sprintf("a[%s]", names)), b)
}

# Coefficients in the covariates' own units, from those of the standardised columns.
draws_in_units <- function(beta, design) {
  `colnames<-`(t(t(beta) / design$spread), colnames(design$z))
}

# The coefficients, then the difference between every two levels of each factor.
draws_of_effects <- function(coef, design, part) {
  effects <- coef
  for (term in names(design$codings)) {
    coding <- design$codings[[term]]
    if (!all(colnames(coding) %in% colnames(coef))) next
    levels <- coef[, colnames(coding), drop = FALSE] %*% t(coding)
    pairs <- combn(nrow(coding), 2)
    contrasts <- levels[, pairs[2, ], drop = FALSE] - levels[, pairs[1, ], drop = FALSE]
    colnames(contrasts) <- sprintf("%s: %s - %s", term, rownames(coding)[pairs[2, ]],
                                   rownames(coding)[pairs[1, ]])
    effects <- cbind(effects, contrasts)
  }
  `colnames<-`(effects, sprintf("%s[%s]", part, colnames(effects)))
}

# One row per parameter, with the Monte Carlo error of each summary from coda's effective sizes.
draws_summary <- function(draws, chains) {
  effective <- function(x) min(unname(coda::effectiveSize(as.numeric(x))), length(x))
  as.data.frame(t(apply(draws, 2, function(x) {
    q <- unname(quantile(x, c(0.01, 0.025, 0.05, 0.95, 0.975, 0.99)))
    z <- (x - mean(x)) / sd(x)
    scores <- qnorm(ppoints(length(x)))[rank(x, ties.method = "first")]
    tail <- min(effective(x <= q[2]), effective(x <= q[5]))
    # A quantile's error is that of its tail probability, over the density there.
    per_density <- sqrt(0.025 * 0.975 / tail) / 0.04
    c(mean = mean(x), sd = sd(x), lower = q[2], upper = q[5], mcse = sd(x) / sqrt(effective(z)),
      ess_bulk = effective(scores), rhat = draws_split_rhat(scores, chains), ess_tail = tail,
      mcse_sd = sd(x) * sd(z^2) / (2 * sqrt(effective(z^2))),
      mcse_lower = per_density * (q[3] - q[1]), mcse_upper = per_density * (q[6] - q[4]))
  })))
}

draws_split_rhat <- function(x, chains) {
  x <- matrix(x, ncol = chains)
  half <- nrow(x) %/% 2
  halves <- cbind(head(x, half), tail(x, half))
  sqrt((half - 1) / half + var(colMeans(halves)) / mean(apply(halves, 2, var)))
}
