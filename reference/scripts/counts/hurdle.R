# Hurdle count regression by pscl::hurdle.

include("counts/answer")

run_hurdle <- function(data, formula, dist = NULL, zero_dist = NULL, link = NULL, weights = NULL,
                       start = NULL) {
  problem <- count_problem(data, "hurdle", formula, weights, dist, link, zero_dist)
  with_inference(two_part_answer(converge_count(problem, data, start)))
}

read_hurdle <- function(made) utils::modifyList(quantities(made$fit), read_inference(made))
