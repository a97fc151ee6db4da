include("irt/occasions")

run_grm_invariance <- function(data, items, followup, anchors, merge = NULL, priors = NULL,
                               draws = 1000, warmup = 300, chains = 4, seed = 1) {
  study <- r_call(two_occasion_study, quote(data), items, followup,
                  drifting = items[!occasions_named(anchors, items, followup)], merge = merge)
  jags_answer(data, study, quote(two_occasion_draws(study, samples)), priors, draws, warmup, chains,
              seed)
}

read_grm_invariance <- read_posterior
