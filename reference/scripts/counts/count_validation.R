# Optimism by the bootstrap, and repeated cross-validation, as a loop over R's converged fits.

include("counts/scoring")
include("counts/reselection")

# `selected` holds the models that Python's search chose; see reselection.R.
run_count_validation <- function(data, model, bootstraps = 500, folds = 5, repeats = 100,
                                 reselect = FALSE, criterion = "aic", seed = 1, selected = NULL,
                                 start = NULL) {
  search <- if (reselect || model$method == "count_search") describe_search(model, data, criterion)
  n <- length(if (is.null(search)) model_problem(model, data)$y else search$rows)
  set.seed(seed)
  training <- lapply(seq_len(bootstraps), function(b) sample(n, replace = TRUE))
  names(training) <- sprintf("bootstrap %d", seq_len(bootstraps))
  for (r in seq_len(repeats)) {
    fold <- sample(rep_len(seq_len(folds), n))
    for (k in seq_len(folds)) training[[sprintf("repeat %d fold %d", r, k)]] <- which(fold != k)
  }
  is_fold <- seq_along(training) > bootstraps

  made <- if (is.null(search)) run_code(data) else on_complete_rows(data, list(model), search$rows)
  if (!is.null(search)) {
    searched <- c(list(`all rows` = seq_len(n)), if (reselect) training)
    starts <- c(list(`all rows` = start$whole), lapply(start$peaks, peak_as_start))
    selected <- choose_models(search, searched, selected, starts)
    data <- search$data
    model <- selected_model(selected[[1]], search)
  }
  whole <- converge_count_model(model, made, start$whole)
  trials <- lapply(seq_along(training), function(k) {
    given <- peak_as_start(start$peaks[[names(training)[k]]])
    if (!reselect) return(run_trial(whole$problem, training[[k]], is_fold[k], given, whole$fits))
    if (selected[[k + 1]] == "none") return(list(outcome = "failed"))
    problem <- model_problem(selected_model(selected[[k + 1]], search), data)
    run_trial(problem, training[[k]], is_fold[k], given)
  })

  outcome <- factor(vapply(trials, `[[`, "", "outcome"),
                    c("used", "lost_level", "degenerate", "failed"))
  scored <- score_counts(whole$fits, whole$problem, cbind(whole$problem$weights))
  apparent <- scored$measures[, 1]
  mean_of <- function(among, like, pick) {
    used <- trials[among & outcome == "used"]
    if (length(used)) rowMeans(vapply(used, pick, like)) else replace(like, TRUE, NA)
  }
  values <- list(n = sum(whole$problem$weights > 0), apparent = apparent,
                 observed_counts = scored$observed[, 1], selected = if (!is.null(search)) selected,
                 resamples = rbind(bootstrap = table(outcome[!is_fold]),
                                   cross_validation = table(outcome[is_fold])))
  if (bootstraps) {
    values$optimism <- mean_of(!is_fold, apparent, function(t) t$measures[, 1] - t$measures[, 2])
    values$corrected <- replace(apparent - values$optimism, is.na(values$optimism), NA)
    values$adjusted_counts <- mean_of(!is_fold, scored$expected[, 1], function(t) t$expected[, 2])
  }
  if (repeats) values$cross_validated <- mean_of(is_fold, apparent, function(t) t$measures[, 2])

  fits <- do.call(c, lapply(trials, `[[`, "fits"))
  resampled <- setdiff(names(values), c("n", "apparent", "observed_counts", "selected"))
  answer_with(NULL, values, made, read_count_validation(made), notes = attr(selected, "note"),
              undetermined = c(unless_converged(all_converged(whole$fits), c("apparent", resampled)),
                               unless_converged(all_converged(fits), resampled)),
              objective = objective(total_of(c(whole$fits, fits)), all_converged(whole$fits)))
}

# No package scores the resamples, so the shown code holds only the fit to all rows.
read_count_validation <- function(made) {
  if (!is.null(made$fit)) package_frequencies(made$fit, expected = FALSE)[c("n", "observed_counts")]
}

# Fits some rows, and scores the fit on them and on the test rows: for a bootstrap, all rows.
run_trial <- function(problem, rows, is_fold, given, whole = NULL) {
  times <- tabulate(rows, length(problem$y))
  weightings <- problem$weights * cbind(times, if (is_fold) times == 0 else 1)
  fitted <- if (any(weightings[, 2] > 0)) fit_resample(problem, rows, given, whole) else "failed"
  if (is.character(fitted)) return(list(outcome = fitted))
  fits <- lapply(fitted, `[`, c("value", "converged"))
  if (!all_converged(fits)) return(list(outcome = "failed", fits = fits))
  scored <- score_counts(fitted, problem, weightings)
  outcome <- if (all(is.finite(scored$measures))) "used" else "degenerate"
  c(scored, list(outcome = outcome, fits = fits))
}
