# Confirmatory factor analysis by lavaan::cfa, polished on lavaan's own gradient.

include("sem/cfa_ordinal")
include("sem/cfa_quantities")
include("sem/cfa_scores")

run_cfa <- function(data, model, ..., start = NULL) cfa_answer(data, model, cfa_call(...), start)

read_cfa <- function(made) {
  if (is.null(made$fit) || !lavaan::lavInspect(made$fit, "converged")) return(list())
  c(quantities(made$fit), lavaan_indices(made$fit, made$indices),
    list(scores = if (!is.null(made$scores)) lavaan_scores(made$fit, made$scores)))
}

# `...` are options that lavaan takes as they are.
cfa_call <- function(..., ordered = NULL, meanstructure = NULL, missing = "listwise", n_obs = NULL,
                     fitter = quote(lavaan::cfa)) {
  fiml <- !missing %in% c("listwise", "pairwise")
  call <- if (is.null(n_obs)) {
    bquote(.(fitter)(model = model, data = data))
  } else {
    bquote(.(fitter)(model = model, sample.cov = as.matrix(data, rownames.force = FALSE),
                     sample.nobs = .(as.numeric(n_obs))))
  }
  options <- lapply(list(
    ordered = if (!isFALSE(ordered)) ordered, meanstructure = if (!fiml) meanstructure,
    missing = if (fiml) "ml" else if (missing == "pairwise") missing, ...
  ), unlist)
  call <- do.call(with_options, c(list(call), Filter(length, options)), quote = TRUE)
  # lavaan 0.7 may move the marker to another indicator, which is another parameterisation.
  as.call(c(as.list(call), cfa_known_options(bad.marker.crit = 0)))
}

cfa_needs_extras <- function(method) !isTRUE(hint(method, "rerun")) || is_wanted(method, c("scores", "mi", "epc"))

# With `extras = FALSE` there are no scores, modification indices or default values.
cfa_answer <- function(data, model, call, start = NULL,
                       extras = cfa_needs_extras(as.character(call[[1]][[3]]))) {
  fiml <- identical(call[["missing"]], "ml")
  sample <- cfa_sample(data, model, call)
  made <- run_code(data, bquote(model <- .(model)))
  refit <- function(..., .data = data) {
    call[...names()] <- list(...)
    # Given starting values, lavaan's default is to free the predictors.
    call$fixed.x <- lavaan::lavInspect(made$fit, "options")$fixed.x
    run <- if (sample$ordinal) cfa_with_exact_correlations else identity
    run(suppressWarnings(eval(call, list(data = .data), made)))
  }
  if (sample$singular) {
    return(cfa_singular(sample, suppressWarnings(run_code(made, fit = call, .may_fail = TRUE))))
  }
  if (extras) {
    run_code(made, fit = call)
  } else {
    suppressWarnings(run_code(made, fit = with_options(call, se = "none", test = "none")))
  }
  exact <- if (sample$ordinal) refit(do.fit = FALSE, se = "robust.sem") else made$fit
  if (sample$ordinal && length(reason <- cfa_unsound_correlation(exact))) {
    return(cfa_singular(sample, made, reason))
  }
  optimum <- cfa_polish(exact, start, cfa_table(made$fit))
  if (!optimum$converged && is.null(start) && sample$uneven) optimum <- cfa_second_try(optimum, refit)
  fit <- cfa_at(optimum, refit)
  found <- if (optimum$converged) cfa_quantities(fit, optimum, data, refit) else cfa_unfinished(optimum, sample)
  values <- found$values
  indices <- scores <- NULL
  if (extras && optimum$converged && !length(optimum$open)) {
    scored <- !sample$ordinal && length(sample$rows) && length(lavaan::lavNames(fit, "lv"))
    suppressWarnings(run_code(made, indices = quote(lavaan::modindices(fit)), .may_fail = TRUE,
                              if (scored) quote(scores <- lavaan::lavPredict(fit))))
    indices <- cfa_modification(fit, optimum, made$indices)
    if (is.null(indices$approximation)) indices$approximation <- cfa_altered_estimates(made$fit, indices$values$mi)
    # Both sets of indices are modindices()'s own here, so no formula of ours is excused.
    sensitive <- is.null(indices$well_determined) && "~" %in% optimum$table$op
    if (is.null(indices$approximation) && sensitive) indices$approximation <- approximation(
      "modindices() magnifies the optimiser's error for a regression that the others nearly determine.",
      c("mi", "epc"), within = 0.01
    )
    if (scored) scores <- cfa_scores(fit)
    values <- c(values, list(scores = scores$values), indices$values)
  }
  default <- if (extras) read_cfa(made) else list()
  notes <- cfa_improper(optimum)
  if (cfa_has_unsound_indices(made$fit, optimum)) {
    values$fit <- values$fit[!endsWith(as.character(names(values$fit)), ".robust")]
    default$fit <- default$fit[names(values$fit)]
    notes <- c(notes, paste("lavaan's robust CFI, TLI and RMSEA are not compared: for ordinal data",
                            "they are sound only in one group with free thresholds."))
  }
  answer(values, made, default, sample$rows, cfa_undetermined(optimum, values, fit),
         notes = notes, objectives = optimum$objectives,
         formulas = c(found$formulas, indices$formulas, scores$formulas), converged = names(values),
         approximations = c(cfa_approximations(fit, fiml, found$formulas, values$fit, default$fit), list(indices$approximation, scores$approximation)),
         objective = objective(optimum$loglik, optimum$converged, optimum$loglik_at_start))
}

