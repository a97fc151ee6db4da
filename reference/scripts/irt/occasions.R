# The two-occasion model that grm_invariance and grm_change share.
include("irt/jags")

# The `drifting` items have their own parameters at follow-up. In models 1 and 2, the second
# occasion's mean is the first's plus its own terms.
two_occasion_study <- function(data, items, followup, drifting, formula = NULL,
                               followup_formula = NULL, model = 3, merge = NULL) {
  free <- items %in% drifting
  rows <- item_rows(data, c(items, followup), c(formula, followup_formula))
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
  first <- second <- item_design(formula, covariates)
  if (!is.null(followup_formula)) {
    second <- item_design(followup_formula, covariates)
    if (model != 3) {
      first$x[] <- second$x - first$x
      second <- first
    }
  }
  design <- lapply(list(first, second), item_standardised)
  z1 <- design[[1]]$z
  z2 <- design[[2]]$z
  jags_study(list(rows = rows, design = design, names = names, free = free, later = later,
                  change = model != 3, explained = length(c(formula, followup_formula)) > 0),
             cbind(before, after), c(seq_along(items), later), rep(1:2, each = length(items)),
             loadings, list(cbind(z1, 0, 0 * z2), cbind((model != 3) * z1, 1, z2)))
}

two_occasion_draws <- function(study, samples) {
  design <- study$design
  sizes <- c(ncol(design[[1]]$z), 1, ncol(design[[2]]$z))
  beta <- function(part) samples$beta[, rep(1:3, sizes) == part, drop = FALSE]
  coef1 <- draws_in_units(beta(1), design[[1]])
  coef2 <- draws_in_units(beta(3), design[[2]])
  mean_change <- drop(beta(2))
  origin <- drop(coef1 %*% design[[1]]$centre)
  intercept <- mean_change + (!study$change) * origin - drop(coef2 %*% design[[2]]$centre)
  parameters <- draws_of_items(samples, study$owner, study$names, origin)
  # Each column's set of parameters, for the discriminations and then the thresholds.
  set <- c(seq_along(study$names), study$owner)
  before <- parameters[, set %in% which(study$free), drop = FALSE]
  drift <- parameters[, set %in% study$later[study$free], drop = FALSE] - before
  colnames(drift) <- sprintf("drift_%s", colnames(before))
  named <- cbind(parameters, drift, mean_change = mean_change, sd_followup = drop(samples$sigma),
                 correlation = drop(samples$rho))
  if (!study$explained) return(named)
  cbind(named, draws_of_effects(coef1, design[[1]], "baseline"),
        draws_of_effects(cbind(`(Intercept)` = intercept, coef2), design[[2]],
                         if (study$change) "change" else "followup"))
}

# Marks the items that are named, by their column at either occasion.
occasions_named <- function(chosen, items, followup) items %in% chosen | followup %in% chosen
