# The quantities of a lavaan fit.

include("sem/cfa_polish")

cfa_quantities <- function(fit, rows, extras, top) {
  values <- cfa_default(fit)
  if (length(top$open)) return(values[c("n", "coef", "loglik")])
  values$fit <- cfa_exact_rmsea(values$fit, fit)
  if (!extras) return(values)
  c(values, list(scores = cfa_scores(fit, rows)), cfa_modification(fit, top$table))
}

cfa_estimates <- function(table) {
  list(coef = stats::setNames(table$est, cfa_labels(table))[table$free > 0])
}

# The quantities as lavaan's user reads them.
cfa_default <- function(fit) {
  table <- cfa_table(fit)
  coef <- cfa_estimates(table)$coef
  se <- stats::setNames(as.numeric(table$se[table$free > 0]), names(coef))
  values <- list(n = lavaan::lavInspect(fit, "ntotal"), coef = coef, se = se,
                 p = 2 * stats::pnorm(-abs(coef / se)), loglik = fit@loglik$loglik)
  # An unidentified model has no errors or tests, and lavaan stops if asked for what follows.
  further <- tryCatch(suppressWarnings({
    all <- lavaan::standardizedSolution(fit, zstat = FALSE, pvalue = FALSE, ci = FALSE)
    factors <- lavaan::standardizedSolution(fit, "std.lv", se = FALSE)
    labelled <- function(x) stats::setNames(x, cfa_labels(all))
    list(std_all = labelled(all$est.std), se_std_all = labelled(all$se),
         std_lv = labelled(factors$est.std), fit = cfa_measures(fit))
  }), error = function(e) if (!anyNA(se)) stop(e))
  # lavaan writes NaN for the standardised value that a negative variance leaves undefined.
  lapply(c(values, further), function(x) replace(x, is.nan(x), NA))
}

cfa_measures <- function(fit) {
  tests <- c("chisq", "df", "pvalue", "baseline.chisq", "baseline.df", "baseline.pvalue")
  indices <- c("cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "rmsea.pvalue",
               "rmsea.notclose.pvalue")
  wanted <- c("npar", tests, indices, "nfi", "ifi", "logl", "unrestricted.logl", "aic", "bic",
              "bic2", "ntotal", "rmr", "srmr", paste0(c(tests, indices), ".scaled"),
              "chisq.scaling.factor", "baseline.chisq.scaling.factor", paste0(indices, ".robust"))
  measures <- lavaan::fitMeasures(fit)
  wanted <- intersect(wanted, names(measures))
  stats::setNames(as.numeric(measures[wanted]), wanted)
}

# lavaan finds the ends of the RMSEA's intervals by uniroot() at its default tolerance of 1e-4.
# Each end is a multiple of the root of a noncentrality, which is found again here, exactly.
cfa_exact_rmsea <- function(fit, model) {
  groups <- lavaan::lavInspect(model, "ngroups")
  refine <- function(suffix, chisq, df, scaling) {
    for (end in c("lower", "upper")) {
      name <- paste0("rmsea.ci.", end, suffix)
      if (!isTRUE(fit[name] > 0)) next
      unit <- fit[["ntotal"]] * df / (groups * scaling)
      gap <- function(ncp) stats::pchisq(chisq, df, ncp) - if (end == "lower") 0.95 else 0.05
      near <- fit[[name]]^2 * unit + c(-1e-3, 1e-3)
      # A root that is not where lavaan put it is another quantity, so lavaan's then stands.
      ncp <- tryCatch(stats::uniroot(gap, pmax(near, 0), tol = 1e-13)$root, error = function(e) NULL)
      if (length(ncp)) fit[name] <<- sqrt(ncp / unit)
    }
  }
  scaling <- unname(fit["chisq.scaling.factor"])
  refine("", fit[["chisq"]], fit[["df"]], 1)
  refine(".scaled", fit[["chisq"]], fit[["df"]] * scaling, 1)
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

cfa_scores <- function(fit, rows) {
  scores <- lavaan::lavPredict(fit)
  if (!is.list(scores)) scores <- list(scores)
  cases <- unlist(lavaan::lavInspect(fit, "case.idx"))
  scores <- do.call(rbind, lapply(scores, unclass))[match(rows, cases), , drop = FALSE]
  replace(scores, is.nan(scores), NA)
}

# A power of two near each variable's standard deviation, or NULL if all are near enough to 1.
cfa_better_units <- function(fit) {
  variances <- lapply(lavaan::lavInspect(fit, "cov.all", drop.list.single.group = FALSE), diag)
  sd <- sqrt(Reduce(`+`, lapply(variances, abs)) / length(variances))
  sd[sd == 0] <- 1
  if (any(sd < 0.2 | sd > 10)) 2^round(log2(sd))
}

# The loadings and covariances that modindices() considers, and the model does not name.
cfa_left_out <- function(fit, table) {
  pairs <- function(type) {
    names <- lavaan::lavNames(fit, type)
    at <- which(upper.tri(diag(length(names))), arr.ind = TRUE)
    data.frame(lhs = names[at[, 1]], op = rep("~~", nrow(at)), rhs = names[at[, 2]])
  }
  loadings <- expand.grid(lhs = lavaan::lavNames(fit, "lv"), op = "=~",
                          rhs = lavaan::lavNames(fit, "ov.ind"), stringsAsFactors = FALSE)
  groups <- unique(table$group)
  all <- merge(rbind(loadings, pairs("ov"), pairs("lv")),
               data.frame(block = groups, group = groups, est = 0))
  all[!cfa_labels(all) %in% cfa_labels(table), ]
}

# modindices() leaves out a parameter whose information is below 6e-6 a row, in the data's units,
# which loses every residual covariance once standard deviations pass about 20, and at such scales
# its other indices can be wrong. They then come from lavaan's own gradient and information.
cfa_modification <- function(fit, table) {
  added <- cfa_left_out(fit, table)
  extended <- rbind(table[names(added)], added)
  extended$free <- 1
  model <- cfa_unconstrained(fit, extended)
  tie <- c(table$tie, integer(nrow(added)))
  information <- cfa_information(model)
  score <- -lavaan::lavInspect(fit, "ntotal") * cfa_discrepancy(model)$gradient(extended$est)
  crossed <- rowsum(information[tie > 0, , drop = FALSE], tie[tie > 0])
  explained <- 0
  if (any(tie > 0)) {
    axes <- cfa_axes(rowsum(t(crossed)[tie > 0, , drop = FALSE], tie[tie > 0]))
    explained <- colSums(crossprod(axes$vectors, crossed)^2 / axes$values)
  }
  left <- diag(information) - explained
  kept <- tie == 0 & left > 1e-7 * diag(information)
  if (!any(kept)) return(NULL)
  labelled <- function(x) stats::setNames(x, cfa_labels(extended))[kept]
  indices <- list(mi = labelled(score^2 / left), epc = labelled(score / left))
  if (!is.null(cfa_better_units(fit))) return(indices)
  own <- tryCatch(suppressWarnings(lavaan::modindices(fit, standardized = FALSE)),
                  error = function(e) NULL)
  if (!NROW(own)) return(indices)
  # It also inverts the information outright, which costs a nearly aliased parameter its digits.
  own <- own[cfa_labels(own) %in% names(which(labelled(left > 1e-4 * diag(information)))), ]
  for (name in names(indices)) indices[[name]][cfa_labels(own)] <- own[[name]]
  indices
}
