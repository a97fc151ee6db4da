include("readers/object")

quantities.htest <- function(object, ...) {
  lone <- function(x) if (length(x) == 1) unname(x) else c(x)
  if (grepl("One-way analysis of means", object$method[[1]])) {
    return(list(statistic = lone(object$statistic), df = object$parameter[[1]],
                df_residual = object$parameter[[2]], p = object$p.value))
  }
  estimate <- object$estimate
  of_two_means <- grepl("Two Sample t-test", object$method)
  if (any(grepl("odds ratio$", names(estimate)))) {
    return(list(statistic = lone(object$statistic), df = lone(object$parameter), p = object$p.value,
                odds_ratio = lone(estimate), odds_ratio_ci = interval_ends(object$conf.int)))
  }
  df <- if (!identical(names(object$parameter), "number of trials")) lone(object$parameter)
  list(statistic = lone(object$statistic), df = df, p = object$p.value,
       estimate = if (of_two_means) estimate[[1]] - estimate[[2]] else lone(estimate),
       se = object$stderr, conf_int = interval_ends(object$conf.int),
       observed = plain_counts(object$observed), expected = plain_counts(object$expected),
       residuals = plain_counts(object$residuals))
}

# By words in the title that the test prints.
TEST_METHODS <- c(
  "t-test" = "ttest",
  "One-way analysis of means" = "anova",
  "Wilcoxon" = "wilcox",
  "Shapiro-Wilk" = "shapiro",
  "McNemar" = "mcnemar",
  "Pearson's Chi-squared" = "chisq",
  "Chi-squared test for given" = "chisq",
  "Fisher's Exact" = "fisher",
  "Mantel-Haenszel" = "cmh",
  "product-moment correlation" = "cor",
  "rank correlation" = "cor",
  "Exact binomial" = "proportion",
  "proportions" = "proportion",
  "Kruskal-Wallis" = "kruskal",
  "Friedman" = "friedman",
  "homogeneity of variances" = "variances",
  "Kolmogorov-Smirnov" = "ks"
)

question.htest <- function(object) {
  found <- vapply(names(TEST_METHODS), grepl, NA, object$method[[1]], fixed = TRUE)
  if (!any(found)) return(NULL)
  method <- TEST_METHODS[found][[1]]
  c(list(method = method, conf_level = attr(object$conf.int, "conf.level")),
    if (method %in% c("cor", "fisher", "proportion") && !identical(object$alternative, "two.sided")) {
      list(alternative = object$alternative)
    },
    if (method %in% c("ttest", "wilcox")) question_of_samples(object, method))
}

# The test names its data as "y by group" or "data$x and data$y".
question_of_samples <- function(object, method) {
  says <- function(words) grepl(words, object$method)
  parts <- sub("^data[$]", "", strsplit(object$data.name, " (by|and) ")[[1]])
  named <- if (grepl(" by ", object$data.name)) list(formula = paste(parts, collapse = " ~ ")) else {
    list(x = parts[1], y = if (length(parts) > 1) parts[2])
  }
  c(named, list(paired = if (length(parts) > 1 && says("Paired|signed rank")) TRUE,
                var_equal = if (says("^ ?Two Sample t-test")) TRUE,
                correct = if (method == "wilcox" && !says("correction|exact")) FALSE,
                alternative = object$alternative, mu = unname(object$null.value)))
}

plain_counts <- function(counts) {
  if (is.null(counts)) return(NULL)
  if (length(dim(counts)) < 2) return(stats::setNames(as.vector(counts), names(counts)))
  matrix(counts, nrow(counts), dimnames = unname(dimnames(counts)))
}
