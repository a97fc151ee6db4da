# What is published of a regression's coefficients: intervals, ratios, and other kinds of errors.

include("core/regression")

# Completes an answer whose code made `fit`, and whose `model` is that fit at the optimum.
# `ratio` names exp(coef), if the link gives it a meaning. `...` are the options of errors_code(),
# whose script the harness adds only where they are given, since it needs more packages.
with_inference <- function(result, ratio = NULL, ...) {
  made <- result$call
  other <- length(Filter(Negate(is.null), list(...))) > 0
  code <- if (other) errors_code(made, result$rows, ...) else list(conf_int = quote(confint.default(fit)))
  if (!is.null(ratio)) code[paste0(ratio, c("", "_ci"))] <- list(quote(exp(coef(fit))), quote(exp(conf_int)))
  wanted <- setdiff(c(names(result$values), names(code)), c("", "tests"))
  run <- function(where) {
    suppressWarnings(do.call(run_code, c(list(where), code, .may_fail = !other), quote = TRUE))
    read <- read_inference(where)
    read[names(read) %in% wanted]
  }
  read <- if (!is.null(made$fit)) run(made)
  if (length(result$default)) result$default[names(read)] <- read
  # The package cannot hold every optimum, such as one at infinity.
  by_formula <- is.null(result$model) || "formula" %in% result$sources[c("coef", "se")]
  at_optimum <- list2env(list(data = made$data, fit = result$model), parent = globalenv())
  own <- if (identical(result$model, made$fit)) read else if (!is.null(result$model) && (other || !by_formula)) {
    run(at_optimum)
  }
  result$df <- c(attr(made$tests, "df"), Inf)[[1]]
  if (by_formula || is.null(own$conf_int)) {
    se <- result$values$se
    if (other) se[!is.na(se)] <- c(own$se, se * NA)[seq_along(se)][!is.na(se)]
    result$values[setdiff(wanted, names(result$values))] <- NA
    # The question is still the package's, so its default stands beside these values.
    result[c("values", "sources")] <- with_wald_errors(result, se)[c("values", "sources")]
  } else {
    result$values[names(own)] <- own
    same <- vapply(names(own), function(name) identical(own[[name]], result$default[[name]]), NA)
    result$sources[names(own)] <- ifelse(same, "package", "converged")
  }
  if (!is.null(list(...)[["vcov"]])) result$undetermined <- c(result$undetermined, open_sandwich(result, ...))
  with_derived_cells(result, ratio)
}

RATIOS <- c("odds_ratio", "rate_ratio")

read_inference <- function(made) {
  values <- if (!is.null(made$tests)) quantities(made$tests)[c("se", "statistic", "p")]
  values <- c(values, mget(intersect(c("conf_int", RATIOS, paste0(RATIOS, "_ci")), names(made)), made))
  # confint drops the name of a coeftest's only coefficient.
  if (!is.null(made$tests) && !is.null(values$conf_int)) rownames(values$conf_int) <- rownames(made$tests)
  values$wald_ci <- values$conf_int
  # coeftest leaves out the aliased coefficients.
  labels <- names(stats::coef(made$fit))
  lapply(values, function(value) {
    if (!is.matrix(value)) return(stats::setNames(value[labels], labels))
    `rownames<-`(value[match(labels, rownames(value)), , drop = FALSE], labels)
  })
}

# Gives an answer other standard errors, and by our formulas all that it has which rests on them.
with_wald_errors <- function(result, se) {
  coef <- result$values$coef
  df <- if (isTRUE(result[["df"]] > 0)) result[["df"]] else Inf
  ends <- coef + outer(se, stats::qt(c(`2.5 %` = 0.025, `97.5 %` = 0.975), df))
  values <- list(se = se, statistic = coef / se, conf_int = ends, wald_ci = ends,
                 p = replace(2 * stats::pt(-abs(coef / se), df), is.na(coef) | is.na(se), NA))
  values[RATIOS] <- list(exp(coef))
  values[paste0(RATIOS, "_ci")] <- list(exp(ends))
  with_formulas(result, values[names(values) %in% names(result$values)])
}

# Whatever is said of the errors and the estimates holds of what is made from them.
with_derived_cells <- function(result, ratio) {
  derived <- intersect(c("statistic", "conf_int", "wald_ci", paste0(ratio, "_ci")), names(result$values))
  result$undetermined <- lapply(result$undetermined, function(open) {
    if (!is.null(open$cells[["se"]])) open$cells[derived] <- open$cells["se"]
    if (!is.null(open$cells[["coef"]])) open$cells[ratio] <- open$cells["coef"]
    open
  })
  result$approximations <- lapply(result$approximations, function(known) {
    if ("se" %in% known$quantities) known$quantities <- union(known$quantities, as.list(derived))
    known
  })
  result
}
