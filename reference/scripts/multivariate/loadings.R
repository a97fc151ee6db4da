# What the scripts for principal components and common factors share.
include("core/columns_matrix")
include("readers/fa")

ZERO_EIGENVALUE <- 1e-6

# Makes the variables, `x`. psych loads GPArotation by itself, which must then be installed.
factor_sample <- function(data, columns, use) {
  invisible(GPArotation::oblimin)
  run_code(data, matrix_statement(data, columns, use == "complete"))
}

factor_rows <- function(made) setdiff(seq_len(nrow(made$data)), attr(made$x, "na.action"))

# A call of psych's on `x`. It would take a square matrix for correlations.
psych_call <- function(fitter, x, ...) {
  square <- nrow(x) == ncol(x)
  call <- as.call(list(fitter, if (square) quote(cor(x, use = "pairwise")) else quote(x)))
  with_options(call, ..., n_obs = if (square) quote(nrow(x)))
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

# Regression scores. They use the pseudo-inverse, which is the inverse unless r is singular.
with_regression_scores <- function(fit, x, r) {
  spectrum <- eigen(r, symmetric = TRUE)
  kept <- abs(spectrum$values) >= ZERO_EIGENVALUE
  vectors <- spectrum$vectors[, kept, drop = FALSE]
  structure <- if (is.null(fit$Phi)) fit$loadings else fit$loadings %*% fit$Phi
  fit$weights <- vectors %*% (crossprod(vectors, structure) / spectrum$values[kept])
  rownames(fit$weights) <- colnames(x)
  fit$scores <- scale(x) %*% fit$weights
  fit
}

SINGULAR_REASON <- "The correlation matrix is singular, so many weights give the same scores."

PSYCH_SCORES <- approximation(paste(
  "psych cannot invert a matrix that is singular or indefinite, and may then give scores that are",
  "not those of its loadings. These scores use the pseudo-inverse."
), c("weights", "scores"))
