# The fit from which further figures are taken.

include("regression/glm")
include("regression/lm")

# Returns the code that `made` the fit, and whether that is `ordinary`: neither exact nor at a limit.
refit <- function(data, formula, family, link, theta, weights, linear = family == "gaussian" && is.null(link)) {
  if (linear) {
    made <- run_code(data, fit = lm_call(formula, weights))
    return(list(made = made, ordinary = is.null(exact_fit(made$fit, "p"))))
  }
  made <- first_glm(data, formula, family, link, theta, weights)
  end <- stationary_glm(made$fit, NULL)
  # glm takes its covariance from the step before its last, so it is restarted at its optimum.
  if (end$converged) {
    suppressWarnings(run_code(made, fit = r_call(update, quote(fit), start = unname(stats::coef(end$model)))))
  }
  list(made = made, ordinary = end$converged)
}
