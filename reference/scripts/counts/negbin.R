# Negative binomial regression by MASS::glm.nb.

include("counts/answer")

run_negbin <- function(data, formula, weights = NULL, start = NULL, ...) {
  fit <- converge_count(count_problem(data, "negbin", formula, weights), data, start)
  with_inference(negbin_answer(fit), "rate_ratio", ...)
}

read_negbin <- function(made) utils::modifyList(quantities(made$fit), read_inference(made))

negbin_answer <- function(fit) {
  problem <- fit$problem
  theta <- fit$fits[[1]]$theta
  # glm.nb holds theta fixed for the coefficients' errors, and the coefficients fixed for theta's.
  family <- if (is.finite(theta)) MASS::negative.binomial(theta) else stats::poisson()
  fixed <- fit$fits[[1]] <- with_expected_information(fit$fits[[1]], family)
  information <- theta_information(problem$y, fixed$mu, theta, fixed$weights)
  se_theta <- if (theta_is_open(fixed)) NA_real_ else information^-0.5
  result <- count_answer(fit, list(list(theta = theta, se_theta = se_theta)))

  values <- result$values
  ordinary <- !length(result$undetermined)
  # glm.nb, restarted at the optimum, must itself give these errors before its first ones are blamed.
  errors <- function(of) unlist(of[c("se", "se_theta")])
  if (!ordinary || !"formula" %in% errors(result$sources) || !is.null(result$model) &&
        all(abs(errors(quantities(result$model)) / errors(values) - 1) < 1e-5, na.rm = TRUE)) {
    result$approximations <- list(approximation(
      "glm.nb takes its standard errors from the step before its last.",
      c(WALD_QUANTITIES, "se_theta"), within = 0.01
    ))
  }
  # A rise in the likelihood proves nothing unless it is there on glm.nb's own arrays too.
  if (ordinary && theta < 1e6 && !is.null(fit$model)) {
    model <- fit$model
    eta <- stats::model.matrix(model) %*% replace(values$coef, is.na(values$coef), 0)
    mu <- exp(drop(eta) + if (is.null(model$offset)) 0 else model$offset)
    own <- -family$aic(model$y, 1, mu, model$prior.weights) / 2
    if (!isTRUE(abs(own - values$loglik) < 1e-4)) result$objectives <- rep(NA_real_, 2)
  }
  result
}

theta_information <- function(y, mu, theta, weights) {
  each <- trigamma(theta) - trigamma(theta + y) - 1 / theta + 2 / (mu + theta) -
    (y + theta) / (mu + theta)^2
  sum((weights * each)[weights > 0])
}
