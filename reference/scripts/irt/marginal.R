# The marginal likelihood of the graded response model, which mirt does not expose with its gradient.
# The parameters are mirt's: slopes a, intercepts d with P(Y > k) = plogis(a theta + d[k]), and beta.

marginal_steepest <- 30

marginal_layout <- function(y, z) {
  owner <- rep(seq_len(ncol(y)), apply(y, 2, max, na.rm = TRUE) - 1)
  # A column for each category of each item. `under` is the one just under each intercept's cut.
  chosen <- do.call(cbind, lapply(seq_len(ncol(y)), function(j) {
    outer(y[, j], seq_len(sum(owner == j) + 1), "==")
  }))
  list(a = seq_len(ncol(y)), d = ncol(y) + seq_along(owner), owner = owner,
       beta = ncol(y) + length(owner) + seq_len(ncol(z)), under = seq_along(owner) + owner - 1,
       chosen = replace(chosen + 0, is.na(chosen), 0))
}

marginal_is_valid <- function(par, layout) {
  all(is.finite(par)) && all(abs(par[layout$a]) < 1.05 * marginal_steepest) &&
    all(diff(par[layout$d])[diff(layout$owner) == 0] < 0)
}

# Evenly spaced, well past everyone's mean, and finer than the narrowest posterior.
marginal_nodes <- function(par, z, layout) {
  means <- z %*% par[layout$beta]
  step <- min(0.8 / sqrt(1 + sum(par[layout$a]^2) / 2), 0.55 / max(abs(par[layout$a])))
  seq(min(means) - 8.5, max(means) + 8.5, by = step)
}

marginal <- function(par, y, z, layout) {
  theta <- marginal_nodes(par, z, layout)
  means <- drop(z %*% par[layout$beta])
  logit <- outer(par[layout$owner], theta) + par[layout$d]
  upper <- matrix(Inf, ncol(layout$chosen), length(theta))
  lower <- -upper
  upper[layout$under + 1, ] <- lower[layout$under, ] <- logit
  # Taken in the tail in which the difference does not cancel.
  side <- 1 - 2 * (upper + lower > 0)
  chance <- pmax(side * (plogis(side * upper) - plogis(side * lower)), 1e-300)
  joint <- layout$chosen %*% log(chance) - outer(means, theta, "-")^2 / 2
  largest <- joint[cbind(seq_along(means), max.col(joint, "first"))]
  joint <- exp(joint - largest)
  weight <- joint / rowSums(joint)
  ratio <- crossprod(layout$chosen, weight) / chance
  by_logit <- (ratio[layout$under + 1, ] - ratio[layout$under, ]) * dlogis(logit)
  mean <- drop(weight %*% theta)
  list(loglik = sum(largest + log(rowSums(joint) * (theta[2] - theta[1]) / sqrt(2 * pi))),
       gradient = c(rowsum(by_logit %*% theta, layout$owner), rowSums(by_logit),
                    crossprod(z, mean - means)),
       mean = unname(mean), sd = unname(sqrt(drop(weight %*% theta^2) - mean^2)))
}

marginal_start <- function(y, layout) {
  above <- unlist(lapply(layout$a, function(j) 1 - head(cumsum(prop.table(table(y[, j]))), -1)))
  unname(c(sign(item_loadings(y)), 1.2 * qlogis(above), 0 * layout$beta))
}

# polish()'s result, and `steep` if a slope ran to its bound instead.
marginal_maximum <- function(start, y, z, layout) {
  last <- NULL
  at <- function(par) {
    if (!identical(par, last$par)) last <<- c(list(par = par), marginal(par, y, z, layout))
    last
  }
  loglik <- function(par) if (marginal_is_valid(par, layout)) at(par)$loglik else -Inf
  at_start <- loglik(start)
  par <- optim(start, loglik, function(par) at(par)$gradient, method = "BFGS",
               control = list(fnscale = -nrow(y), maxit = 1000, reltol = 1e-13))$par
  fit <- list(estimate = par, converged = FALSE, covariance = NA * diag(length(par)))
  if (max(abs(par[layout$a])) < marginal_steepest) {
    # Differences must not carry an intercept past its neighbour.
    gaps <- replace(-diff(par[layout$d]), diff(layout$owner) != 0, Inf)
    size <- replace(rep(1, length(par)), layout$d, pmin(1, c(gaps, Inf), c(Inf, gaps)))
    fit <- polish(par, loglik, function(par) at(par)$gradient, diag(size), maxit = 40)
  }
  sign <- replace(rep(item_orientation(fit$estimate[layout$a]), length(par)), layout$d, 1)
  fit$estimate <- sign * fit$estimate
  fit$covariance <- fit$covariance * outer(sign, sign)
  fit$flat <- sign * fit$flat
  c(fit[names(fit) != "at_start"], list(at_start = at_start,
                                        steep = max(abs(fit$estimate[layout$a])) >= marginal_steepest))
}
