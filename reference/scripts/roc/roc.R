include("roc/curves")

run_roc <- function(data, formula, direction = NULL, levels = NULL, conf_level = NULL,
                    best_method = NULL, percent = NULL, partial_auc = NULL, partial_auc_focus = NULL,
                    partial_auc_correct = NULL) {
  made <- run_class_code(data, formula, levels)
  curve <- curve_call(score_code(made, 2), direction = direction, percent = percent)
  curve <- if (is.null(partial_auc)) with_options(curve, ci = TRUE, conf_level = conf_level) else {
    with_options(curve, partial_auc = unlist(partial_auc), partial_auc_focus = partial_auc_focus,
                 partial_auc_correct = partial_auc_correct)
  }
  run_code(made, curve = curve,
           best = r_call(pROC::coords, quote(curve), "best", best.method = best_method, ret = ROC_POINT))
  values <- read_roc(made)
  corrected <- !is.null(partial_auc) && isTRUE(partial_auc_correct)
  answer(values, made, undetermined = list(
    if (is.null(partial_auc) && min(table(made$class)) < 2) {
      undetermined("A class has a single row.", auc_se = TRUE, auc_ci = TRUE)
    },
    if (corrected && is.na(values$auc)) undetermined("The curve is not above the diagonal.", auc = TRUE)
  ))
}

read_roc <- function(made) quantities(made$curve, made$best)
