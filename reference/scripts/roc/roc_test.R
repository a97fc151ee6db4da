include("roc/curves")

run_roc_test <- function(data, formula, direction = "auto", levels = NULL,
                         alternative = "two.sided", conf_level = 0.95) {
  given <- read_scores(data, formula, levels)
  curves <- lapply(given$scores, function(score) roc_curve(given$cases, score, direction))
  auc <- vapply(curves, area, 0)
  opposed <- curves[[1]]$direction != curves[[2]]$direction
  test <- delong_test(given$cases, Map(function(score, curve) {
    if (curve$direction == "<") score else -score
  }, given$scores, curves), alternative = alternative, conf.level = conf_level)
  options <- list(direction = direction, levels = levels, alternative = alternative,
                  conf.level = conf_level)
  answer(
    list(n = length(given$cases), statistic = test$statistic, p = test$p, auc = auc,
         estimate = unname(auc[1] - auc[2]), conf_int = interval_ends(test$ends)),
    roc_call(quote(pROC::roc.test), formula, options, list("auto", NULL, "two.sided", 0.95)),
    undetermined = list(if (is.na(test$p)) {
      undetermined("The difference of the areas has no variance.", statistic = TRUE, p = TRUE,
                   conf_int = TRUE)
    }),
    notes = if (opposed) paste(
      "For scores of opposite directions roc.test switches to a bootstrap. One score was negated",
      "to keep DeLong's test."
    )
  )
}

# DeLong's paired test of two scores that are both higher in cases.
delong_test <- function(cases, scores, ...) {
  unknown <- list(statistic = NA_real_, p = NA_real_, ends = c(NA_real_, NA_real_))
  if (min(table(cases)) < 2) return(unknown)
  curves <- lapply(scores, function(score) rank_curve(cases, score))
  test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE, ...)
  if (!isTRUE(abs(test$statistic) < 1e6)) return(unknown)
  list(statistic = unname(test$statistic), p = test$p.value, ends = test$conf.int)
}
