# mirt's fit of one group, where it is a graded response model of one trait.
include("readers/object")

# `...` goes to mirt::fscores().
quantities.SingleGroupClass <- function(object, ...) {
  extract <- function(what) mirt::extract.mirt(object, what)
  if (extract("nfact") > 1 || !all(extract("itemtype") %in% c("graded", "2PL"))) {
    stop("only a graded response model of one trait can be read from a mirt fit")
  }
  # A row for each item. Each item's table has the estimates, then their errors if it has any.
  by_item <- function(tables, row, pattern, prefix = "b") {
    cells <- lapply(tables[extract("itemnames")], function(table) {
      if (row <= nrow(table)) table[row, grepl(pattern, colnames(table))]
    })
    columns <- seq_len(max(lengths(cells)))
    if (!length(columns)) return(NULL)
    matrix(unlist(lapply(cells, `[`, columns)), length(cells), byrow = TRUE,
           dimnames = list(names(cells), paste0(prefix, columns)))
  }
  usual <- mirt::coef(object, IRTpars = TRUE, printSE = TRUE)
  slopes <- function(row) by_item(usual, row, "^a$")[, 1]
  regression <- if (is.list(usual$lr.betas)) usual$lr.betas else list(betas = usual$lr.betas)
  effects <- function(table) {
    if (length(table)) stats::setNames(table[, 1], rownames(table))[rownames(table) != "(Intercept)"]
  }
  coef <- effects(regression$betas)
  se <- effects(regression$SE)
  scores <- mirt::fscores(object, full.scores.SE = TRUE, ...)
  list(n = nrow(scores), discrimination = slopes(1), se_discrimination = slopes(2),
       thresholds = by_item(usual, 1, "^b"), se_thresholds = by_item(usual, 2, "^b"),
       intercepts = by_item(mirt::coef(object, printSE = TRUE), 1, "^d", "d"),
       coef = coef, se = se, p = if (length(se)) 2 * stats::pnorm(-abs(coef / se)),
       loglik = extract("logLik"), df = extract("nest"), aic = extract("AIC"), bic = extract("BIC"),
       scores = unname(scores[, 1]), se_scores = unname(scores[, 2]))
}

question.SingleGroupClass <- function(object) {
  # extract.mirt() fails on a fit without a regression.
  formulas <- if (length(mirt::coef(object)$lr.betas)) mirt::extract.mirt(object, "lrformulas")
  list(method = "grm", items = mirt::extract.mirt(object, "itemnames"),
       formula = if (length(formulas)) deparse1(formulas[[1]], backtick = TRUE))
}

by_formula.SingleGroupClass <- function(object) "p"
