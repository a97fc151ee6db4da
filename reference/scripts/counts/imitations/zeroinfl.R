include("counts/zeroinfl")
include("regression/imitations/observed")

# `information = "blocks"` leaves out the Hessian's block between the two parts, as statsmodels does.
imitate_zeroinfl <- function(data, formula, ..., start = NULL, information = "observed") {
  fit <- converge_count(count_problem(data, "zeroinfl", formula, ...), data, start)
  result <- inflated_answer(fit)
  if (information != "blocks" || length(result$undetermined)) return(result)
  part <- rep(1:2, vapply(fit$problem$x, ncol, 0))
  coefficients <- seq_along(part)
  blocks <- solve(fit$fits[[1]]$covariance[coefficients, coefficients]) * outer(part, part, "==")
  with_leading_errors(result, sqrt(diag(solve(blocks))))
}
