# Cox regression by survival::coxph, run to convergence, with cox.zph and basehaz.

include("core/regression")

# `timefix`, `approximate_zph` and `baseline_ties` are for trying other programs' conventions. With
# `extras = FALSE` there is no test of proportional hazards, baseline hazard or default answer.
run_coxph <- function(data, formula, ties = "efron", robust = NULL, weights = NULL, cluster = NULL,
                      transform = "km", basehaz_centered = TRUE, timefix = TRUE,
                      approximate_zph = FALSE, baseline_ties = ties, start = NULL, extras = TRUE) {
  call <- regression_call(quote(survival::coxph), formula, weights, ties = ties)
  call$robust <- robust
  if (!is.null(cluster)) call$cluster <- as.name(cluster)
  if (!timefix) call$timefix <- FALSE
  text <- call_text(call)
  # cox.zph fails on weights stored as integers.
  if (!is.null(weights)) data[[weights]] <- as.numeric(data[[weights]])
  # The formula must find Surv() and strata(), and survival's later calls must find the data.
  scope <- list2env(list(data = data, Surv = survival::Surv, strata = survival::strata,
                         cluster = survival::cluster), parent = globalenv())
  environment(call[[2]]) <- scope
  refit <- function(...) {
    again <- call
    again[...names()] <- list(...)
    coxph_classed(suppressWarnings(eval(again, scope)))
  }
  call$x <- TRUE
  first <- coxph_classed(eval(call, scope))
  top <- coxph_converge(first, refit, start)
  read <- function(fit, finite) {
    c(coxph_quantities(fit, top$aliased),
      if (extras && finite) coxph_extras(fit, transform, basehaz_centered, approximate_zph,
                                         baseline_ties))
  }
  first$x <- top$fit$x <- coxph_rowwise_matrix(first, data)
  default <- if (extras) read(first, !length(top$open))
  if (!is.null(default$tests)) default$tests["wald", ] <- coxph_test_row(first$wald.test, top$aliased)
  notes <- character()
  uneven <- coxph_is_uneven(first, top$aliased)
  if (!is.null(first$rscore) && (uneven || !is.null(first$offset))) {
    top$fit$rscore <- coxph_robust_score(refit(iter.max = 0), top$aliased)
  }
  if (!is.null(first$rscore) && !is.null(first$offset)) {
    notes <- paste0("coxph leaves the offset out of its robust score test, and gives ",
                    format(c(first$rscore)), ". The test shown has the offset.")
    default$tests <- NULL
  }
  if (!length(top$open) && length(tied <- coxph_concordance_with_ties(top$fit))) {
    top$fit$concordance <- tied
    notes <- c(notes, paste0("Rounding in coxph's arithmetic breaks ties between rows with equal ",
                             "covariates. The concordance shown keeps them; coxph's own is ",
                             format(first$concordance[["concordance"]]), "."))
  }
  if (extras && !length(top$open) && length(coxph_broken_ties(first))) {
    default[c("concordance", "se_concordance")] <- NULL
  }
  values <- read(top$fit, !length(top$open))
  answer(values, text, default, setdiff(seq_len(nrow(data)), first$na.action),
         coxph_undetermined(top, values, extras), notes = notes, model = top$fit,
         approximations = list(if (uneven) approximation(paste(
           "coxph's Wald and robust score tests drop columns whose units are far from the others'.",
           "The tests shown, and cox.zph's, were made in even units."
         ), "tests")),
         objective = objective(values$loglik, top$converged, top$at_start))
}

# With exact ties and Surv(start, stop, event), coxph returns its fit without a class.
coxph_classed <- function(fit) {
  if (inherits(fit, "coxph")) return(fit)
  fit$method <- "exact"
  structure(fit, class = "coxph")
}

