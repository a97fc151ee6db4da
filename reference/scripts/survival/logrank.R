include("readers/survdiff")

run_logrank <- function(data, formula, rho = NULL) {
  made <- run_code(data, quote(library(survival)))
  call <- r_call(survival::survdiff, formula_call(formula), data = quote(data), subset = subset_of(formula), rho = rho)
  run_code(made, test = call, .may_fail = TRUE)
  values <- if (!is.null(made$test)) read_logrank(made)
  if (isTRUE(values$df > 0)) {
    return(answer(values, made, rows = rows_kept(data, call$subset, made$test$na.action)))
  }
  # Any failure but these two is R's to report.
  if (is.null(values)) tryCatch(eval(call, made), error = function(e) {
    if (!grepl("only 1 group|singular", conditionMessage(e))) stop(e)
  })
  reason <- paste("The groups cannot be compared: the test needs events at times when two or more",
                  "of them are at risk.")
  tests <- list(statistic = NA_real_, df = NA_real_, p = NA_real_)
  answer(c(list(n = nrow(formula_frame(data, formula))), tests), made,
         undetermined = list(wholly_undetermined(reason, names(tests))))
}

read_logrank <- function(made) quantities(made$test)
