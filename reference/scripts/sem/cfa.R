# Confirmatory factor analysis by lavaan::cfa, polished on lavaan's own gradient.

include("sem/cfa_polish")
include("sem/cfa_quantities")
include("sem/cfa_units")

# `information` and `likelihood` are lavaan's options, for trying other programs' conventions.
# With `extras = FALSE` there are no scores, modification indices or default values.
run_cfa <- function(data, model, std_lv = FALSE, meanstructure = NULL, orthogonal = FALSE,
                    estimator = "ML", missing = "listwise", group = NULL, group_equal = list(),
                    group_partial = list(), information = NULL, likelihood = NULL, start = NULL,
                    extras = TRUE) {
  fiml <- missing != "listwise"
  options <- Filter(length, list(
    std.lv = if (std_lv) TRUE, meanstructure = if (!fiml) meanstructure,
    orthogonal = if (orthogonal) TRUE, estimator = if (estimator != "ML") estimator,
    missing = if (fiml) "ml", group = group, group.equal = unlist(group_equal),
    group.partial = unlist(group_partial), information = information, likelihood = likelihood
  ))
  # lavaan 0.7 may move the marker to another indicator, which is another parameterisation.
  options <- c(options, cfa_known_options(bad.marker.crit = 0))
  call <- as.call(c(quote(lavaan::cfa), list(model, data = quote(data)), options))
  refit <- function(...) {
    again <- call
    again[...names()] <- list(...)
    if (!is.null(again$model)) again[[2]] <- NULL
    suppressWarnings(eval(again, list(data = data)))
  }
  text <- paste(trimws(deparse(call, width.cutoff = 500)), collapse = " ")

  sample <- cfa_sample(data, model, group, fiml)
  if (sample$singular) return(cfa_singular(sample, text))
  first <- if (extras) eval(call, list(data = data)) else refit(se = "none", test = "none")
  top <- cfa_polish(first, start)
  if (!top$converged && is.null(start) && sample$uneven) top <- cfa_second_try(top, refit)
  fit <- cfa_at(top, refit)
  values <- if (top$converged) cfa_quantities(fit, sample$rows, extras, top)
  if (length(values$se)) values <- cfa_in_plain_units(values, fit, top, data, refit)
  default <- if (extras && lavaan::lavInspect(first, "converged")) cfa_default(first)
  if (is.null(values)) values <- c(list(n = length(sample$rows)), cfa_estimates(top$table))
  answer(values, text, default, sample$rows, cfa_undetermined(top, values, fit),
         notes = cfa_improper(top), model = fit, approximations = cfa_approximations(fit, fiml),
         objective = objective(top$loglik, top$converged, top$loglik_at_start))
}

cfa_approximations <- function(fit, fiml) {
  list(
    approximation("lavaan finds the RMSEA's interval, and any saturated model by EM, only roughly.",
                  "fit", within = if (fiml) 0.1 else 1e-3),
    if (!is.null(fit) && !is.null(cfa_better_units(fit))) approximation(
      "In units far from 1 lavaan's errors and baseline model lose digits, so they were rescaled.",
      c("se", "p", "se_std_all", "fit")
    )
  )
}

# Options come and go between lavaan's versions.
cfa_known_options <- function(...) {
  options <- list(...)
  options[names(options) %in% names(lavaan::lavOptions())]
}