# Where our search ended, which lavaan is not given.
cfa_unfinished <- function(optimum, sample) {
  table <- optimum$table
  coef <- stats::setNames(table$est, lavaan_labels(table))[table$free > 0]
  list(values = list(n = sample$n, coef = coef), formulas = c("n", "coef"))
}

cfa_approximations <- function(fit, fiml, formulas, measures, usual) {
  rough <- if (fiml) 0.1 else 1e-3
  list(
    approximation("lavaan gives p-values to 16 decimals only, so the smallest are 0.",
                  intersect(c("p", "p_defined"), formulas)),
    approximation("lavaan finds the RMSEA's interval, and any saturated model by EM, only roughly.",
                  "fit", within = rough),
    if (cfa_lacks_only_interval(measures, usual, rough)) approximation(paste(
      "At under one scaled degree of freedom lavaan wrongly gives 0 for the scaled RMSEA's interval.",
      "The ends shown invert lavaan's own test of close fit."
    ), "fit"),
    if (!is.null(fit) && !is.null(cfa_better_units(fit))) approximation(
      "In units far from 1 lavaan's errors and baseline model lose digits, so they were rescaled.",
      CFA_FROM_INFORMATION
    )
  )
}

# The missing interval must excuse no gap in another of the `usual` measures.
cfa_lacks_only_interval <- function(measures, usual, within) {
  ends <- c("rmsea.ci.lower.scaled", "rmsea.ci.upper.scaled")
  others <- setdiff(names(usual), ends)
  isTRUE(measures["df"] * measures["chisq.scaling.factor"] < 1 && all(usual[ends] == 0) && measures[ends[2]] > 0) &&
    all(abs(usual[others] - measures[others]) <= within * pmax(abs(measures[others]), 1), na.rm = TRUE)
}

# Options come and go between lavaan's versions.
cfa_known_options <- function(...) {
  options <- list(...)
  options[names(options) %in% names(lavaan::lavOptions())]
}

# The rows that lavaan uses, whether some variable is ordinal, whether some group's correlations
# are singular, and whether some standard deviation is far from 1.
cfa_sample <- function(data, model, call) {
  parsed <- lavaan::lavParseModelString(model)
  names <- lavaan::lavNames(parsed, "ov")
  group <- call[["group"]]
  absent <- setdiff(c(names, group), names(data))
  if (length(absent)) stop("the data have no column ", toString(absent), call. = FALSE)
  is_uneven <- function(sd) any(sd < 0.2 | sd > 10, na.rm = TRUE)
  if (!is.null(call[["sample.nobs"]])) {
    sd <- sqrt(diag(as.matrix(data)))[match(names, names(data))]
    return(list(n = call[["sample.nobs"]], ordinal = FALSE, singular = FALSE, uneven = is_uneven(sd)))
  }
  predicts <- parsed$op == "~"
  exogenous <- intersect(names, setdiff(parsed$rhs[predicts], c(parsed$lhs, parsed$rhs[!predicts])))
  modelled <- setdiff(names, exogenous)
  ordinal <- isTRUE(call[["ordered"]]) || any(modelled %in% call[["ordered"]], vapply(data[modelled], is.ordered, NA))
  x <- data.matrix(data[names])
  partial <- !is.null(call[["missing"]])
  needed <- if (!partial) names else if (!isFALSE(call[["fixed.x"]])) exogenous
  groups <- if (is.null(group)) integer(nrow(x)) else data[[group]]
  rows <- which(!is.na(groups) & rowSums(!is.na(x)) > 0 & !rowSums(is.na(x[, needed, drop = FALSE])))
  singular <- !ordinal && any(vapply(split(rows, groups[rows], drop = TRUE), function(members) {
    complete <- stats::na.omit(x[members, , drop = FALSE])
    # With FIML a few complete rows are singular of themselves, and prove nothing.
    if (partial && nrow(complete) <= 2 * ncol(x) && nrow(complete) < length(members)) return(FALSE)
    correlation <- suppressWarnings(stats::cor(complete))
    !anyNA(correlation) && min(eigen(correlation, TRUE, TRUE)$values) < 1e-8
  }, NA))
  list(n = length(rows), rows = unname(rows), ordinal = ordinal, singular = singular,
       uneven = is_uneven(apply(x[rows, , drop = FALSE], 2, stats::sd, na.rm = TRUE)))
}

