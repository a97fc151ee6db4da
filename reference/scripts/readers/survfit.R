include("readers/object")

# The curves at their event times, one after another. Greenwood's error, and so the band, has no
# value where a curve has reached zero.
quantities.survfit <- function(object, ...) {
  steps <- summary(object)
  table <- rbind(steps$table)
  if (is.null(object$strata)) rownames(table) <- "all"
  number <- if (is.null(steps$strata)) rep(1, length(steps$time)) else as.numeric(steps$strata)
  alive <- steps$surv > 0
  banded <- any(grepl("LCL$", colnames(table)))
  list(n = sum(object$n), n_events = sum(object$n.event),
       curve = cbind(group = number, time = steps$time, n_risk = steps$n.risk,
                     n_event = steps$n.event, surv = steps$surv),
       se = steps$std.err[alive],
       conf_int = if (banded) cbind(lower = steps$lower[alive], upper = steps$upper[alive]),
       median = stats::setNames(table[, "median"], rownames(table)),
       median_ci = if (banded) {
         `colnames<-`(table[, grep("[LU]CL$", colnames(table)), drop = FALSE], c("lower", "upper"))
       })
}

question.survfit <- function(object) {
  if (inherits(object, c("survfitcox", "survfitms"))) return(NULL)
  list(method = "survfit", formula = written_formula(object$call), conf_type = object$conf.type,
       conf_int = object$conf.int)
}

# survfit keeps only its call, in which the formula may be a variable's name.
written_formula <- function(call) {
  if (is.call(call$formula) && identical(call$formula[[1]], quote(`~`))) {
    deparse1(call$formula, backtick = TRUE)
  }
}
