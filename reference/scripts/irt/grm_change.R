include("irt/occasions")

run_grm_change <- function(data, items, followup, formula = "~ 1", followup_formula = NULL,
                           model = 1, anchors = NULL, drifting = NULL, merge = NULL, priors = NULL,
                           draws = 1000, warmup = 300, chains = 4, seed = 1) {
  free <- if (is.null(drifting) && !is.null(anchors)) {
    !occasions_named(anchors, items, followup)
  } else {
    occasions_named(drifting, items, followup)
  }
  study <- r_call(two_occasion_study, quote(data), items, followup, drifting = items[free],
                  formula = formula, followup_formula = followup_formula, model = model, merge = merge)
  jags_answer(data, study, quote(two_occasion_draws(study, samples)), priors, draws, warmup, chains,
              seed)
}

read_grm_change <- read_posterior
