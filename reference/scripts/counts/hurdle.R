# Hurdle count regression by pscl::hurdle.

include("counts/models")

run_hurdle <- function(data, formula, dist = "poisson", zero_dist = "binomial", link = "logit",
                       weights = NULL, start = NULL) {
  problem <- count_problem(data, "hurdle", formula, weights, dist, link, zero_dist)
  two_part_answer(problem, data, start)
}
