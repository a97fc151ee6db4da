# Window means, Ward's clusters of the outcomes, a multinomial model for each representation, and
# MuMIn's table of them.

include("multivariate/ward")
include("descriptive/window_means")
include("regression/multinom")
include("regression/aic_table")

run_select_representation <- function(data, id, time, values, windows, representations, outcomes,
                                      k = 3, increments = NULL, periods = NULL,
                                      min_periods = length(periods), covariates = NULL, rank = "aic") {
  means <- run_window_means(data, id, time, values, windows, increments, periods, min_periods)$values$means
  covariates <- as.character(covariates)
  subject <- subject_factor(data[[id]])
  subjects <- list2DF(lapply(data[c(outcomes, covariates)], function(cells) {
    cells[!is.na(cells)][match(rownames(means), subject[!is.na(cells)])]
  }))
  known <- stats::complete.cases(subjects[outcomes])
  subjects <- subjects[known, , drop = FALSE]
  if (length(outcomes) == 1 && !is.numeric(subjects[[outcomes]])) {
    cluster <- as.character(class <- factor(subjects[[outcomes]]))
  } else {
    tree <- run_ward(subjects, outcomes, k)$values
    cluster <- order(order(round(rowSums(tree$centers), 9)))[tree$cluster]
    class <- factor(cluster)
  }

  terms <- lapply(representations, function(names) as.vector(outer(values, names, paste, sep = "_")))
  used <- unique(unlist(terms))
  frame <- data.frame(means[known, used, drop = FALSE], subjects[covariates], class, check.names = FALSE)
  frame <- droplevels(stats::na.omit(frame))
  fits <- lapply(terms, function(names) {
    right <- Reduce(function(sum, term) call("+", sum, term), lapply(c(names, covariates), as.name))
    run_multinom(frame, call("~", quote(class), right), tests = FALSE)
  })
  result <- rank_answers(fits, rank)
  best <- fits[[result$values$best]]
  shown <- c("coef", "se", "odds_ratio", "odds_ratio_ci", "wald")
  by_class <- function(summary) {
    cells <- vapply(split(frame[used], frame$class), function(part) vapply(part, summary, 0), numeric(length(used)))
    matrix(cells, length(used), dimnames = list(used, levels(frame$class)))
  }
  result$values <- c(result$values, best$values[intersect(shown, names(best$values))], list(
    n_eligible = nrow(means), cluster = stats::setNames(cluster, rownames(means)[known]),
    size = c(table(class)), means = by_class(mean), sds = by_class(stats::sd)
  ))
  result$default <- c(result$default, best$default[setdiff(shown, "wald")])
  result$undetermined <- c(result$undetermined, best$undetermined)
  result[c("findings", "approximations")] <- best[c("findings", "approximations")]
  result$call <- c('class <- cutree(hclust(dist(outcomes), method = "ward.D2"), k)', result$call)
  result
}
