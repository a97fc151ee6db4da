# Cox regression by survival::coxph, run to convergence, with cox.zph and basehaz.

include("readers/coxph")
include("readers/cox.zph")
include("survival/coxph_converge")
include("survival/coxph_repairs")

run_coxph <- function(data, formula, ties = NULL, robust = NULL, weights = NULL, cluster = NULL,
                      transform = NULL, basehaz_centered = NULL, start = NULL) {
  coxph_answer(data, coxph_call(formula, ties, robust, weights, cluster), transform, basehaz_centered,
               start)
}

read_coxph <- function(made) {
  c(quantities(made$fit), if (!is.null(made$zph)) quantities(made$zph),
    list(baseline_hazard = if (!is.null(made$baseline)) `rownames<-`(made$baseline, NULL)))
}

coxph_call <- function(formula, ties = NULL, robust = NULL, weights = NULL, cluster = NULL) {
  column <- function(name) if (!is.null(name)) as.name(name)
  r_call(survival::coxph, formula_call(formula), data = quote(data), weights = column(weights),
         subset = subset_of(formula), cluster = column(cluster), ties = ties, robust = robust, x = TRUE)
}

# With `extras = FALSE` there is no test of proportional hazards, and no baseline hazard.
coxph_answer <- function(data, call, transform = NULL, centered = NULL, start = NULL, extras = TRUE) {
  made <- coxph_run(data, call)
  first <- made$fit
  optimum <- coxph_converge(first, start = start, refit = function(...) {
    call[...names()] <- list(...)
    coxph_classed(suppressWarnings(eval(call, made)))
  })
  repaired <- coxph_repaired(optimum, first, call, made)
  fit <- repaired$fit
  values <- quantities(fit)
  if (extras && !length(optimum$open)) {
    estimated <- !all(optimum$aliased)
    suppressWarnings(run_code(
      made, .may_fail = TRUE,
      zph = if (estimated) r_call(survival::cox.zph, quote(fit), transform = transform),
      if (!coxph_crosses_strata(fit)) {
        bquote(baseline <- .(r_call(survival::basehaz, quote(fit), centered = centered)))
      }
    ))
    values$zph <- if (estimated) tryCatch(
      quantities(coxph_zph(fit, c(transform, "km")[[1]], terms = TRUE))$zph,
      error = function(e) if (!grepl("singular", conditionMessage(e))) stop(e)
    )
    values$baseline_hazard <- coxph_baseline(fit, centered)
  }
  counted <- coxph_with_lost_columns(values, sum(!optimum$aliased))
  values[names(counted)] <- counted
  answer(values, made, read_coxph(made), rows_kept(data, call$subset, first$na.action),
         coxph_undetermined(optimum, values, extras), model = fit,
         approximations = repaired$approximations, formulas = c(repaired$formulas, names(counted)),
         converged = c("zph", "baseline_hazard"),
         objective = objective(values$loglik, optimum$converged, optimum$at_start))
}

coxph_run <- function(data, call) {
  weights <- column_call(call$weights)
  made <- run_code(
    data, quote(library(survival)),
    # cox.zph fails on weights stored as integers.
    if (is.integer(eval(weights))) bquote(.(weights) <- as.numeric(.(weights))),
    fit = call
  )
  if (inherits(made$fit, "coxph")) return(made)
  run_code(made, quote(fit <- coxph_classed(fit)))
}

# On the way to infinity coxph can drop a column, which is still a parameter.
coxph_with_lost_columns <- function(values, df) {
  lost <- df - values$df
  if (lost == 0) return(list())
  chisq <- values$tests[, "chisq"]
  list(df = df, aic = values$aic + 2 * lost, bic = values$bic + log(values$n_events) * lost,
       tests = if (length(chisq)) cbind(chisq, df, p = stats::pchisq(chisq, df, lower.tail = FALSE)))
}

# The converged fit, with the tests and the concordance that coxph gets wrong made again.
coxph_repaired <- function(optimum, first, call, made) {
  fit <- optimum$fit
  fit$x <- coxph_rowwise_matrix(first, made$data)
  # cox.zph and concordancefit fail on a stratum that has no rows.
  if (!is.null(fit$strata)) fit$strata <- droplevels(fit$strata)
  kept <- !optimum$aliased
  # A restarted fit's own Wald test is of its starting values.
  if (any(kept)) {
    coef <- replace(stats::coef(fit), is.na(stats::coef(fit)), 0)
    fit$wald.test <- coxph_wald(fit$var[kept, kept, drop = FALSE], coef[kept])
  }
  uneven <- coxph_is_uneven(first, optimum$aliased)
  offset <- !is.null(first$rscore) && !is.null(first$offset)
  rescored <- offset || (uneven && !is.null(first$rscore))
  if (rescored) {
    null <- suppressWarnings(eval(with_options(call, iter_max = 0), made))
    fit$rscore <- coxph_robust_score(null, optimum$aliased)
  }
  finite <- !length(optimum$open)
  tied <- if (finite) coxph_concordance_with_ties(fit)
  if (length(tied)) fit$concordance <- tied
  first$x <- fit$x
  list(fit = fit, formulas = if (rescored) "tests", approximations = list(
    if (uneven) approximation(paste(
      "coxph's Wald and robust score tests drop columns whose units are far from the others'.",
      "The tests shown, and cox.zph's, were made in even units."
    ), "tests"),
    if (offset) approximation(paste0(
      "coxph leaves the offset out of its robust score test, and gives ", format(c(first$rscore)),
      ". The test shown has the offset."
    ), "tests"),
    if (finite && length(c(tied, coxph_broken_ties(first)))) approximation(paste0(
      "Rounding in coxph's arithmetic breaks ties between rows with equal covariates. The ",
      "concordance shown keeps them; coxph's own is ", format(first$concordance[["concordance"]]), "."
    ), c("concordance", "se_concordance"))
  ))
}
