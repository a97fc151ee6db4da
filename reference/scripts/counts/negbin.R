# Negative binomial regression by MASS::glm.nb.

include("counts/models")

# Two further options serve to explain other libraries' figures: `information = "observed"` gives
# the errors of the joint Hessian, and `theta` holds theta fixed.
run_negbin <- function(data, formula, weights = NULL, start = NULL, information = "expected",
                       theta = NULL) {
  if (!is.null(theta)) {
    family <- as.call(list(quote(MASS::negative.binomial), theta))
    result <- glm_answer(data, formula, family, weights)
    result$values$theta <- theta
    return(result)
  }
  problem <- count_problem(data, "negbin", formula, weights)
  fit <- converge_count(problem, data, start)
  joint <- fit$fits[[1]]
  theta <- joint$theta
  if (information == "expected") {
    # glm.nb holds theta fixed for the coefficients' errors, and the coefficients fixed for theta's.
    family <- if (is.finite(theta)) MASS::negative.binomial(theta) else stats::poisson()
    fixed <- with_expected_information(joint, family)
    fit$fits[[1]] <- fixed
    se_theta <- theta_information(problem$y, fixed$mu, theta, fixed$weights)^-0.5
  } else {
    se_theta <- theta * sqrt(utils::tail(diag(joint$covariance), 1))
  }
  thetas <- list(list(theta = theta, se_theta = if (theta_is_open(joint)) NA_real_ else se_theta))
  model <- fit$model
  default <- if (!is.null(model)) {
    c(default_quantities(model), theta = model$theta, se_theta = model$SE.theta)
  }
  result <- count_answer(fit, thetas, default, model)
  result$approximations <- list(approximation(
    "glm.nb takes its standard errors from the step before its last.",
    c(WALD_QUANTITIES, "se_theta"), within = 0.01
  ))
  if (length(result$undetermined)) return(result)
  # The likelihood here is this script's, so it proves nothing unless MASS's is the same.
  own <- -MASS::negative.binomial(theta)$aic(problem$y, 1, result$values$fitted, problem$weights) / 2
  if (theta < 1e6 && !isTRUE(abs(own - result$values$loglik) < 1e-4)) result$objectives <- rep(NA_real_, 2)
  again <- problem$call
  again$start <- replace(result$values$coef, is.na(result$values$coef), 0)
  again$init.theta <- theta
  result$model <- tryCatch(suppressWarnings(eval(again, list(data = data))),
                           error = function(e) model)
  result
}

theta_information <- function(y, mu, theta, weights) {
  each <- trigamma(theta) - trigamma(theta + y) - 1 / theta + 2 / (mu + theta) -
    (y + theta) / (mu + theta)^2
  sum((weights * each)[weights > 0])
}