# The rows that lavaan uses, whether some group's correlations are singular, and whether some
# standard deviation is far from 1.
cfa_sample <- function(data, model, group, fiml) {
  names <- lavaan::lavNames(lavaan::lavParseModelString(model), "ov")
  absent <- setdiff(c(names, group), names(data))
  if (length(absent)) stop("the data have no column ", toString(absent), call. = FALSE)
  x <- data.matrix(data[names])
  groups <- if (is.null(group)) integer(nrow(x)) else data[[group]]
  rows <- which(!is.na(groups) & rowSums(!is.na(x)) >= if (fiml) 1 else ncol(x))
  singular <- vapply(split(rows, groups[rows], drop = TRUE), function(members) {
    complete <- stats::na.omit(x[members, , drop = FALSE])
    # With FIML a few complete rows are singular of themselves, and prove nothing.
    if (fiml && nrow(complete) <= 2 * ncol(x) && nrow(complete) < length(members)) return(FALSE)
    correlation <- suppressWarnings(stats::cor(complete))
    !anyNA(correlation) && min(eigen(correlation, TRUE, TRUE)$values) < 1e-8
  }, NA)
  sd <- apply(x[rows, , drop = FALSE], 2, stats::sd, na.rm = TRUE)
  list(rows = unname(rows), singular = any(singular),
       uneven = any(sd < 0.2 | sd > 10, na.rm = TRUE))
}

cfa_nothing_determined <- function(reason) {
  undetermined(reason, coef = TRUE, se = TRUE, p = TRUE, std_all = TRUE, se_std_all = TRUE,
               std_lv = TRUE, loglik = TRUE, fit = TRUE, scores = TRUE, mi = TRUE, epc = TRUE)
}

# lavaan's objective holds the log determinant of the sample covariance, which is minus infinity.
cfa_singular <- function(sample, text) {
  reason <- paste("The covariance matrix is singular, so lavaan's objective is not defined:",
                  "it stops, or converges to arbitrary values.")
  answer(list(n = length(sample$rows)), text, rows = sample$rows,
         undetermined = list(cfa_nothing_determined(reason)))
}

cfa_undetermined <- function(top, values, fit) {
  if (!top$converged) {
    return(list(cfa_nothing_determined(
      "lavaan's likelihood has no maximum that Newton's method can reach from lavaan's fit."
    )))
  }
  unidentified <- if (length(top$open)) {
    reason <- paste0("The model is not identified: lavaan's information matrix is singular, and ",
                     "the data do not fix ", toString(top$open, width = 200), ".")
    # lavaan gives no standard errors at all here, and its count of parameters is too high.
    undetermined(reason, coef = top$open, se = TRUE, p = TRUE, std_all = TRUE, se_std_all = TRUE,
                 std_lv = TRUE, scores = TRUE, mi = TRUE, epc = TRUE, fit = TRUE)
  }
  unpaired <- if (any(unlist(lavaan::lavInspect(fit, "coverage")) == 0)) {
    undetermined("Some pair of variables is never observed together, so the saturated model is not identified.",
                 fit = setdiff(names(values$fit), c("npar", "df", "logl", "aic", "bic", "bic2", "ntotal")))
  }
  c(list(unidentified, unpaired), cfa_nearly_singular(top, values, fit))
}

# Inverting an information whose least eigenvalue is e loses -log10(e) of its digits. lavaan finds
# the observed one by differences, to about 11 digits, and the expected one to about 13.
cfa_nearly_singular <- function(top, values, fit) {
  observed <- lavaan::lavInspect(fit, "options")$information[1] == "observed"
  if (length(top$open) || top$least > if (observed) 5e-5 else 1e-7) return(NULL)
  reason <- sprintf(paste("lavaan's information matrix is nearly singular (least eigenvalue %.1g at",
                          "unit diagonal), so its inverse is good to under six digits."), top$least)
  list(undetermined(reason, se = TRUE, p = TRUE, se_std_all = TRUE,
                    fit = grep("scal|robust", names(values$fit), value = TRUE)),
       if (top$least <= 1e-7) undetermined(reason, mi = TRUE, epc = TRUE))
}

cfa_improper <- function(top) {
  table <- top$table
  negative <- cfa_labels(table)[table$op == "~~" & table$lhs == table$rhs & table$est < 0]
  if (!top$converged || !length(negative)) return(character())
  paste0("Heywood case: lavaan's estimate of ", toString(negative), " is negative.")
}
