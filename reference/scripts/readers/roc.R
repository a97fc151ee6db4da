include("readers/object")

ROC_POINT <- c("threshold", "sensitivity", "specificity", "ppv", "npv", "accuracy")

# `best` is what coords() gave for the thresholds to report.
quantities.roc <- function(object, best = pROC::coords(object, "best", ret = ROC_POINT), ...) {
  points <- as.matrix(pROC::coords(object, "all", ret = c("threshold", "specificity", "sensitivity")))
  rownames(points) <- NULL
  interval <- if (is.null(object$ci)) pROC::ci.auc(object) else object$ci
  c(list(n = length(object$cases) + length(object$controls), n_cases = length(object$cases),
         direction = object$direction, auc = as.numeric(pROC::auc(object)),
         auc_se = sqrt(as.numeric(pROC::var(object, method = "delong"))),
         auc_ci = interval_ends(interval), curve = points),
    first_point(best))
}

question.roc <- function(object) list(method = "roc", direction = object$direction)

# The first row of coords(). A rate of no rows is NA.
first_point <- function(points) {
  lapply(points[1, , drop = FALSE], function(value) if (is.nan(value)) NA_real_ else value)
}
