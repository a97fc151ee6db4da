# Poisson regression by glm.

include("core/inference")

run_poisson <- function(data, formula, weights = NULL, start = NULL, ...) {
  with_inference(count_glm_answer(data, formula, quote(poisson), weights, start), "rate_ratio", ...)
}

read_poisson <- function(made) utils::modifyList(quantities(made$fit), read_inference(made))

# The count models compare no deviance, and their Wald intervals as conf_int.
count_glm_answer <- function(...) {
  result <- glm_answer(...)
  for (part in c("values", "default", "sources")) result[[part]][c("deviance", "wald_ci")] <- NULL
  result
}
