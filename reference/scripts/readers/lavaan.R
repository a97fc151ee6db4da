include("readers/object")

quantities.lavaan <- function(object, ...) {
  table <- lavaan::parTable(object)
  estimates <- lavaan::parameterEstimates(object, ci = FALSE)
  columns <- function(rows, ...) lapply(c(...), function(name) {
    if (!any(rows) || (name != "est" && lavaan::lavInspect(object, "options")$se == "none")) return(NULL)
    labels <- lavaan_labels(table)[rows]
    stats::setNames(as.numeric(estimates[[name]])[match(labels, lavaan_labels(estimates))], labels)
  })
  values <- c(list(n = lavaan::lavInspect(object, "ntotal")),
              columns(table$free > 0, coef = "est", se = "se", p = "pvalue"),
              columns(table$op == ":=", defined = "est", se_defined = "se", p_defined = "pvalue"),
              list(loglik = if (!lavaan::lavInspect(object, "categorical")) object@loglik$loglik))
  # An unidentified model has no errors or tests, and lavaan stops if asked for what follows.
  further <- tryCatch(suppressWarnings({
    all <- lavaan::standardizedSolution(object, zstat = FALSE, pvalue = FALSE, ci = FALSE)
    factors <- lavaan::standardizedSolution(object, "std.lv", se = FALSE)
    labelled <- function(x) if (length(x)) stats::setNames(x, lavaan_labels(all))
    list(std_all = labelled(all$est.std), se_std_all = labelled(all[["se"]]),
         std_lv = labelled(factors$est.std), fit = lavaan_measures(object))
  }), error = function(e) if (!anyNA(values[["se"]])) stop(e))
  # lavaan writes NaN for the standardised value that a negative variance leaves undefined.
  lapply(Filter(Negate(is.null), c(values, further)), function(x) replace(x, is.nan(x), NA))
}

question.lavaan <- function(object) {
  operators <- lavaan::parTable(object)$op
  if (all(operators %in% c("=~", "~~", "~1", "==", "|", "~*~", "~", ":="))) {
    list(method = if ("~" %in% operators) "sem" else "cfa")
  }
}

# As lavaan labels coefficients, but never by the user's own labels, which repeat.
lavaan_labels <- function(table) {
  group <- if (is.null(table$group)) 1 else table$group
  labels <- paste0(table$lhs, table$op, table$rhs, ifelse(group > 1, paste0(".g", group), ""))
  ifelse(table$op == ":=", table$lhs, labels)
}

lavaan_measures <- function(fit) {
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

# The rows that have a score test. modindices() also lists what follows from other parameters, and
# what would model a fixed predictor, for which it mostly holds that predictor's moments still.
lavaan_testable <- function(fit, table) {
  options <- lavaan::lavInspect(fit, "options")
  derived <- table$lhs == table$rhs & table$lhs %in% lavaan::lavNames(fit, "ov.ord") &
    table$op == if (options$parameterization == "theta") "~*~" else "~~"
  !derived & !(options$fixed.x & table$lhs %in% lavaan::lavNames(fit, "ov.x"))
}

# The quantities in a table from modindices().
lavaan_indices <- function(fit, table) {
  table <- table[lavaan_testable(fit, table), ]
  if (NROW(table)) lapply(table[c("mi", "epc")], stats::setNames, lavaan_labels(table))
}

# The groups' scores from lavPredict(), in the order of the data's rows.
lavaan_scores <- function(fit, scores) {
  if (!is.list(scores)) scores <- list(scores)
  cases <- unlist(lavaan::lavInspect(fit, "case.idx"))
  data <- do.call(rbind, lavaan::lavInspect(fit, "data", drop.list.single.group = FALSE))
  used <- which(rowSums(!is.na(data)) > 0)
  scores <- do.call(rbind, lapply(scores, unclass))[used[order(cases[used])], , drop = FALSE]
  replace(scores, is.nan(scores), NA)
}
