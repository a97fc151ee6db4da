# The univariate comparison of each candidate between controls and cases.

include("roc/curves")
include("htests/wilcox")

is_categorical <- function(values) !is.numeric(values) || length(unique(values)) == 2

# The test and its p-value: t if both classes look normal, else Mann-Whitney, or chi-square.
compare_classes <- function(values, y, categorical, normality, var_equal) {
  result <- list(test = "none", p = NA_real_, normality = c(NA_real_, NA_real_))
  if (length(unique(values)) < 2) return(result)
  if (categorical) {
    p <- suppressWarnings(stats::chisq.test(factor(values), y))$p.value
    return(utils::modifyList(result, list(test = "chi-square", p = p)))
  }
  groups <- unname(split(as.numeric(values), y))
  shapiro <- vapply(groups, function(group) {
    testable <- length(group) %in% 3:5000 && length(unique(group)) > 1
    if (testable) stats::shapiro.test(group)$p.value else NA_real_
  }, 0)
  if (isTRUE(all(shapiro > normality))) {
    p <- stats::t.test(groups[[1]], groups[[2]], var.equal = var_equal)$p.value
    return(list(test = "t", p = p, normality = shapiro))
  }
  with_ties <- shifted_samples(groups, FALSE, 0, NULL)
  p <- suppressWarnings(do.call(stats::wilcox.test, with_ties))$p.value
  list(test = "Mann-Whitney", p = p, normality = shapiro)
}

passing <- function(comparisons, level) {
  p <- vapply(comparisons, `[[`, 0, "p")
  unname(which(p < level | (level == 1 & !is.na(p))))
}

univariate_table <- function(candidates, y, comparisons) {
  percent <- function(part, mean, sd) {
    if (isTRUE(abs(mean) > 1e-6 * sd)) 100 * part / abs(mean) else NA_real_
  }
  by_class <- outer(c("mean", "sd", "cv", "normality"), c("controls", "cases"), paste, sep = "_")
  rows <- Map(function(values, comparison) {
    numbers <- rep(NA_real_, 10)
    if (!is_categorical(values)) {
      means <- tapply(values, y, mean)
      sds <- tapply(values, y, stats::sd)
      numbers <- c(rbind(means, sds, mapply(percent, sds, means, sds), comparison$normality),
                   percent(diff(means), means[2], sds[2]),
                   area(roc_curve(y, as.numeric(values), "auto")))
    }
    names(numbers) <- c(by_class, "relative_difference", "auc")
    data.frame(as.list(numbers), test = comparison$test, p = comparison$p)
  }, candidates, comparisons)
  do.call(rbind, rows)
}
