# What the scripts for principal components and common factors share.
include("core/columns_matrix")
include("readers/fa")

ZERO_EIGENVALUE <- 1e-6

# Makes the variables, `x`. psych loads GPArotation by itself, which must then be installed.
factor_sample <- function(data, columns, use) {
  invisible(GPArotation::oblimin)
  made <- run_code(data, matrix_statement(data, columns, use == "complete"))
  if (is_moments(made$x)) run_code(made, quote(rownames(x) <- colnames(x))) else made
}

# Correlations or covariances arrive whole and exactly symmetric, and observations never do.
is_moments <- function(x) nrow(x) == ncol(x) && isTRUE(all(x == t(x)) && all(diag(x) > 0))

factor_rows <- function(made) {
  if (!is_moments(made$x)) setdiff(seq_len(nrow(made$data)), attr(made$x, "na.action"))
}

# Objectives are of the size of a log-likelihood, so an unknown number of rows counts as a usual one.
sample_size <- function(x, n_obs) if (is_moments(x)) c(n_obs, 100)[[1]] else nrow(x)

# The code for the matrix that is analysed.
moments_code <- function(x, covar) {
  if (!is_moments(x)) return(call(if (covar) "cov" else "cor", quote(x), use = "pairwise"))
  if (covar || all(diag(x) == 1)) quote(x) else quote(cov2cor(x))
}

# A call of psych's. It gets the rows only where it reads them rightly: it would take a square of them
# for correlations, and it mixes standardised and raw units in the weights of covariances.
psych_call <- function(fitter, x, n_obs, covar, ...) {
  as_rows <- nrow(x) != ncol(x) && !covar
  call <- as.call(list(fitter, if (as_rows) quote(x) else moments_code(x, covar)))
  with_options(call, ..., covar = if (covar) TRUE,
               n_obs = if (is_moments(x)) n_obs else if (!as_rows) quote(nrow(x)))
}

# A solution for variables that are `by` times as large. Stopping rules suit variances near 1.
rescaled <- function(fit, by) {
  powers <- c(loadings = 1, Structure = 1, weights = -1, values = 2, communality = 2, uniquenesses = 2)
  for (name in intersect(names(powers), names(Filter(length, fit)))) fit[[name]] <- fit[[name]] * by^powers[[name]]
  fit$Vaccounted["SS loadings", ] <- fit$Vaccounted["SS loadings", ] * by^2
  fit
}

# The same call, with any iterated rotation run to convergence.
with_tight_rotation <- function(call, rotate) {
  if (is_iterated(rotate)) with_options(call, eps = 1e-13, maxit = 10000) else call
}

# GPArotation stops near 5 digits. varimax and promax are defined by where they stop.
is_iterated <- function(rotate) rotate %in% c("oblimin", "quartimax", "Varimax")

# What GPArotation minimises, by its own function. The other rotations have no optimum to reach.
rotation_criterion <- function(fit, rotate) {
  if (!is_iterated(rotate) || ncol(fit$loadings) < 2) return(0)
  utils::getFromNamespace(paste0("vgQ.", tolower(rotate)), "GPArotation")(unclass(fit$loadings))$f
}

# An oblique rotation that is not determined still has the cells of its factors' correlations.
with_unit_phi <- function(fit, rotate) {
  factors <- colnames(fit$loadings)
  if (rotate %in% c("promax", "oblimin") && length(factors) > 1) {
    fit$Phi <- structure(diag(length(factors)), dimnames = list(factors, factors))
    fit$Structure <- fit$loadings
  }
  fit
}

plain_matrix <- function(x) matrix(x, nrow(x), dimnames = dimnames(x))

# Factor scores by the formulas of Grice (2001), where `r` is the matrix that was analysed. They use
# the pseudo-inverse, which is the inverse unless r is singular.
with_scores <- function(fit, x, r, covar = FALSE, method = "regression") {
  power <- function(m, exponent) {
    spectrum <- eigen(m, symmetric = TRUE)
    kept <- abs(spectrum$values) >= ZERO_EIGENVALUE
    vectors <- spectrum$vectors[, kept, drop = FALSE]
    vectors %*% (t(vectors) * spectrum$values[kept]^exponent)
  }
  sds <- sqrt(diag(r))
  r <- cov2cor(r)
  pattern <- plain_matrix(fit$loadings) / sds
  phi <- if (is.null(fit$Phi)) diag(ncol(pattern)) else fit$Phi
  weighted <- pattern / (1 - rowSums(pattern * (pattern %*% phi)))
  weights <- switch(
    if (method == "tenBerge" && ncol(pattern) == 1) "regression" else method,
    regression = power(r, -1) %*% pattern %*% phi,
    Bartlett = weighted %*% solve(crossprod(pattern, weighted)),
    Anderson = weighted %*% power(crossprod(weighted, r %*% weighted), -1 / 2),
    tenBerge = {
      l <- pattern %*% power(phi, 1 / 2)
      power(r, -1) %*% l %*% power(crossprod(l, power(r, -1) %*% l), -1 / 2) %*% power(phi, 1 / 2)
    }
  )
  fit$weights <- structure(weights / sds, dimnames = list(colnames(x), colnames(pattern)))
  fit$scores <- if (!is_moments(x)) scale(x, scale = !covar) %*% fit$weights
  fit
}

SINGULAR_REASON <- "The correlation matrix is singular, so many weights give the same scores."

PSYCH_SCORES <- approximation(paste(
  "psych cannot invert a matrix that is indefinite or nearly singular, and may then give scores that are",
  "not those of its loadings. These scores use the pseudo-inverse."
), c("weights", "scores"))
