# The maximum of a likelihood of linear predictors, also where it lies at infinity.
#
# Under separation some rows' linear predictors run off for ever. Such rows are found from the fit,
# and count only with a proof: a direction that moves them the right way and no other row at all.
# They are then held at their limit, and the rest is fitted exactly, so that every coefficient
# which the other rows determine is still compared to full precision.

include("core/polish")

# One linear predictor. `side(eta)` gives for each row the infinity to which it might run: -1, 1,
# or 0 for neither. A row there has probability 1 and leaves the likelihood, unless its side is
# `stays`. Where `x` lacks full rank, as a resample may, `whiten` must come from rows that have it.
predictor <- function(x, offset, start, side, stays = 0, whiten = design_basis(x)) {
  list(x = x, offset = if (is.null(offset)) numeric(nrow(x)) else as.vector(offset),
       coef = start, side = side, stays = stays, whiten = whiten, pinned = numeric(nrow(x)),
       escapes = list())
}

# `likelihood(x, offset, weights)` takes a list of matrices and a list of offsets, and returns the
# `objective` and `gradient` of the coefficients followed by `extra`, such as log(theta), and
# perhaps `hessian` and `give_up` for polish(). The result is polish()'s, with `parts` for
# linear_predictor() and `finite`, each part's coefficients before any row was held at a limit.
fit_predictors <- function(parts, weights, likelihood, extra = numeric()) {
  fit <- fit_free_rows(parts, weights, likelihood, extra)
  first <- fit
  while ((!fit$converged || ncol(fit$flat)) && !fit$gave_up) {
    limit <- next_limit(fit, likelihood)
    if (is.null(limit)) break
    fit <- limit
  }
  fit$at_start <- first$at_start
  fit$finite <- lapply(first$parts, `[[`, "coef")
  fit$separated <- any(vapply(fit$parts, function(part) any(part$pinned != 0), NA))
  fit
}

# Polishes the coefficients that the rows not yet at a limit determine.
fit_free_rows <- function(parts, weights, likelihood, extra) {
  x <- offset <- start <- bases <- list()
  for (k in seq_along(parts)) {
    part <- parts[[k]]
    free <- weights > 0 & part$pinned == 0
    rows <- part$x[free, , drop = FALSE]
    spaces <- row_spaces(rows, part$whiten)
    bases[[k]] <- spaces$seen %*% design_basis(rows %*% spaces$seen)
    x[[k]] <- in_basis(part$x, bases[[k]]) * free
    # Rows without weight get a predictor at which every likelihood is finite.
    offset[[k]] <- ifelse(free, part$offset, ifelse(weights > 0, 1e17 * part$pinned, -1))
    start[[k]] <- drop(crossprod(x[[k]], part$x %*% part$coef)) / colSums(x[[k]]^2)
    parts[[k]]$unseen <- spaces$unseen
  }
  start <- c(unlist(start), extra)
  own <- likelihood(x, offset, weights)
  # Differences of digamma functions are noisy, so `extra` takes longer steps.
  step <- rep(c(0.004, 0.03), c(length(start) - length(extra), length(extra)))
  give_up <- if (is.null(own$give_up)) function(x) FALSE else own$give_up
  fit <- polish(start, own$objective, own$gradient, diag(length(start)), step, give_up = give_up,
                hessian = own$hessian)
  fit$gave_up <- give_up(fit$estimate)

  back <- block_diagonal(c(bases, list(diag(length(extra)))))
  fit$estimate <- drop(back %*% fit$estimate)
  fit$covariance <- back %*% fit$covariance %*% t(back)
  fit$flat <- back %*% fit$flat
  fit$open <- rowSums(fit$flat^2) > 1e-10 * rowSums(back^2)
  owner <- rep(seq_len(length(parts) + 1), c(vapply(bases, nrow, 0), length(extra)))
  for (k in seq_along(parts)) {
    parts[[k]]$coef <- fit$estimate[owner == k]
    lost <- is_unseen(diag(sum(owner == k)), parts[[k]])
    fit$open[owner == k] <- fit$open[owner == k] | lost
  }
  c(fit, list(parts = parts, weights = weights, extra = fit$estimate[owner > length(parts)]))
}

