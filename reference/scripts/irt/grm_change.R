include("irt/occasions")

run_grm_change <- function(data, items, followup, formula = "~ 1", followup_formula = NULL,
                           model = 1, anchors = NULL, drifting = NULL, merge = NULL, priors = NULL,
                           draws = 1000, warmup = 300, chains = 4, seed = 1) {
  free <- if (is.null(drifting) && !is.null(anchors)) {
    !occasions_named(anchors, items, followup)
  } else {
    occasions_named(drifting, items, followup)
  }
  designs <- function(covariates) {
    first <- item_design(formula, covariates)
    if (is.null(followup_formula)) return(list(first, first))
    second <- item_design(followup_formula, covariates)
    if (model == 3) return(list(first, second))
    first$x[] <- second$x - first$x
    list(first, first)
  }
  occasions_fit(data, items, followup, free, merge, c(formula, followup_formula), designs,
                model != 3, priors, draws, warmup, chains, seed)
}
