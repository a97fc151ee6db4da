# Newton's method on a package's own objective and gradient, to take its fit to convergence.
#
# Derivatives are taken along the columns of a `basis`: moves of the parameters that are each of
# natural size and do different things. That is what keeps them accurate when a predictor is near
# 2000 or measured in millions.

# The derivative of f at x along each column of `basis`, by central differences of `step` columns.
# Sixth-order differences give about 11 digits; `rough` ones give 5 at a third of the cost.
jacobian <- function(f, x, basis = diag(length(x)), step = 0.004, rough = FALSE) {
  weights <- if (rough) 1 / 2 else c(3 / 4, -3 / 20, 1 / 60)
  step <- rep_len(step, ncol(basis))
  do.call(cbind, lapply(seq_len(ncol(basis)), function(j) {
    move <- step[j] * basis[, j]
    total <- 0
    for (k in seq_along(weights)) total <- total + weights[k] * (f(x + k * move) - f(x - k * move))
    as.vector(total) / step[j]
  }))
}

# A basis for regression coefficients: its columns give orthogonal linear predictors, and none
# moves any row by more than 1. `x` must have full rank.
design_basis <- function(x) {
  if (!ncol(x)) return(diag(0))
  basis <- backsolve(qr.R(qr(x, tol = 0)), diag(ncol(x)))
  sweep(basis, 2, apply(abs(x %*% basis), 2, max), "/")
}

# x %*% basis for such a basis, without losing the digits that nearly collinear columns cancel.
# Halves of doubles multiply exactly (Dekker, 1971), and R's internal product sums in long double.
in_basis <- function(x, basis) {
  if (!any(sqrt(colSums(x^2) / max(nrow(x), 1)) %*% abs(basis) > 1e4)) return(x %*% basis)
  upper_half <- function(a) (scaled <- a * (2^27 + 1)) - (scaled - a)
  left <- upper_half(x)
  right <- upper_half(basis)
  usual <- options(matprod = "internal")
  on.exit(options(usual))
  cbind(left, left, x - left, x - left) %*% rbind(right, basis - right, right, basis - right)
}

# A basis for any parameters, of about one standard error, found by probing the objective.
probed_basis <- function(x, objective, gradient = NULL) {
  value <- objective(x)
  size <- vapply(seq_along(x), function(j) {
    drop_at <- function(h) {
      move <- replace(0 * x, j, h)
      abs(objective(x + move) + objective(x - move) - 2 * value)
    }
    for (h in max(abs(x[j]), 1) / 3^(1:40)) if (isTRUE(drop_at(h) < 1)) break
    # A parameter in tiny units drops as a parabola does, only much further out.
    if (isTRUE(drop_at(h) < 1e-3)) for (far in h * 3^(1:25)) {
      if (isTRUE(drop_at(far) < 0.01)) next
      if (isTRUE(abs(drop_at(far) / drop_at(far / 3) - 9) < 1)) h <- far
      break
    }
    h
  }, 0)
  basis <- diag(size, length(x))
  bend <- curvature_along(slope_along(objective, gradient, basis), x, basis)
  if (is.null(bend)) return(basis)
  basis %*% sweep(bend$vectors, 2, sqrt(pmax(abs(bend$values), 1e-4)), "/")
}

slope_along <- function(objective, gradient, basis, step = 0.004) {
  if (is.null(gradient)) return(function(x) drop(jacobian(objective, x, basis, step)))
  function(x) drop(crossprod(basis, as.vector(gradient(x))))
}

# The eigenvalues and eigenvectors of minus the Hessian in the basis, or NULL if it is not finite.
curvature_along <- function(slope, x, basis, ..., hessian = NULL) {
  bend <- if (is.null(hessian)) jacobian(slope, x, basis, ...) else crossprod(basis, hessian(x, ...) %*% basis)
  if (all(is.finite(bend))) eigen(-(bend + t(bend)) / 2, symmetric = TRUE)
}

