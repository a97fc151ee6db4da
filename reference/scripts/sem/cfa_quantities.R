# The quantities of a converged lavaan fit, made again where lavaan's arithmetic is too rough.

include("sem/cfa_modification")
include("sem/cfa_units")

# Returns the `values`, and the names of those in which `formulas` of ours replace lavaan's.
cfa_quantities <- function(fit, optimum, data, refit) {
  values <- quantities(fit)
  if (length(optimum$open)) return(list(values = values[intersect(c("n", "coef", "loglik"), names(values))]))
  plain <- cfa_in_plain_units(values, fit, optimum, data, refit)
  if (length(plain)) values <- plain$values
  exact <- list(fit = cfa_exact_rmsea(values$fit, if (length(plain)) plain$fit else fit),
                p = cfa_exact_p(values[["p"]], values$coef / values[["se"]]),
                p_defined = cfa_exact_p(values$p_defined, values$defined / values$se_defined))
  exact <- exact[!mapply(identical, exact, values[names(exact)])]
  values[names(exact)] <- exact
  list(values = values, formulas = names(exact))
}

# lavaan subtracts from 1, which leaves a small p-value with few digits, or none.
cfa_exact_p <- function(p, z) {
  small <- which(p < 1e-7)
  if (length(small)) replace(p, small, 2 * stats::pnorm(-abs(z))[small]) else p
}

# lavaan finds the ends of the RMSEA's intervals by uniroot() at its default tolerance of 1e-4.
# Each end is a multiple of the root of a noncentrality, which is found again here, exactly. It
# replaces lavaan's where that has under eight decimals.
cfa_exact_rmsea <- function(fit, model) {
  groups <- lavaan::lavInspect(model, "ngroups")
  n <- lavaan::lavInspect(model, "ntotal")
  refine <- function(suffix, chisq, df, scaling, rows = n) {
    for (end in c("lower", "upper")) {
      name <- paste0("rmsea.ci.", end, suffix)
      if (!isTRUE(fit[name] > 0)) next
      unit <- rows * df / (groups * scaling)
      gap <- function(ncp) stats::pchisq(chisq, df, ncp) - if (end == "lower") 0.95 else 0.05
      near <- fit[[name]]^2 * unit + c(-1e-3, 1e-3)
      # A root that is not where lavaan put it is another quantity, so lavaan's then stands.
      ncp <- tryCatch(stats::uniroot(gap, pmax(near, 0), tol = 1e-13)$root, error = function(e) NULL)
      if (isTRUE(abs(sqrt(ncp / unit) - fit[[name]]) > 1e-8)) fit[name] <<- sqrt(ncp / unit)
    }
  }
  if (lavaan::lavInspect(model, "categorical")) {
    refine("", fit[["chisq"]], fit[["df"]], 1, n - groups)
    refine(".scaled", fit[["chisq.scaled"]], fit[["df"]], 1, n - groups)
    if (groups == 1 && isTRUE(fit["rmsea.ci.upper.robust"] > 0)) {
      # fitMeasures does not report the likelihood ratio statistic on which these intervals rest.
      ratio <- suppressWarnings(asNamespace("lavaan")$lav_fit_catml_dwls(model))
      refine(".robust", ratio$XX3 / ratio$c.hat3, fit[["df"]], ratio$c.hat3)
    }
    return(fit)
  }
  scaling <- unname(fit["chisq.scaling.factor"])
  refine("", fit[["chisq"]], fit[["df"]], 1)
  refine(".scaled", fit[["chisq"]], fit[["df"]] * scaling, 1)
  df <- fit[["df"]] * scaling
  if (isTRUE(df > 0 && df < 1)) {
    # lavaan takes under one scaled degree of freedom for none, and gives no interval.
    ncp <- vapply(c(0.95, 0.05), function(p) {
      gap <- function(ncp) stats::pchisq(fit[["chisq"]], df, ncp) - p
      if (gap(0) > 0) stats::uniroot(gap, c(0, 2 * fit[["chisq"]] + 50), tol = 1e-13)$root else 0
    }, 0)
    fit[c("rmsea.ci.lower.scaled", "rmsea.ci.upper.scaled")] <- sqrt(ncp * groups / (n * df))
  }
  chisq <- fit[["chisq"]]
  if (lavaan::lavInspect(model, "options")$missing == "ml") {
    # fitMeasures does not report the complete-data statistic on which these intervals rest.
    corrected <- asNamespace("lavaan")$lav_fit_fiml_corrected
    version <- if ("chisq.scaled" %in% names(fit)) "V3" else "V6"
    complete <- tryCatch(suppressWarnings(corrected(model, NULL, version = version)),
                         error = function(e) list(XX3 = chisq, c.hat3 = 1))
    chisq <- complete$XX3
    scaling <- complete$c.hat3
    # A saturated model fits perfectly. lavaan gives these as 1 or as NA, as its rounding falls.
    if (fit[["df"]] == 0) fit[c("cfi.robust", "tli.robust")] <- 1
  }
  refine(".robust", chisq / scaling, fit[["df"]], scaling)
  fit
}
