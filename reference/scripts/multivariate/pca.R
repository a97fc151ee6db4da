include("multivariate/loadings")

run_pca <- function(data, columns = NULL, nfactors = NULL, rotate = NULL, use = "pairwise",
                    n_obs = NULL, covar = FALSE) {
  made <- factor_sample(data, columns, use)
  x <- made$x
  r <- eval(moments_code(x, covar), made)
  call <- psych_call(quote(psych::principal), x, n_obs, covar, nfactors = nfactors, rotate = rotate)
  # The plain call, which a reviewer would run, does not analyse the covariances of rows.
  ignores_covar <- covar && nrow(x) != ncol(x)
  if (ignores_covar) {
    run_code(made, fit = r_call(psych::principal, quote(x), nfactors = nfactors, rotate = rotate, covar = TRUE),
             .may_fail = TRUE)
  }
  nfactors <- c(nfactors, 1)[[1]]
  rotate <- c(rotate, "varimax")[[1]]
  ties_in <- function(fit) {
    gaps <- -diff(c(Inf, fit$values, -Inf))
    (gaps < ZERO_EIGENVALUE * if (covar) c(fit$values, 0) else 1)[seq_len(nfactors + 1)]
  }
  usual <- fit <- if (ignores_covar) {
    run_code(made, of_covariances = call, .may_fail = TRUE)$of_covariances
  } else {
    run_code(made, fit = call, .may_fail = TRUE)$fit
  }
  unit <- sqrt(max(diag(r)))
  if (is.null(usual)) {
    # Tied components can leave a row of zeros, on which varimax fails. No rotation is determined then.
    fit <- eval(replace(call, "rotate", "none"), made)
    if (!any(ties_in(fit))) eval(call, made) # Any other failure is reported.
    colnames(fit$loadings) <- paste0(if (rotate == "oblimin") "TC" else "RC", 1:nfactors)
    fit <- with_unit_phi(fit, rotate)
  } else if (is_iterated(rotate) && nfactors > 1) {
    if (covar) call[[2]] <- r / unit^2
    fit <- rescaled(eval(with_tight_rotation(call, rotate), made), unit)
  }

  spectrum <- if (covar) eigen(cov2cor(r), symmetric = TRUE, only.values = TRUE)$values else fit$values
  # To psych's inverse, a component is null if it is some 8 digits smaller than the first.
  indefinite <- min(spectrum) < ZERO_EIGENVALUE || (covar && fit$values[nfactors] < 1e-7 * fit$values[1])
  if (indefinite) fit <- with_scores(fit, x, r, covar)
  unscored <- is.null(fit[["scores"]]) && !is_moments(x)
  if (unscored) fit$scores <- scale(x, scale = !covar) %*% fit$weights
  values <- quantities(fit)
  ties <- ties_in(fit)
  criterion <- function(of) rotation_criterion(rescaled(of, 1 / unit), rotate)
  answer(
    values, made, as.list(read_pca(made)), factor_rows(made),
    objectives = if (!is.null(usual)) -sample_size(x, n_obs) * c(criterion(usual), criterion(fit)),
    formulas = c(if (indefinite) "weights", if (indefinite || unscored) "scores"), converged = names(values),
    approximations = list(if (indefinite) PSYCH_SCORES),
    findings = list(if (ignores_covar) finding("default-option", paste(
      "Given rows, psych::principal analyses their correlations even with covar = TRUE. It was",
      "given their covariance matrix instead."
    ))),
    undetermined = list(
      if (min(abs(spectrum)) < ZERO_EIGENVALUE) undetermined(SINGULAR_REASON, weights = TRUE),
      if (any(ties)) tied_components(ties, dim(x), rotate != "none" && nfactors > 1)
    )
  )
}

read_pca <- function(made) if (!is.null(made$fit)) quantities(made$fit)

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
