include("roc/curves")

run_roc <- function(data, formula, direction = NULL, levels = NULL, conf_level = NULL,
                    best_method = NULL) {
  made <- run_class_code(data, formula, levels)
  run_code(made, curve = curve_call(score_code(made, 2), direction = direction, ci = TRUE, conf_level = conf_level),
           best = r_call(pROC::coords, quote(curve), "best", best.method = best_method, ret = ROC_POINT))
  answer(read_roc(made), made, undetermined = list(if (min(table(made$class)) < 2) {
    undetermined("A class has a single row.", auc_se = TRUE, auc_ci = TRUE)
  }))
}

read_roc <- function(made) quantities(made$curve, made$best)
