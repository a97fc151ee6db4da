include("readers/survfit")

run_survfit <- function(data, formula, conf_type = NULL, conf_int = NULL, weights = NULL,
                        robust = NULL) {
  call <- r_call(survival::survfit, formula_call(formula), data = quote(data),
                 weights = if (!is.null(weights)) as.name(weights), subset = subset_of(formula), robust = robust)
  made <- run_code(data, quote(library(survival)),
                   fit = with_options(call, conf_type = conf_type, conf_int = conf_int))
  values <- read_survfit(made)
  flat <- setdiff(seq_along(values$median), values$curve[, "group"])
  reason <- paste0("There are no events", if (length(values$median) > 1) {
    paste(" in", toString(names(values$median)[flat], width = 200))
  }, ", so the curve stays at 1 and has no median.")
  answer(values, made, rows = rows_kept(data, call$subset, made$fit$na.action),
         undetermined = list(if (!values$n_events) {
           wholly_undetermined(reason, c("se", "conf_int", "median"))
         }),
         notes = if (length(flat) && values$n_events) reason)
}

read_survfit <- function(made) quantities(made$fit)