cfa_nothing_determined <- function(reason) {
  wholly_undetermined(reason, c(CFA_FROM_INFORMATION, "coef", "defined", "std_all", "std_lv", "loglik",
                                "scores", "mi", "epc"))
}

# lavaan's objective holds the log determinant of the sample covariance, which is minus infinity.
CFA_SINGULAR <- paste("The covariance matrix is singular, so lavaan's objective is not defined:",
                      "it stops, or converges to arbitrary values.")

cfa_singular <- function(sample, made, reason = CFA_SINGULAR) {
  answer(list(n = sample$n), made, rows = sample$rows, formulas = "n",
         undetermined = list(cfa_nothing_determined(reason)))
}

cfa_undetermined <- function(optimum, values, fit) {
  if (!optimum$converged) {
    return(list(cfa_nothing_determined(
      "lavaan's objective has no maximum that Newton's method can reach from lavaan's fit."
    )))
  }
  unidentified <- if (length(optimum$open)) {
    reason <- paste0("The model is not identified: lavaan's information matrix is singular, and ",
                     "the data do not fix ", toString(optimum$open, width = 200), ".")
    # lavaan gives no standard errors at all here, and its count of parameters is too high.
    undetermined(reason, coef = optimum$open, se = TRUE, p = TRUE, std_all = TRUE, se_std_all = TRUE,
                 std_lv = TRUE, scores = TRUE, mi = TRUE, epc = TRUE, fit = TRUE,
                 defined = TRUE, se_defined = TRUE, p_defined = TRUE)
  }
  unpaired <- if (lavaan::lavInspect(fit, "options")$missing == "ml" && any(unlist(lavaan::lavInspect(fit, "coverage")) == 0)) {
    undetermined("Some pair of variables is never observed together, so the saturated model is not identified.",
                 fit = setdiff(names(values$fit), c("npar", "df", "logl", "aic", "bic", "bic2", "ntotal")))
  }
  c(list(unidentified, unpaired, cfa_zeroed_errors(optimum$table, values)), cfa_nearly_singular(optimum, values, fit))
}

# Errors are that small only beside a bound. At it, or for a given predictor, they truly are 0.
cfa_zeroed_errors <- function(table, values) {
  if (is.null(values$se_std_all)) return(NULL)
  from_bound <- pmin(abs(values$std_all), abs(1 - abs(values$std_all)))
  zeroed <- names(which(values$se_std_all == 0 & from_bound > 1e-10 & from_bound < 0.01))
  if (length(setdiff(zeroed, lavaan_labels(table)[table$exo > 0]))) {
    undetermined(paste("Some standardised estimates are so near 0 or 1 that lavaan gives 0 for their",
                       "errors, and under six digits for the others'."), se_std_all = TRUE)
  }
}

# Inverting an information whose least eigenvalue is e loses -log10(e) of its digits. lavaan finds
# the observed one by differences, to about 11 digits, and the expected one to about 13.
cfa_nearly_singular <- function(optimum, values, fit) {
  observed <- lavaan::lavInspect(fit, "options")$information[1] == "observed"
  if (length(optimum$open) || optimum$least > if (observed) 5e-5 else 1e-7) return(NULL)
  reason <- sprintf(paste("lavaan's information matrix is nearly singular (least eigenvalue %.1g at",
                          "unit diagonal), so its inverse is good to under six digits."), optimum$least)
  list(undetermined(reason, se = TRUE, p = TRUE, se_std_all = TRUE, se_defined = TRUE, p_defined = TRUE,
                    fit = grep("scal|robust", names(values$fit), value = TRUE)),
       if (optimum$least <= 1e-7) undetermined(reason, mi = TRUE, epc = TRUE))
}

cfa_improper <- function(optimum) {
  table <- optimum$table
  negative <- lavaan_labels(table)[table$op == "~~" & table$lhs == table$rhs & table$est < 0]
  if (!optimum$converged || !length(negative)) return(character())
  paste0("Heywood case: lavaan's estimate of ", toString(negative), " is negative.")
}
