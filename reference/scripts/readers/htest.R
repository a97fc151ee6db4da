include("readers/object")

quantities.htest <- function(object, ...) {
  lone <- function(x) if (length(x) == 1) unname(x) else c(x)
  estimate <- object$estimate
  of_two_means <- grepl("Two Sample t-test", object$method)
  list(statistic = lone(object$statistic), df = lone(object$parameter), p = object$p.value,
       estimate = if (of_two_means) estimate[[1]] - estimate[[2]] else lone(estimate),
       se = object$stderr, conf_int = interval_ends(object$conf.int),
       observed = plain_counts(object$observed), expected = plain_counts(object$expected),
       residuals = plain_counts(object$residuals))
}

# By words in the title that the test prints.
TEST_METHODS <- c(
  "t-test" = "ttest",
  "Wilcoxon" = "wilcox",
  "Shapiro-Wilk" = "shapiro",
  "McNemar" = "mcnemar",
  "Pearson's Chi-squared" = "chisq",
  "Chi-squared test for given" = "chisq",
  "Fisher's Exact" = "fisher"
)

question.htest <- function(object) {
  found <- vapply(names(TEST_METHODS), grepl, NA, object$method[[1]], fixed = TRUE)
  if (!any(found)) return(NULL)
  list(method = TEST_METHODS[found][[1]], conf_level = attr(object$conf.int, "conf.level"))
}

plain_counts <- function(counts) {
  if (is.null(counts)) return(NULL)
  if (length(dim(counts)) < 2) return(stats::setNames(as.vector(counts), names(counts)))
  matrix(counts, nrow(counts), dimnames = unname(dimnames(counts)))
}