# poly() gives equal values columns that differ by rounding. Its rule for new data does not.
coxph_rowwise_matrix <- function(fit, data) {
  if (!any(grepl("poly(", colnames(fit$x), fixed = TRUE))) return(fit$x)
  used <- setdiff(seq_len(nrow(data)), fit$na.action)
  fit$x[] <- stats::model.matrix(fit, data = data[used, , drop = FALSE])
  fit$x
}

# Whether the variances are so far apart that survival may take a column for a redundant one.
coxph_is_uneven <- function(fit, aliased) {
  any(!aliased) && isTRUE(diff(range(log10(diag(fit$var)[!aliased]))) > 6)
}

# b' V^-1 b, in units of each standard error.
coxph_wald <- function(variance, coef) {
  se <- sqrt(diag(variance))
  se[se == 0] <- 1
  unname(survival::coxph.wtest(variance / tcrossprod(se), coef / se, 1e-15)$test)
}

# The linear predictor summed row by row, if that has ties which the fit's own has lost.
coxph_broken_ties <- function(fit) {
  coef <- stats::coef(fit)
  if (!length(coef)) return(NULL)
  linear <- colSums(t(fit$x) * replace(coef, is.na(coef), 0))
  if (!is.null(fit$offset)) linear <- linear + fit$offset
  if (any(fit$linear.predictors != fit$linear.predictors[match(linear, linear)])) linear
}

coxph_concordance_with_ties <- function(fit) {
  linear <- coxph_broken_ties(fit)
  if (is.null(linear)) return(NULL)
  again <- survival::concordancefit(fit$y, linear, fit$strata, fit$weights, reverse = TRUE,
                                    cluster = stats::model.frame(fit)[["(cluster)"]],
                                    timefix = FALSE)
  c(concordance = unname(again$concordance), std = sqrt(c(again$var)))
}

# The score test from a robust fit that was held at zero.
coxph_robust_score <- function(null, aliased) {
  step <- colSums(as.matrix(stats::residuals(null, "dfbeta", weighted = TRUE)))[!aliased]
  coxph_wald(null$var[!aliased, !aliased, drop = FALSE], step)
}

# coxph's own Newton steps go on from its fit, or from Python's `start`. A coefficient is `open` if
# it still moves when the likelihood no longer rises.
coxph_converge <- function(first, refit, start) {
  coef <- stats::coef(first)
  if (!length(coef)) return(list(fit = first, converged = TRUE, aliased = logical()))
  # On the way to infinity a column can become singular, so aliasing is judged at zero.
  null <- if (anyNA(coef)) refit(iter.max = 0, robust = FALSE)
  aliased <- stats::setNames(if (is.null(null)) is.na(coef) else diag(null$var) == 0, names(coef))
  if (all(aliased)) return(list(fit = first, converged = TRUE, aliased = aliased))
  from <- function(coef) replace(coef, is.na(coef), 0)
  given <- start_coef(start, names(coef)[!aliased])
  init <- from(if (is.null(given)) coef else with_aliased(given, aliased))
  # A fit that ran far out is repeated from zero, since coxph forgets where a singular column was.
  lost <- any(is.na(coef) & !aliased)
  fit <- refit(init = if (lost) 0 * init else init, eps = 1e-11, iter.max = 60)
  at_start <- if (!is.null(given)) fit$loglik[1]
  spread <- apply(first$x, 2, function(x) diff(range(x)))
  moved <- abs(stats::coef(fit) - init) * spread
  level <- fit$loglik[2]
  if (!isTRUE(all(moved[!aliased] < 1e-3))) {
    further <- tryCatch(refit(init = from(stats::coef(fit)), eps = 1e-11, iter.max = 2),
                        error = function(e) NULL)
    moved <- if (is.null(further)) NA * moved else abs(stats::coef(further) - stats::coef(fit)) * spread
    level <- if (is.null(further) || anyNA(moved[!aliased])) NA else further$loglik[2]
  }
  naive <- if (is.null(fit$naive.var)) fit$var else fit$naive.var
  # A coefficient whose information has all gone has no reason to move.
  vague <- sqrt(diag(naive) * mean(c(fit$weights, if (is.null(fit$weights)) 1))) * spread > 1e4
  # Far enough out the gradient underflows, and the steps stop.
  stranded <- (vague | diag(naive) == 0) & abs(stats::coef(fit) - init) * spread > 1
  still <- is.na(moved) | moved >= 1e-3 | stranded %in% TRUE
  open <- !aliased & (still | (any(still & !aliased) & vague))
  # Everything that coxph computes at its starting values belongs at zero.
  fit[c("score", "rscore")] <- first[c("score", "rscore")]
  converged <- isTRUE(abs(level - fit$loglik[2]) < 1e-7)
  fit$loglik[1] <- first$loglik[1]
  list(fit = fit, aliased = aliased, open = names(coef)[open], at_start = at_start,
       converged = converged)
}