# Maximises `objective`, a log-likelihood, from `start`. Without `gradient` it is differenced, which
# is slower and costs about three digits. `hessian(x, step, rough)` saves differencing the gradient
# in every direction. The search also ends where `give_up(x)` is true. Returns
#
# estimate, value  where the search ended, and `at_start`, the value where it began
# converged        the gradient vanishes there, and no direction curves upwards
# flat             a matrix of the directions in which the objective does not curve: the estimates
#                  run off to infinity along them, or are not identified
# open             for each parameter, whether a flat direction moves it
# covariance       the inverse of minus the Hessian, valid for the parameters that are not open
polish <- function(start, objective, gradient = NULL, basis = NULL, step = 0.004, maxit = 200,
                   give_up = function(x) FALSE, hessian = NULL) {
  x <- start
  at_start <- value <- objective(x)
  if (is.null(basis)) {
    basis <- probed_basis(x, objective, gradient)
    if (is.null(gradient) && missing(step)) step <- 0.1
  }
  slope <- slope_along(objective, gradient, basis, step)
  radius <- 1
  futile <- 0
  gain <- previous <- Inf
  bend <- NULL
  for (iteration in seq_len(if (is.finite(value) && ncol(basis)) maxit else 0)) {
    # Close to the optimum the curvature no longer changes.
    if (gain > min(1e-4, previous / 1e3) || any(is_flat(bend))) {
      bend <- curvature_along(slope, x, basis, step / 8, rough = TRUE, hessian = hessian)
    }
    uphill <- slope(x)
    if (is.null(bend) || !all(is.finite(uphill))) break
    move <- newton_move(bend, uphill)
    previous <- gain
    gain <- sum(move * uphill)
    stalled <- gain > previous / 4 && gain < (if (any(is_flat(bend))) 1e-9 else 1e-14)
    if (gain < 1e-21 || stalled) break
    # A long step can leap over the optimum onto a plateau, so length is earned by success.
    longest <- max(abs(move))
    steep <- bend$values > 30 * min(abs(bend$values))
    for (fraction in min(1, radius / longest) / 2^(0:20)) {
      trial <- x + drop(basis %*% move) * fraction
      # A step along a curved ridge falls off its side, so go back up before judging it.
      for (attempt in 1:3) {
        reached <- objective(trial)
        rose <- is.finite(reached) && reached >= value - 1e-12 * (1 + abs(value))
        if (rose || !is.finite(reached) || !any(steep)) break
        back <- newton_move(bend, slope(trial), steep)
        if (!isTRUE(max(abs(back)) < fraction * longest)) break
        trial <- trial + drop(basis %*% back)
      }
      if (rose) break
    }
    if (!rose) break
    radius <- max(1, 2 * fraction * longest)
    futile <- if (fraction < 1e-3 && reached - value < 1e-3 * gain) futile + 1 else 0
    x <- trial
    value <- reached
    if (futile == 3 || give_up(x)) break
  }
  c(list(estimate = x, value = value, at_start = at_start), describe_optimum(slope, x, basis, step, hessian))
}

is_flat <- function(bend) abs(bend$values) < 1e-6 + 1e-12 * max(abs(bend$values))

newton_move <- function(bend, uphill, used = TRUE) {
  drop(bend$vectors %*% (used * crossprod(bend$vectors, uphill) / pmax(abs(bend$values), 1e-10)))
}

describe_optimum <- function(slope, x, basis, step, hessian) {
  p <- length(x)
  bend <- if (ncol(basis)) curvature_along(slope, x, basis, step, hessian = hessian)
  if (is.null(bend)) {
    return(list(converged = !ncol(basis), flat = basis, open = rowSums(basis^2) > 0,
                covariance = matrix(0, p, p)))
  }
  flat <- is_flat(bend)
  axes <- basis %*% bend$vectors
  uphill <- drop(crossprod(bend$vectors, slope(x)))
  curved <- bend$values[!flat]
  covariance <- axes[, !flat, drop = FALSE] %*% (t(axes[, !flat, drop = FALSE]) / curved)
  dimnames(covariance) <- list(names(x), names(x))
  list(converged = isTRUE(all(curved > 0) && sum(uphill[!flat]^2 / curved) < 1e-13 &&
                            all(abs(uphill[flat]) < 1e-7)),
       flat = axes[, flat, drop = FALSE],
       open = rowSums(axes[, flat, drop = FALSE]^2) > 1e-10 * rowSums(axes^2),
       covariance = covariance)
}
