include("roc/curves")
include("readers/htest")

run_roc_test <- function(data, formula, direction = NULL, levels = NULL, alternative = NULL,
                         conf_level = NULL) {
  made <- run_class_code(data, formula, levels)
  run_code(made, first = curve_call(score_code(made, 2), direction = direction),
           second = curve_call(score_code(made, 3), direction = direction))
  opposed <- made$first$direction != made$second$direction
  if (opposed) {
    run_code(made, second = curve_call(call("-", score_code(made, 3)), direction = made$first$direction))
  }
  if (min(table(made$class)) > 1) run_code(made, test = r_call(
    pROC::roc.test, quote(first), quote(second), method = "delong", paired = TRUE,
    alternative = alternative, conf.level = conf_level
  ))
  values <- read_roc_test(made)
  answer(
    values, made,
    undetermined = list(if (is.na(values$p)) {
      wholly_undetermined("The difference of the areas has no variance.", c("statistic", "p", "conf_int"))
    }),
    notes = if (opposed) paste(
      "For scores of opposite directions roc.test switches to a bootstrap. One score was negated",
      "to keep DeLong's test."
    )
  )
}

read_roc_test <- function(made) {
  auc <- stats::setNames(c(area(made$first), area(made$second)), names(made$frame)[2:3])
  c(list(n = length(made$first$response), auc = auc, estimate = auc[[1]] - auc[[2]]),
    delong_quantities(made$test))
}

# Without variance the statistic is rounding error's, and says nothing.
delong_quantities <- function(test) {
  if (!is.null(test) && isTRUE(abs(test$statistic) < 1e6)) {
    return(quantities(test)[c("statistic", "p", "conf_int")])
  }
  list(statistic = NA_real_, p = NA_real_, conf_int = interval_ends(NA_real_))
}
