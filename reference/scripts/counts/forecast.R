# The distribution that a fitted count model gives each row, also at a limit, where R's own
# predict() methods give NaN.

# `rows` is a count_problem() with the same columns as the one that was fitted. Returns each row's
# `mean` and `variance`, `log_density(k)`, `ratio(k)`, which is p(k + 1) / p(k) for k above 0, and
# `reach`, a count past which all tails are negligible.
count_forecast <- function(fits, rows) {
  eta <- linear_predictor(fits[[1]]$parts[[1]], rows$x$count, rows$offset$count)
  theta <- fits[[1]]$theta
  gate <- zero_part_chances(fits, rows)
  # Where one part makes a zero certain, the other need not be known.
  certain <- gate$pass %in% 0 | (rows$method != "hurdle" & eta %in% -Inf)
  gate$pass[certain] <- 0
  gate$stop[certain] <- 1
  eta[certain] <- 0
  count <- if (rows$method == "hurdle") positive_count(eta, theta) else plain_count(eta, theta)
  list(mean = gate$pass * count$mean,
       variance = gate$pass * (count$variance + gate$stop * count$mean^2),
       reach = count$reach, ratio = count$ratio,
       log_density = function(k) {
         passed <- log(gate$pass) + count$log_density(k)
         zero <- rep_len(k == 0, length(eta)) & gate$stop > 0 | is.na(gate$stop)
         replace(passed, zero, log(gate$stop + exp(passed))[zero])
       })
}

# The chances that the zero part stops a row at zero, and that it passes it to the count part.
zero_part_chances <- function(fits, rows) {
  if (is.null(rows$x$zero)) return(list(stop = 0 * rows$y, pass = 0 * rows$y + 1))
  fit <- fits[[length(fits)]]
  part <- fit$parts[[length(fit$parts)]]
  eta <- linear_predictor(part, rows$x$zero, rows$offset$zero)
  if (rows$method == "zeroinfl" && all(part$pinned[fit$weights > 0] < 0) && !any(part$pinned > 0)) {
    eta[] <- -Inf
  }
  if (rows$method == "hurdle" && rows$zero_dist != "binomial") {
    log_zero <- if (is.finite(fit$theta)) -fit$theta * log1p(exp(eta) / fit$theta) else -exp(eta)
    return(list(stop = exp(log_zero), pass = -expm1(log_zero)))
  }
  chance <- function(upper) {
    switch(rows$link,
           logit = stats::plogis(eta, lower.tail = !upper),
           probit = stats::pnorm(eta, lower.tail = !upper),
           cauchit = stats::pcauchy(eta, lower.tail = !upper),
           cloglog = stats::pexp(exp(eta), lower.tail = !upper),
           log = stats::pexp(-eta, lower.tail = upper))
  }
  list(stop = chance(rows$method == "hurdle"), pass = chance(rows$method != "hurdle"))
}

plain_count <- function(eta, theta) {
  mu <- exp(eta)
  variance <- mu + mu^2 / theta
  list(mean = mu, variance = variance, reach = mu + 10 * sqrt(variance) + 25 * (1 + mu / theta),
       log_density = function(k) stats::dnbinom(k, size = theta, mu = mu, log = TRUE),
       ratio = function(k) mu / (1 + mu / theta) * (1 + k / theta) / (k + 1))
}

# A count that is known to be above zero. As its mean parameter vanishes, it is certainly 1.
positive_count <- function(eta, theta) {
  one <- eta %in% -Inf
  eta[one] <- 0
  if (theta == 0) {
    total <- -stats::plogis(-eta, log.p = TRUE)
    mean <- exp(eta) / total
    count <- list(variance = mean * (1 + exp(eta) - mean), reach = 25 * (1 + exp(eta)),
                  ratio = function(k) stats::plogis(eta) * k / (k + 1))
    log_density <- function(k) logarithmic_density(pmax(k, 1), eta)
  } else {
    count <- plain <- plain_count(eta, theta)
    above <- stats::pnbinom(0, size = theta, mu = plain$mean, lower.tail = FALSE)
    mean <- plain$mean / above
    count$variance <- mean * (1 + plain$mean * (1 + 1 / theta) - mean)
    log_density <- function(k) plain$log_density(k) - log(above)
  }
  list(mean = replace(mean, one, 1), variance = replace(count$variance, one, 0),
       reach = count$reach, ratio = count$ratio, log_density = function(k) {
         k <- rep_len(k, length(eta))
         replace(replace(log_density(k), one, log(k[one] == 1)), k == 0, -Inf)
       })
}
