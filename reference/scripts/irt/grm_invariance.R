include("irt/occasions")

run_grm_invariance <- function(data, items, followup, anchors, merge = NULL, priors = NULL,
                               draws = 1000, warmup = 300, chains = 4, seed = 1) {
  designs <- function(covariates) rep(list(item_design(NULL, covariates)), 2)
  occasions_fit(data, items, followup, !occasions_named(anchors, items, followup), merge,
                NULL, designs, FALSE, priors, draws, warmup, chains, seed)
}
