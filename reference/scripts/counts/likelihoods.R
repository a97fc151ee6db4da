# The count models' likelihoods, each taken to its maximum or to the limit that it approaches.

include("core/regression")
include("counts/pscl")

# Fits a count_problem() from `start`: list(count, zero, theta, theta_zero). The result is a list
# of fit_predictors() results, each with its `theta`: one, or two for a hurdle.
fit_count <- function(problem, start) {
  switch(problem$method,
         zeroinfl = list(fit_inflated(problem, start)),
         hurdle = list(fit_truncated(problem, start), fit_crossing(problem, start)),
         list(fit_plain(problem, start)))
}

count_predictor <- function(problem, part, coef, side, ...) {
  predictor(problem$x[[part]], problem$offset[[part]], coef, side, ...,
            whiten = problem$whiten[[part]])
}

# glm and glm.nb.
fit_plain <- function(problem, start) {
  y <- problem$y
  parts <- list(count_predictor(problem, "count", start$count, function(eta) -(y == 0)))
  likelihood <- function(dist) function(x, offset, weights) {
    mean_at <- function(par) exp(drop(x[[1]] %*% par[seq_len(ncol(x[[1]]))]) + offset[[1]])
    theta_at <- function(par) if (dist == "negbin") exp(par[[length(par)]]) else Inf
    list(objective = function(par) {
      negbin_loglik(y, mean_at(par), theta_at(par), weights)
    }, gradient = function(par) {
      mu <- mean_at(par)
      theta <- theta_at(par)
      c(crossprod(x[[1]], weights * (y - mu) / (1 + mu / theta)), if (dist == "negbin") {
        theta * sum(weights * (digamma(y + theta) - digamma(theta) - log1p(mu / theta) +
                                 (mu - y) / (mu + theta)))
      })
    })
  }
  fit_dispersed(parts, problem$weights, likelihood, problem$dist, start$theta, max(y))
}

# MASS's own likelihood, as long as its differences of lgamma() keep the digits that Newton's
# method needs. dnbinom() keeps them further, and reaches the Poisson limit.
negbin_loglik <- function(y, mu, theta, weights) {
  if (isTRUE(theta + max(y) < 1000 && all(mu > 0))) {
    return(-MASS::negative.binomial(theta)$aic(y, 1, mu, weights) / 2)
  }
  sum(weights * stats::dnbinom(y, size = theta, mu = mu, log = TRUE))
}

fit_inflated <- function(problem, start) {
  y <- problem$y
  # Any row can lose its chance of an extra zero, but only a zero can become a certain one.
  inflation <- function(eta) ifelse(eta < 0, -1, y == 0 & problem$link != "log")
  parts <- list(count_predictor(problem, "count", start$count, function(eta) -(y == 0)),
                count_predictor(problem, "zero", start$zero, inflation, stays = -1))
  likelihood <- function(dist) function(x, offset, weights) {
    options <- list(dist = dist, link = problem$link)
    own <- pscl_likelihood(quote(pscl::zeroinfl), options, y)(x, offset, weights)
    if (dist != "negbin" || all(weights == 1)) return(own)
    # pscl's derivative for log(theta) ignores the weights, so its likelihood is differenced.
    list(objective = own$objective, gradient = function(par) {
      last <- seq_along(par) == length(par)
      replace(own$gradient(par), last, jacobian(own$objective, par, cbind(1 * last), 0.02))
    })
  }
  fit_dispersed(parts, problem$weights, likelihood, problem$dist, start$theta, max(y))
}

# A hurdle's count part.
fit_truncated <- function(problem, start) {
  y <- problem$y
  weights <- problem$weights * (y > 0)
  parts <- list(count_predictor(problem, "count", start$count, function(eta) -(y == 1)))
  likelihood <- function(dist) pscl_likelihood(quote(pscl::hurdle), list(dist = dist), y)
  fit <- fit_dispersed(parts, weights, likelihood, problem$dist, start$theta, max(y), -9)
  if (fit$theta > exp(-6) || fit$converged && !theta_is_open(fit)) return(fit)
  limit <- fit_logarithmic(parts[[1]], y, weights, fit)
  if (isTRUE(limit$value >= fit$value - 1e-7)) limit else fit
}

