include("readers/object")

# The F tests of a linear model's terms, or of nested models. Nobody reports the intercept's.
quantities.anova <- function(object, ...) {
  if (!is_linear_anova(object)) return(as.list(object))
  nested <- "Res.Df" %in% names(object)
  labels <- if (nested) paste("model", seq_len(nrow(object))) else trimws(rownames(object))
  tested <- !labels %in% c("(Intercept)", "Residuals", if (nested) "model 1")
  column <- function(rows, ...) {
    found <- intersect(c(...), names(object))
    if (length(found)) stats::setNames(object[[found[1]]], labels)[rows]
  }
  residual <- function(...) if (nested) column(TRUE, ...) else unname(column(labels == "Residuals", ...))
  list(df = column(tested, "Df"), sum_sq = column(tested, "Sum Sq", "Sum of Sq"),
       mean_sq = column(tested, "Mean Sq"), statistic = column(tested, "F value", "F"),
       p = column(tested, "Pr(>F)"), df_residual = residual("Res.Df", "Df"),
       residual_sum_sq = residual("RSS", "Sum Sq"))
}

is_linear_anova <- function(table) {
  "Res.Df" %in% names(table) && any(c("RSS", "F") %in% names(table)) ||
    identical(trimws(rownames(table)[nrow(table)]), "Residuals") && any(c("F", "F value") %in% names(table))
}

question.anova <- function(object) {
  if (!is_linear_anova(object)) return(NULL)
  heading <- unlist(strsplit(as.character(attr(object, "heading")), "\n"))
  after <- function(start) sub(start, "", grep(start, heading, value = TRUE))
  terms <- names(quantities(object)$df)
  list(method = "anova",
       formula = if (length(after("^Response: "))) paste(after("^Response: "), "~", paste(terms, collapse = " + ")),
       type = if (any(grepl("Type III ", heading))) 3L else if (any(grepl("Type II ", heading))) 2L)
}

quantities.summary.aov <- function(object, ...) quantities(object[[1]])
question.summary.aov <- function(object) list(method = "anova")

# Each term is tested against the residual of its own stratum.
quantities.summary.aovlist <- function(object, ...) {
  strata <- Filter(function(each) length(each$p), lapply(unname(object), quantities))
  gather <- function(name) {
    unlist(lapply(strata, function(each) stats::setNames(rep_len(each[[name]], length(each$df)), names(each$df))))
  }
  sapply(names(strata[[1]]), gather, simplify = FALSE)
}
question.summary.aovlist <- question.summary.aov

quantities.aovlist <- function(object, ...) quantities(summary(object))
question.aovlist <- question.summary.aov