# Holds the next set of escaping rows at infinity, if that fits no worse.
next_limit <- function(fit, likelihood) {
  for (far in c(12, 5, 2.5, 0)) for (k in seq_along(fit$parts)) {
    parts <- fit$parts
    escape <- escaping_rows(parts[[k]], fit$weights > 0 & parts[[k]]$pinned == 0, far)
    if (is.null(escape)) next
    parts[[k]]$pinned <- parts[[k]]$pinned + escape$side
    parts[[k]]$escapes <- c(parts[[k]]$escapes, list(escape$direction))
    leaves <- escape$side != 0 & escape$side != parts[[k]]$stays
    limit <- fit_free_rows(parts, fit$weights * !leaves, likelihood, fit$extra)
    if (isTRUE(limit$value >= fit$value - 1e-7)) return(limit)
  }
  NULL
}

# Among the rows that are already `far` out, those that can go on while all others stand still.
escaping_rows <- function(part, free, far) {
  eta <- drop(part$x %*% part$coef)
  side <- part$side(eta + part$offset) * free
  side[side * (eta + part$offset) <= far] <- 0
  while (any(side != 0)) {
    unseen <- row_spaces(part$x[free & side == 0, , drop = FALSE], part$whiten)$unseen
    moves <- (part$x %*% unseen)[side != 0, , drop = FALSE]
    if (!any(abs(moves) > 1e-8)) break
    # The fit has been travelling along the direction, so its own position shows the way.
    spanned <- svd(moves)
    way <- crossprod(spanned$u, (eta + part$offset)[side != 0]) / spanned$d
    direction <- unseen %*% spanned$v %*% ifelse(spanned$d > 1e-8, way, 0)
    speed <- side * drop(part$x %*% direction)
    stuck <- side != 0 & speed <= 1e-8 * max(abs(speed))
    if (!any(stuck)) return(list(side = side, direction = direction / max(speed)))
    side[stuck] <- 0
  }
  NULL
}

# Splits the space of coefficients into what some rows see and what they do not.
row_spaces <- function(rows, whiten) {
  p <- ncol(whiten)
  if (!nrow(rows) || !p) return(list(seen = whiten[, 0, drop = FALSE], unseen = whiten))
  parts <- svd(rows %*% whiten, nu = 0, nv = p)
  seen <- seq_len(p) <= sum(parts$d > 1e-8)
  list(seen = whiten %*% parts$v[, seen, drop = FALSE],
       unseen = whiten %*% parts$v[, !seen, drop = FALSE])
}

is_unseen <- function(x, part) {
  rowSums((x %*% part$unseen)^2) > 1e-14 * rowSums((x %*% part$whiten)^2)
}

# A fitted part's linear predictor on any rows: infinite at a limit, NA where nothing is known.
linear_predictor <- function(part, x = part$x, offset = part$offset) {
  eta <- as.vector(x %*% part$coef) + offset
  eta[is_unseen(x, part)] <- NA
  for (direction in rev(part$escapes)) {
    speed <- drop(x %*% direction)
    eta[abs(speed) > 1e-8] <- Inf * speed[abs(speed) > 1e-8]
  }
  eta
}

# A fitted part's coefficients, infinite where the fit runs off.
limiting_coef <- function(part) {
  coef <- part$coef
  for (direction in rev(part$escapes)) {
    moved <- abs(direction) > 1e-7 * sqrt(rowSums(part$whiten^2))
    coef[moved] <- Inf * direction[moved]
  }
  coef
}

block_diagonal <- function(blocks) {
  whole <- matrix(0, sum(vapply(blocks, nrow, 0)), sum(vapply(blocks, ncol, 0)))
  corner <- c(0, 0)
  for (block in blocks) {
    whole[corner[1] + seq_len(nrow(block)), corner[2] + seq_len(ncol(block))] <- block
    corner <- corner + dim(block)
  }
  whole
}
