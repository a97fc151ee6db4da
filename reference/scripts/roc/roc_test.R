include("roc/curves")
include("readers/htest")

run_roc_test <- function(data, formula, direction = NULL, levels = NULL, alternative = NULL,
                         conf_level = NULL, paired = TRUE, method = "delong") {
  made <- run_class_code(data, formula, levels, na_action = if (!paired) quote(na.pass))
  run_code(made, first = curve_call(score_code(made, 2), direction = direction),
           second = curve_call(score_code(made, 3), direction = direction))
  opposed <- made$first$direction != made$second$direction
  if (opposed) {
    run_code(made, second = curve_call(call("-", score_code(made, 3)), direction = made$first$direction))
  }
  curves <- list(made$first, made$second)
  testable <- all(vapply(curves, function(curve) min(lengths(curve[c("cases", "controls")])) > 1, NA)) &&
    (paired || sum(vapply(curves, pROC::var, 0)) > 1e-30)
  if (testable) run_code(made, test = r_call(
    pROC::roc.test, quote(first), quote(second), method = method, paired = paired,
    alternative = alternative, conf.level = conf_level
  ))
  values <- read_roc_test(made, paired)
  answer(
    values, made,
    undetermined = list(if (is.na(values$p)) {
      wholly_undetermined("The difference of the areas has no variance.", c("statistic", "p", if (paired) "conf_int" else "df"))
    }),
    notes = if (opposed) paste(
      "For scores of opposite directions roc.test switches to a bootstrap. One score was negated",
      "to keep DeLong's test."
    )
  )
}

read_roc_test <- function(made, paired = is.null(made$test$parameter)) {
  auc <- stats::setNames(c(area(made$first), area(made$second)), names(made$frame)[2:3])
  n <- length(made$first$response) + if (paired) 0L else length(made$second$response)
  c(list(n = n, auc = auc, estimate = auc[[1]] - auc[[2]]), delong_quantities(made$test, paired))
}

# Without variance the statistic is rounding error's, and says nothing.
delong_quantities <- function(test, paired = TRUE) {
  names <- c("statistic", "p", if (paired) "conf_int" else "df")
  if (!is.null(test) && isTRUE(abs(test$statistic) < 1e6)) {
    return(quantities(test)[names])
  }
  list(statistic = NA_real_, p = NA_real_, conf_int = interval_ends(NA_real_), df = NA_real_)[names]
}
