# What the scripts for principal components and common factors share.
include("core/columns_matrix")

ZERO_EIGENVALUE <- 1e-6

# The variables, and the numbers of the rows that are used.
factor_sample <- function(data, columns, use) {
  x <- columns_matrix(data, columns)
  rows <- if (use == "complete") which(complete.cases(x)) else seq_len(nrow(x))
  list(x = x[rows, , drop = FALSE], rows = rows)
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
  }
  fit
}

plain_matrix <- function(x) matrix(x, nrow(x), dimnames = dimnames(x))

# The quantities of a fit by psych, or of a list with the same fields.
loading_quantities <- function(fit) {
  loadings <- plain_matrix(fit$loadings)
  phi <- if (!is.null(fit$Phi)) plain_matrix(fit$Phi)
  structure <- if (is.null(phi)) loadings else loadings %*% phi
  by_factor <- function(x) {
    if (is.null(x)) return(NULL)
    x <- plain_matrix(x)
    colnames(x) <- colnames(loadings)
    replace(x, is.na(x), NA)
  }
  list(loadings = loadings, communality = fit$communality, uniquenesses = fit$uniquenesses,
       ss_loadings = colSums(loadings * structure), phi = phi,
       structure = if (!is.null(phi)) by_factor(structure),
       weights = by_factor(fit$weights), scores = by_factor(fit$scores))
}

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
