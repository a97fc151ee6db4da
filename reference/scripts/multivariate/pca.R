include("multivariate/loadings")

run_pca <- function(data, columns = NULL, nfactors = NULL, rotate = NULL, use = "pairwise") {
  pca_answer(factor_sample(data, columns, use), nfactors, rotate)
}

read_pca <- function(made) if (!is.null(made$fit)) quantities(made$fit)

# `...` are further options of psych::principal.
pca_answer <- function(made, nfactors, rotate, ...) {
  x <- made$x
  call <- psych_call(quote(psych::principal), x, nfactors = nfactors, rotate = rotate, ...)
  nfactors <- c(nfactors, 1)[[1]]
  rotate <- c(rotate, "varimax")[[1]]
  ties_in <- function(fit) -diff(c(Inf, fit$values, -Inf))[seq_len(nfactors + 1)] < ZERO_EIGENVALUE
  usual <- fit <- run_code(made, fit = call, .may_fail = TRUE)$fit
  if (is.null(usual)) {
    # Tied components can leave a row of zeros, on which varimax fails. No rotation is determined then.
    fit <- eval(replace(call, "rotate", "none"), made)
    if (!any(ties_in(fit))) eval(call, made) # Any other failure is reported.
    colnames(fit$loadings) <- paste0(if (rotate == "oblimin") "TC" else "RC", 1:nfactors)
    fit <- with_unit_phi(fit, rotate)
  } else if (is_iterated(rotate) && nfactors > 1) {
    fit <- eval(with_tight_rotation(call, rotate), made)
  }

  standardised <- is.null(call$covar)
  singular <- standardised && min(abs(fit$values)) < ZERO_EIGENVALUE
  indefinite <- standardised && min(fit$values) < ZERO_EIGENVALUE
  scored <- indefinite || (standardised && nrow(x) == ncol(x))
  if (scored) fit <- with_regression_scores(fit, x, cor(x, use = "pairwise"))
  values <- quantities(fit)
  ties <- ties_in(fit)
  answer(
    values, made, if (is.null(usual)) list() else read_pca(made), factor_rows(made),
    objectives = if (!is.null(usual)) {
      -nrow(x) * c(rotation_criterion(usual, rotate), rotation_criterion(fit, rotate))
    },
    formulas = if (scored) c("weights", "scores"), converged = names(values),
    approximations = list(if (indefinite) PSYCH_SCORES),
    undetermined = list(
      if (singular) undetermined(SINGULAR_REASON, weights = TRUE),
      if (any(ties)) tied_components(ties, dim(x), rotate != "none" && nfactors > 1)
    )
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
