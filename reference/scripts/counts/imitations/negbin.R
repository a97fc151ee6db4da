include("counts/negbin")
include("counts/poisson")
include("regression/imitations/observed")

# `information = "observed"` gives the errors of the joint Hessian, and `theta` holds theta fixed.
imitate_negbin <- function(data, formula, weights = NULL, start = NULL, information = "expected",
                           theta = NULL, ...) {
  if (!is.null(theta)) {
    result <- count_glm_answer(data, formula, r_call(MASS::negative.binomial, theta), weights)
    return(with_formulas(with_inference(result, "rate_ratio", ...), list(theta = theta)))
  }
  fit <- converge_count(count_problem(data, "negbin", formula, weights), data, start)
  result <- with_inference(negbin_answer(fit), "rate_ratio", ...)
  joint <- fit$fits[[1]]
  if (information == "expected" || theta_is_open(joint) || !has_observed_errors(result, ...)) return(result)
  y <- fit$problem$y
  mu <- result$values$fitted
  theta <- joint$theta
  of_log_theta <- theta * (digamma(y + theta) - digamma(theta) - log1p(mu / theta) + (mu - y) / (theta + mu))
  scores <- fit$problem$weights * cbind(joint$parts[[1]]$x * (y - mu) / (1 + mu / theta), of_log_theta)
  se <- observed_errors(result, scores, joint$covariance, ...)
  with_formulas(with_leading_errors(result, se), list(se_theta = theta * se[[length(se)]]))
}
