# ROC curves by pROC.

include("htests/samples")

# The complete rows of two classes. An ordered score is replaced by the numbers of its levels.
read_scores <- function(data, formula, levels) {
  frame <- stats::model.frame(stats::as.formula(formula, env = globalenv()), data)
  class <- if (is.null(levels)) factor(frame[[1]]) else factor(frame[[1]], unlist(levels))
  kept <- !is.na(class)
  list(cases = as.integer(class[kept]) == 2,
       scores = lapply(frame[-1], function(score) as.numeric(score)[kept]))
}

roc_curve <- function(cases, score, direction = "<") {
  pROC::roc(as.integer(cases), score, levels = 0:1, direction = direction, quiet = TRUE)
}

# pROC refuses infinite scores, and their ranks give the same curve.
rank_curve <- function(cases, score) roc_curve(cases, rank(score))

area <- function(curve) as.numeric(curve$auc)

# The first of the best thresholds, and what it achieves. A rate of no rows is NA.
best_point <- function(curve, method = "youden") {
  ret <- c("threshold", "sensitivity", "specificity", "ppv", "npv", "accuracy")
  point <- pROC::coords(curve, "best", best.method = method, ret = ret)[1, , drop = FALSE]
  lapply(point, function(value) if (is.nan(value)) NA_real_ else value)
}

roc_call <- function(name, formula, options, defaults) {
  call_with(name, list(str2lang(formula), data = quote(data)), options, defaults)
}
# The call as a user would write it, leaving out the options that are at their defaults.
call_with <- function(name, arguments, options, defaults) {
  changed <- !mapply(function(a, b) isTRUE(all.equal(a, b)), options, defaults)
  paste(trimws(deparse(as.call(c(name, arguments, options[changed])), 500)), collapse = " ")
}
