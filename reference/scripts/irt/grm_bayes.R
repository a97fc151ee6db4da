include("irt/jags")

run_grm_bayes <- function(data, items = NULL, formula = NULL, merge = NULL, priors = NULL,
                          draws = 1000, warmup = 300, chains = 4, seed = 1) {
  study <- r_call(one_occasion_study, quote(data), items = items, formula = formula, merge = merge)
  jags_answer(data, study, quote(one_occasion_draws(study, samples)), priors, draws, warmup, chains,
              seed)
}

read_grm_bayes <- read_posterior

one_occasion_study <- function(data, ...) {
  prepared <- item_one_occasion(data, ...)
  y <- prepared$y
  jags_study(prepared[c("rows", "design")], y, seq_len(ncol(y)), rep(1, ncol(y)), item_loadings(y),
             list(prepared$design$z))
}

one_occasion_draws <- function(study, samples) {
  design <- study$design
  coef <- draws_in_units(samples$beta[, seq_len(ncol(design$z)), drop = FALSE], design)
  cbind(draws_of_items(samples, study$owner, colnames(study$y), drop(coef %*% design$centre)),
        draws_of_effects(coef, design, "coef"))
}
