# Zero-inflated count regression by pscl::zeroinfl.

include("counts/answer")

run_zeroinfl <- function(data, formula, dist = NULL, link = NULL, weights = NULL, start = NULL, em = NULL) {
  problem <- count_problem(data, "zeroinfl", formula, weights, dist, link, em = em)
  inflated_answer(converge_count(problem, data, start))
}

read_zeroinfl <- function(made) utils::modifyList(quantities(made$fit), read_inference(made))

inflated_answer <- function(fit) {
  result <- with_inference(two_part_answer(fit))
  if (fit$problem$dist == "negbin" && any(fit$problem$weights != 1)) {
    result$notes <- c(result$notes, paste(
      "pscl's gradient for theta ignores the weights, which can stop its default call short of the",
      "maximum. The converged values maximise pscl's own weighted likelihood."
    ))
  }
  result
}