coxph_quantities <- function(fit, aliased) {
  coef <- c(stats::coef(fit), stats::setNames(numeric(), character()))
  errors <- function(variance) with_aliased(sqrt(diag(variance))[!aliased], aliased)
  se <- if (length(coef)) errors(fit$var) else coef
  loglik <- fit$loglik[length(fit$loglik)]
  values <- fit_quantities(coef, se, loglik, sum(!aliased), fit$n,
                           fit$linear.predictors, bic_rows = fit$nevent)
  concordance <- unname(fit$concordance[c("concordance", "std")])
  concordance[is.nan(concordance)] <- NA
  values <- c(values, list(n_events = fit$nevent, loglik_null = fit$loglik[1],
                           residuals = as.vector(fit$residuals), concordance = concordance[1],
                           se_concordance = concordance[2]))
  if (!length(coef)) return(values)
  c(values, list(se_naive = if (!is.null(fit$naive.var)) errors(fit$naive.var),
                 hazard_ratio = exp(coef), hazard_ratio_ci = exp(stats::confint(fit)),
                 tests = if (!all(aliased)) coxph_tests(fit, !aliased)))
}

coxph_tests <- function(fit, kept) {
  # The fit's own Wald test is of its starting values.
  coef <- replace(stats::coef(fit), is.na(stats::coef(fit)), 0)
  chisq <- c("likelihood ratio" = 2 * diff(fit$loglik),
             wald = coxph_wald(fit$var[kept, kept, drop = FALSE], coef[kept]),
             score = unname(fit$score), "robust score" = unname(c(fit$rscore)))
  coxph_test_row(chisq, !kept)
}

coxph_test_row <- function(chisq, aliased) {
  df <- sum(!aliased)
  cbind(chisq = chisq, df = df, p = stats::pchisq(chisq, df, lower.tail = FALSE))
}

coxph_extras <- function(fit, transform, centered, approximate, baseline_ties = fit$method) {
  zph <- if (!all(is.na(stats::coef(fit)))) {
    tryCatch(coxph_zph(fit, transform, terms = isFALSE(approximate)), error = function(e) {
      if (!grepl("singular", conditionMessage(e))) stop(e)
    })
  }
  time <- if (approximate == "lifelines") coxph_lifelines_time(fit, zph, transform) else zph$x
  if (baseline_ties == "breslow") fit$method <- baseline_ties
  baseline <- if (!coxph_crosses_strata(fit)) {
    `rownames<-`(suppressWarnings(survival::basehaz(coxph_additive(fit), centered = centered)), NULL)
  }
  list(zph = if (isFALSE(approximate)) zph$table else coxph_approximate_zph(fit, time),
       baseline_hazard = baseline)
}

