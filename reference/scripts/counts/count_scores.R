# Scores of the probabilities that R's converged fit gives. R's own predict(type = "prob") stops at
# the largest observed count, so the tails are summed here.

include("counts/scoring")

run_count_scores <- function(data, model, start = NULL) {
  fit <- converge_count_model(model, run_code(data), start)
  problem <- fit$problem
  scored <- score_counts(fit$fits, problem, cbind(problem$weights))
  measures <- scored$measures[, 1]
  values <- list(n = sum(problem$weights > 0), scores = measures[names(measures) != "loglik"],
                 loglik = measures[["loglik"]], observed_counts = scored$observed[, 1],
                 expected_counts = scored$expected[, 1])
  converged <- all_converged(fit$fits)
  at_optimum <- model_at_optimum(fit)
  own <- if (!is.null(at_optimum)) {
    confirmed_quantities(package_frequencies(at_optimum), values, list(expected_counts = 1))
  }
  answer_with(own, values, fit$made, read_count_scores(fit$made), rows = problem$rows,
              undetermined = unless_converged(converged, c("scores", "loglik", "expected_counts")),
              objective = objective(total_of(fit$fits), converged))
}

read_count_scores <- function(made) if (!is.null(made$fit)) package_frequencies(made$fit)
