# The two-occasion model that grm_invariance and grm_change share.
include("irt/jags")

# `free` marks the items that have their own parameters at follow-up. `designs` gives the covariates
# of each occasion from the rows used. With `change`, the second occasion's mean is the first's
# plus its own terms.
occasions_fit <- function(data, items, followup, free, merge, formulas, designs, change,
                          priors, draws, warmup, chains, seed) {
  rows <- item_rows(data, c(items, followup), formulas)
  n <- length(rows)
  pairs <- lapply(seq_along(items), function(j) {
    before <- item_answers(data[rows, items[j]], merge)
    after <- item_answers(data[rows, followup[j]], merge)
    # A threshold can be compared only if answers lie on both sides of it at both occasions.
    used <- if (free[j]) intersect(before, after) else c(before, after)
    cbind(item_categories(before, used), item_categories(after, used))
  })
  kept <- !vapply(pairs, function(pair) item_is_constant(c(pair)), TRUE)
  before <- sapply(pairs[kept], function(pair) pair[, 1])
  after <- sapply(pairs[kept], function(pair) pair[, 2])
  items <- items[kept]
  free <- free[kept]
  names <- c(items, followup[kept][free])
  later <- ifelse(free, length(items) + cumsum(free), seq_along(items))

  loadings <- cbind(item_loadings(before), item_loadings(after))
  if (sum(loadings[!free, 1] * loadings[!free, 2]) < 0) loadings[, 2] <- -loadings[, 2]
  loadings <- c(ifelse(free, loadings[, 1], rowSums(loadings)), loadings[free, 2])

  covariates <- data[rows, setdiff(names(data), c(items, followup)), drop = FALSE]
  design <- lapply(designs(covariates), item_standardised)
  z1 <- design[[1]]$z
  z2 <- design[[2]]$z
  x <- list(cbind(z1, 0, 0 * z2), cbind(change * z1, 1, z2))
  fit <- jags_draws(cbind(before, after), c(seq_along(items), later),
                    rep(1:2, each = length(items)), ifelse(loadings < 0, -1, 1), x,
                    priors, draws, warmup, chains, seed)

  coef1 <- draws_in_units(fit$beta[, seq_len(ncol(z1)), drop = FALSE], design[[1]])
  coef2 <- draws_in_units(fit$beta[, ncol(z1) + 1 + seq_len(ncol(z2)), drop = FALSE], design[[2]])
  mean_change <- fit$beta[, ncol(z1) + 1]
  origin <- drop(coef1 %*% design[[1]]$centre)
  intercept <- mean_change + (!change) * origin - drop(coef2 %*% design[[2]]$centre)
  parameters <- draws_of_items(fit, names, origin)
  a <- parameters[, seq_along(names)]
  b <- parameters[, -seq_along(names)]
  drift <- cbind(a[, later[free], drop = FALSE] - a[, which(free), drop = FALSE],
                 b[, fit$owner %in% later[free], drop = FALSE] -
                   b[, fit$owner %in% which(free), drop = FALSE])
  colnames(drift) <- sprintf("drift_%s", c(colnames(a)[which(free)],
                                           colnames(b)[fit$owner %in% which(free)]))
  named <- cbind(parameters, drift, mean_change = mean_change, sd_followup = drop(fit$sigma),
                 correlation = drop(fit$rho))
  if (length(formulas)) {
    named <- cbind(named, draws_of_effects(coef1, design[[1]], "baseline"),
                   draws_of_effects(cbind(`(Intercept)` = intercept, coef2), design[[2]],
                                    if (change) "change" else "followup"))
  }
  answer(list(n = n, posterior = draws_summary(named, chains)),
         jags_call(draws, warmup, chains), rows = rows)
}

# Marks the items that are named, by their column at either occasion.
occasions_named <- function(chosen, items, followup) items %in% chosen | followup %in% chosen
