# ROC curves by pROC.

include("readers/roc")

# Makes `frame`, the complete rows, and `class`, whose second level is the cases.
run_class_code <- function(data, formula, levels, ...) {
  run_code(data, bquote(frame <- .(with_options(frame_call(formula), ...))),
           call("<-", quote(class), r_call(factor, quote(frame[[1]]), levels = unlist(levels))))
}

# The code for a column's score. An ordered one is replaced by the numbers of its levels.
score_code <- function(made, column) {
  score <- bquote(frame[[.(names(made$frame)[[column]])]])
  if (is.numeric(made$frame[[column]]) && is.vector(made$frame[[column]])) score else call("as.numeric", score)
}

curve_call <- function(score, ...) with_options(r_call(pROC::roc, quote(class), score), ..., quiet = TRUE)

roc_curve <- function(cases, score, direction = "<") {
  pROC::roc(as.integer(cases), score, levels = 0:1, direction = direction, quiet = TRUE)
}

# pROC refuses infinite scores, and their ranks give the same curve.
rank_curve <- function(cases, score) roc_curve(cases, rank(score))

area <- function(curve) as.numeric(curve$auc)

best_point <- function(curve) first_point(pROC::coords(curve, "best", ret = ROC_POINT))
