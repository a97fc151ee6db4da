include("counts/negbin")
include("counts/poisson")
include("counts/imitations/formulas")

# `information = "observed"` gives the errors of the joint Hessian, and `theta` holds theta fixed.
imitate_negbin <- function(data, formula, weights = NULL, start = NULL, information = "expected",
                           theta = NULL) {
  if (!is.null(theta)) {
    result <- count_glm_answer(data, formula, r_call(MASS::negative.binomial, theta), weights)
    return(with_formulas(result, list(theta = theta)))
  }
  fit <- converge_count(count_problem(data, "negbin", formula, weights), data, start)
  result <- negbin_answer(fit)
  if (information == "expected") return(result)
  joint <- fit$fits[[1]]
  se <- coefficient_table(fit$fits, fit$problem$aliased$count)$se
  se_log <- if (theta_is_open(joint)) NA_real_ else sqrt(utils::tail(diag(joint$covariance), 1))
  with_formulas(result, list(se = se, p = wald_p(result$values$coef, se),
                             se_theta = joint$theta * se_log))
}
