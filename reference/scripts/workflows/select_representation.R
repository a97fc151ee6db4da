# Window means, Ward's clusters of the outcomes, a multinomial model for each representation, and
# MuMIn's table of them.

include("multivariate/ward")
include("descriptive/window_means")
include("regression/multinom")
include("regression/aic_table")

run_select_representation <- function(data, id, time, values, windows, representations, outcomes,
                                      k = 3, increments = NULL, periods = NULL,
                                      min_periods = length(periods), covariates = NULL, rank = "aic") {
  made <- run_window_means(data, id, time, values, windows, increments, periods, min_periods)$call
  # The means have a row for each subject, which is more than a reader wants printed.
  made$.results <- NULL
  covariates <- as.character(covariates)
  run_code(
    made,
    bquote(subjects <- list2DF(lapply(data[.(c(outcomes, covariates))], function(cells) cells[!is.na(cells)][match(rownames(means), subject[!is.na(cells)])]))),
    bquote(known <- complete.cases(subjects[.(outcomes)])), quote(subjects <- subjects[known, , drop = FALSE])
  )
  if (length(outcomes) == 1 && !is.numeric(made$subjects[[outcomes]])) {
    run_code(made, bquote(class <- factor(subjects[[.(outcomes)]])), quote(cluster <- as.character(class)))
  } else {
    nest_code(made, quote(tree), run_ward(made$subjects, outcomes, k)$call,
              quote(list(cluster = cluster, centers = centers)), quote(subjects))
    run_code(made, quote(cluster <- order(order(round(rowSums(tree$centers), 9)))[tree$cluster]),
             quote(class <- factor(cluster)))
  }

  terms <- lapply(representations, function(names) as.vector(outer(values, names, paste, sep = "_")))
  run_code(
    made, bquote(used <- .(unique(unlist(terms, use.names = FALSE)))),
    bquote(data <- droplevels(na.omit(data.frame(means[known, used, drop = FALSE], subjects[.(covariates)], class, check.names = FALSE)))),
    quote(by_class <- function(summary) do.call(cbind, lapply(split(data[used], data$class), sapply, summary))),
    size = quote(table(class)), class_means = quote(by_class(mean)), class_sds = quote(by_class(sd))
  )
  fits <- lapply(terms, function(names) {
    right <- Reduce(function(sum, term) call("+", sum, term), lapply(c(names, covariates), as.name))
    multinom_answer(made$data, call("~", quote(class), right), tests = FALSE)
  })
  result <- rank_answers(made, fits, rank)
  best <- fits[[result$values$best]]
  run_code(made, best = bquote(models[[.(result$values$best)]]))
  shown <- intersect(c(BEST_ESTIMATES, "wald"), names(best$values))
  result$values <- c(result$values, best$values[shown], class_quantities(made))
  result$default <- c(result$default, best$default[BEST_ESTIMATES], class_quantities(made))
  result$formulas <- c(result$formulas, "n_eligible", "means", "sds", names(which(best$sources[shown] == "formula")))
  result$undetermined <- c(result$undetermined, best$undetermined)
  result[c("findings", "approximations")] <- best[c("findings", "approximations")]
  answer_from(result[names(result) != "call"], made)
}

BEST_ESTIMATES <- c("coef", "se", "odds_ratio", "odds_ratio_ci")

read_select_representation <- function(made) {
  c(read_aic_table(made), quantities(made$best)[BEST_ESTIMATES], class_quantities(made))
}

class_quantities <- function(made) {
  list(n_eligible = nrow(made$means), cluster = stats::setNames(made$cluster, rownames(made$means)[made$known]),
       size = c(made$size), means = made$class_means, sds = made$class_sds)
}
