include("irt/jags")

run_grm_bayes <- function(data, items = NULL, formula = NULL, merge = NULL, priors = NULL,
                          draws = 1000, warmup = 300, chains = 4, seed = 1) {
  prepared <- item_one_occasion(data, items, formula, merge)
  y <- prepared$y
  design <- prepared$design
  fit <- jags_draws(y, seq_len(ncol(y)), rep(1, ncol(y)), ifelse(item_loadings(y) < 0, -1, 1),
                    list(design$z), priors, draws, warmup, chains, seed)
  coef <- draws_in_units(fit$beta[, seq_len(ncol(design$z)), drop = FALSE], design)
  named <- cbind(draws_of_items(fit, colnames(y), drop(coef %*% design$centre)),
                 draws_of_effects(coef, design, "coef"))
  answer(list(n = nrow(y), posterior = draws_summary(named, chains)),
         jags_call(draws, warmup, chains), rows = prepared$rows)
}
