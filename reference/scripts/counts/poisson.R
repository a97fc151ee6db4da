# Poisson regression by glm.

include("core/regression")

run_poisson <- function(data, formula, weights = NULL, start = NULL) {
  count_glm_answer(data, formula, quote(poisson), weights, start)
}

read_poisson <- function(made) quantities(made$fit)

# The count models compare neither a deviance nor intervals.
count_glm_answer <- function(...) {
  result <- glm_answer(...)
  for (part in c("values", "default", "sources")) result[[part]][c("deviance", "wald_ci")] <- NULL
  result
}
