# Where survival fails or loses digits, it is asked the same question in a form that it can take.

# With exact ties and Surv(start, stop, event), coxph returns its fit without a class.
coxph_classed <- function(fit) {
  if (inherits(fit, "coxph")) return(fit)
  fit$method <- "exact"
  structure(fit, class = "coxph")
}

# poly() gives equal values columns that differ by rounding. Its rule for new data does not.
coxph_rowwise_matrix <- function(fit, data) {
  if (!any(grepl("poly(", colnames(fit$x), fixed = TRUE))) return(fit$x)
  frame <- stats::model.frame(stats::terms(fit), data, na.action = stats::na.pass)
  fit$x[] <- stats::model.matrix(fit, data = frame[rows_kept(data, fit$call$subset, fit$na.action), , drop = FALSE])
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

coxph_baseline <- function(fit, centered) {
  if (coxph_crosses_strata(fit)) return(NULL)
  `rownames<-`(suppressWarnings(survival::basehaz(coxph_additive(fit), centered = !isFALSE(centered))), NULL)
}
