include("multivariate/loadings")

# `covar` is not an option of Python's method. It explains code that does not standardise.
run_pca <- function(data, columns = NULL, nfactors = 1, rotate = "varimax", use = "pairwise",
                    covar = FALSE) {
  sample <- factor_sample(data, columns, use)
  x <- sample$x
  # psych would take a square matrix for correlations, and needs GPArotation without loading it.
  r <- if (nrow(x) == ncol(x)) cor(x, use = "pairwise")
  invisible(GPArotation::oblimin)
  principal <- function(rotate, ...) {
    psych::principal(if (is.null(r)) x else r, nfactors, rotate = rotate, covar = covar,
                     cor = if (covar) "cov" else "cor", ...)
  }
  ties_in <- function(fit) -diff(c(Inf, fit$values, -Inf))[seq_len(nfactors + 1)] < ZERO_EIGENVALUE
  # Tied components can leave a row of zeros, on which varimax fails. No rotation is determined then.
  stand_in <- FALSE
  usual <- tryCatch(principal(rotate), error = function(failure) {
    unrotated <- principal("none")
    stand_in <<- any(ties_in(unrotated))
    if (!stand_in) stop(failure)
    colnames(unrotated$loadings) <- paste0(if (rotate == "oblimin") "TC" else "RC", 1:nfactors)
    with_unit_phi(unrotated, rotate)
  })
  iterated <- is_iterated(rotate) && nfactors > 1 && !stand_in
  fit <- if (iterated) principal(rotate, eps = 1e-13, maxit = 10000) else usual

  values <- fit$values
  singular <- !covar && min(abs(values)) < ZERO_EIGENVALUE
  if (!covar && (min(values) < ZERO_EIGENVALUE || !is.null(r))) {
    fit <- with_regression_scores(fit, x, cor(x, use = "pairwise"))
    usual$weights <- usual$scores <- NULL
  }
  ties <- ties_in(fit)
  answer(
    c(list(n = nrow(x), values = values), loading_quantities(fit)),
    c(columns_text(columns, use == "complete"),
      sprintf('psych::principal(x, nfactors = %d, rotate = "%s")', nfactors, rotate)),
    default = if (iterated) loading_quantities(usual),
    objectives = -nrow(x) * c(rotation_criterion(usual, rotate), rotation_criterion(fit, rotate)),
    rows = sample$rows,
    undetermined = list(
      if (singular) undetermined(SINGULAR_REASON, weights = TRUE),
      if (any(ties)) tied_components(ties, dim(x), rotate != "none" && nfactors > 1)
    ),
    notes = if (singular) paste(
      "psych cannot invert a singular matrix, and may then give scores that are not the",
      "components. These scores use the pseudo-inverse."
    ),
    model = fit
  )
}

# `ties` says of each component, and of the first that is left out, that it equals the one before.
tied_components <- function(ties, shape, rotated) {
  tied <- head(ties, -1) | ties[-1] | rotated
  cells <- function(rows) matrix(tied, rows, length(tied), byrow = TRUE)
  last <- tail(ties, 1)
  undetermined("Equal eigenvalues leave the directions of their components free.",
               loadings = cells(shape[2]), weights = cells(shape[2]), scores = cells(shape[1]),
               communality = last, uniquenesses = last,
               ss_loadings = rotated, phi = rotated, structure = rotated)
}