# cox.zph fails on a lone term that has an aliased column. That term's test is the global one.
coxph_zph <- function(fit, transform, terms) {
  lone <- terms && length(fit$assign) == 1 && anyNA(stats::coef(fit))
  # The test does not depend on units, but cox.zph takes large ones for a singular matrix.
  unit <- apply(fit$x, 2, function(x) if (diff(range(x)) > 0) 2^round(log2(stats::sd(x))) else 1)
  fit$x[] <- t(t(fit$x) / unit)
  fit$coefficients <- fit$coefficients * unit
  fit$var <- fit$var * tcrossprod(unit)
  if (transform == "identity") transform <- function(time) time / 2^round(log2(max(abs(time))))
  zph <- survival::cox.zph(fit, transform, terms = terms && !lone)
  if (lone) {
    zph$table <- zph$table[c("GLOBAL", "GLOBAL"), ]
    rownames(zph$table)[1] <- names(fit$assign)
  }
  zph
}

# basehaz refuses an interaction without its main effects, but takes the same columns as one term.
coxph_additive <- function(fit) {
  if (all(attr(fit$terms, "order") < 2)) return(fit)
  scope <- list2env(list(y = fit$y, x = fit$x, stratum = fit$strata, w = fit$weights,
                         shift = stats::model.offset(stats::model.frame(fit)), strata = survival::strata))
  formula <- stats::reformulate(c("x", if (!is.null(scope$stratum)) "strata(stratum)",
                                  if (!is.null(scope$shift)) "offset(shift)"), "y", env = scope)
  coef <- replace(stats::coef(fit), is.na(stats::coef(fit)), 0)
  again <- bquote(survival::coxph(.(formula), weights = w, init = .(coef), iter.max = 0, robust = FALSE,
                                  ties = .(if (fit$method == "efron") "efron" else "breslow"),
                                  timefix = FALSE, x = TRUE))
  eval(again, scope)
}

# basehaz refuses such a model.
coxph_crosses_strata <- function(fit) {
  strata <- attr(fit$terms, "specials")$strata
  length(strata) && any(attr(fit$terms, "factors")[strata, attr(fit$terms, "order") > 1] > 0)
}

# lifelines reads the Kaplan-Meier curve just after each event, and ranks the events alone.
coxph_lifelines_time <- function(fit, zph, transform) {
  if (transform != "km") return(if (transform == "rank") seq_along(zph$x) else zph$x)
  curve <- survival::survfit(fit$y ~ 1)
  1 - curve$surv[findInterval(zph$time, curve$time)]
}

# Grambsch and Therneau's (1994) approximation, which takes every event to be equally informative.
# It has a row for each column, and none for the whole model, as lifelines reports it.
coxph_approximate_zph <- function(fit, time) {
  scaled <- as.matrix(stats::residuals(fit, "schoenfeld")) %*% fit$var * fit$nevent
  time <- time - mean(time)
  chisq <- c(time %*% scaled)^2 / (fit$nevent * diag(fit$var) * sum(time^2))
  names(chisq) <- names(stats::coef(fit))
  cbind(chisq = chisq, df = 1, p = stats::pchisq(chisq, 1, lower.tail = FALSE))
}

coxph_undetermined <- function(top, values, extras) {
  if (!length(top$open) && top$converged) {
    singular <- extras && is.null(values$zph) && !all(top$aliased)
    reason <- "cox.zph finds its information matrix singular: there are too few event times."
    return(list(if (singular) undetermined(reason, zph = TRUE)))
  }
  open <- if (top$converged) top$open else TRUE
  reason <- paste0("Monotone likelihood: coxph's steps go on moving ",
                   toString(top$open, width = 200), " when the likelihood no longer rises.")
  cells <- list(coef = open, se = open, se_naive = open, p = open, hazard_ratio = open,
                hazard_ratio_ci = open, tests = "wald", fitted = TRUE, concordance = TRUE,
                se_concordance = TRUE, zph = TRUE, baseline_hazard = TRUE)
  if (!top$converged) {
    cells[c("loglik", "aic", "bic", "residuals")] <- TRUE
    cells$tests <- c("wald", "likelihood ratio")
  }
  list(do.call(undetermined, c(list(reason), cells)))
}