# A hurdle's zero part.
fit_crossing <- function(problem, start) {
  y <- problem$y
  binomial <- problem$zero_dist == "binomial"
  side <- ifelse(y == 0, -1, !(binomial && problem$link == "log"))
  parts <- list(count_predictor(problem, "zero", start$zero, function(eta) side))
  likelihood <- function(dist) {
    options <- c(list(zero.dist = dist), if (binomial) list(link = problem$link))
    pscl_likelihood(quote(pscl::hurdle), options, y, turn = 2)
  }
  fit_dispersed(parts, problem$weights, likelihood, problem$zero_dist, start$theta_zero, 1, -4)
}

# Fits `likelihood(dist)`. Where a negative binomial's theta runs off to infinity, the answer is the
# Poisson fit. Beyond `lowest` and `highest`, log(theta) no longer has an accurate gradient.
fit_dispersed <- function(parts, weights, likelihood, dist, theta, largest_count, lowest = -25) {
  if (dist != "negbin") {
    fit <- fit_predictors(parts, weights, likelihood(dist))
    return(c(fit, theta = if (dist == "geometric") 1 else Inf))
  }
  highest <- 9 + log(largest_count)
  watched <- function(...) {
    outside <- function(par) par[[length(par)]] < lowest || par[[length(par)]] > highest
    c(likelihood(dist)(...), give_up = outside)
  }
  fit <- fit_predictors(parts, weights, watched, min(max(log(theta), lowest + 1), highest - 1))
  fit$theta <- exp(fit$extra)
  if (fit$converged && !theta_is_open(fit) || fit$extra < 4) return(fit)
  for (k in seq_along(parts)) parts[[k]]$coef <- fit$finite[[k]]
  limit <- fit_dispersed(parts, weights, likelihood, "poisson")
  limit$at_start <- fit$at_start
  if (isTRUE(limit$value >= fit$value - 1e-7)) limit else fit
}

theta_is_open <- function(fit) {
  !length(fit$extra) || !fit$converged || fit$open[[length(fit$open)]]
}

# As theta and the mean shrink together, a zero-truncated negative binomial becomes Fisher's
# logarithmic series, with logit(q) = log(mean / theta). pscl's formula loses its digits on the way.
fit_logarithmic <- function(part, y, weights, near) {
  rows <- part$x[weights > 0, , drop = FALSE]
  constant <- qr.coef(qr(rows), rep(1, nrow(rows)))
  constant[is.na(constant)] <- 0
  if (max(abs(rows %*% constant - 1)) > 1e-8) return(NULL)
  part$coef <- near$finite[[1]] - constant * near$extra
  y <- pmax(y, 1)
  fit <- fit_predictors(list(part), weights, function(x, offset, weights) {
    eta_at <- function(coef) drop(x[[1]] %*% coef) + offset[[1]]
    list(objective = function(coef) sum(weights * logarithmic_density(y, eta_at(coef))),
         gradient = function(coef) {
           q <- stats::plogis(eta_at(coef))
           total <- -stats::plogis(-eta_at(coef), log.p = TRUE)
           crossprod(x[[1]], weights * (y * (1 - q) - q / total))
         })
  })
  sinks <- abs(constant) * apply(abs(rows), 2, max) > 1e-8
  fit$open <- fit$open | sinks
  fit$at_start <- near$at_start
  fit$finite <- near$finite
  c(fit, theta = 0, list(sinks = -sign(constant) * sinks))
}

logarithmic_density <- function(y, eta) {
  y * stats::plogis(eta, log.p = TRUE) - log(y) - log(-stats::plogis(-eta, log.p = TRUE))
}
