# Zero-inflated count regression by pscl::zeroinfl.

include("counts/models")

# `information = "blocks"` gives the errors of a Hessian whose block between the two parts is left
# out. It serves to explain statsmodels' figures.
run_zeroinfl <- function(data, formula, dist = "poisson", link = "logit", weights = NULL,
                         start = NULL, information = "observed") {
  problem <- count_problem(data, "zeroinfl", formula, weights, dist, link)
  result <- two_part_answer(problem, data, start)
  if (dist == "negbin" && any(problem$weights != 1)) {
    result$notes <- c(result$notes, paste(
      "pscl's gradient for theta ignores the weights, which can stop its default call short of the",
      "maximum. The converged values maximise pscl's own weighted likelihood."
    ))
  }
  if (information == "blocks" && !length(result$undetermined)) {
    kept <- !is.na(result$values$coef)
    part <- rep(1:2, lengths(problem$aliased))[kept]
    blocks <- solve(result$model$vcov[kept, kept]) * outer(part, part, "==")
    result$values <- with_errors(result$values, sqrt(diag(solve(blocks))))
  }
  result
}
