include("roc/curves")

run_roc <- function(data, formula, direction = "auto", levels = NULL, conf_level = 0.95,
                    best_method = "youden") {
  given <- read_scores(data, formula, levels)
  curve <- roc_curve(given$cases, given$scores[[1]], direction)
  columns <- c("threshold", "specificity", "sensitivity")
  points <- as.matrix(pROC::coords(curve, "all", ret = columns))
  rownames(points) <- NULL
  lonely <- min(table(given$cases)) < 2
  answer(
    c(list(n = length(given$cases), n_cases = sum(given$cases), direction = curve$direction,
           auc = area(curve), auc_se = sqrt(as.numeric(pROC::var(curve, method = "delong"))),
           auc_ci = interval_ends(pROC::ci.auc(curve, conf_level, method = "delong")),
           curve = points),
      best_point(curve, best_method)),
    roc_call(quote(pROC::roc), formula, list(direction = direction, levels = levels),
             list("auto", NULL)),
    undetermined = list(if (lonely) {
      undetermined("A class has a single row.", auc_se = TRUE, auc_ci = TRUE)
    })
  )
}
