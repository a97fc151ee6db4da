include("readers/object")

ROC_POINT <- c("threshold", "sensitivity", "specificity", "ppv", "npv", "accuracy")

# `best` is what coords() gave for the thresholds to report.
quantities.roc <- function(object, best = pROC::coords(object, "best", ret = ROC_POINT), ...) {
  # coords() would give only the points within a partial area, which has no interval by DeLong.
  is_partial <- is.numeric(attr(object$auc, "partial.auc"))
  points <- as.matrix(pROC::coords(replace(object, "auc", list(NULL)), "all", ret = c("threshold", "specificity", "sensitivity")))
  rownames(points) <- NULL
  interval <- if (is_partial) NULL else if (is.null(object$ci)) pROC::ci.auc(object) else object$ci
  c(list(n = length(object$cases) + length(object$controls), n_cases = length(object$cases),
         direction = object$direction, auc = as.numeric(if (is_partial) object$auc else pROC::auc(object)),
         auc_se = if (!is_partial) sqrt(as.numeric(pROC::var(object, method = "delong"))),
         auc_ci = interval_ends(interval), curve = points),
    if (NROW(best)) first_point(best))
}

question.roc <- function(object) list(method = "roc", direction = object$direction)

# The first row of coords(). A rate of no rows is NA.
first_point <- function(points) {
  lapply(points[1, , drop = FALSE], function(value) if (is.nan(value)) NA_real_ else value)
}
