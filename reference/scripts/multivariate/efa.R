# psych::fa stops at 3 to 5 digits. So it is run again from converged communalities.
include("multivariate/efa_polish")

run_efa <- function(data, columns = NULL, nfactors = NULL, rotate = NULL, fm = NULL,
                    use = "pairwise", n_obs = NULL, covar = FALSE, scores = NULL, start = NULL) {
  made <- factor_sample(data, columns, use)
  x <- made$x
  n <- sample_size(x, n_obs)
  r <- eval(moments_code(x, covar), made)
  unit <- sqrt(max(diag(r)))
  r <- r / unit^2
  call <- psych_call(quote(psych::fa), x, n_obs, covar, nfactors = nfactors, rotate = rotate, fm = fm,
                     scores = scores)
  usual <- rescaled(run_code(made, fit = call)$fit, 1 / unit)
  scores <- c(scores, "regression")[[1]]
  nfactors <- ncol(usual$loadings)
  rotate <- if (nfactors > 1) c(rotate, "oblimin")[[1]] else "none"
  fm <- c(fm, "minres")[[1]]
  given <- if (is.null(start$uniquenesses)) start$communality else start$uniquenesses
  restarted <- is.numeric(given) && length(given) == ncol(x) && all(is.finite(given))
  if (restarted && setequal(names(given), colnames(x))) given <- given[colnames(x)]
  if (restarted) given <- if (is.null(start$uniquenesses)) diag(r) - given / unit^2 else given / unit^2
  optimum <- converge_factors(r, nfactors, fm, if (restarted) given else usual$uniquenesses)

  heywood <- optimum$at_bound | 1 - rowSums(optimum$loadings^2) / diag(r) < 0.005
  smallest <- min(eigen(cov2cor(r), symmetric = TRUE, only.values = TRUE)$values)
  regular <- optimum$determined && !any(heywood) && smallest >= ZERO_EIGENVALUE
  prefix <- c(minres = "MR", ml = "ML", pa = "PA")[[fm]]
  fit <- if (regular && !covar && (is_moments(x) || nrow(x) != ncol(x))) {
    psych_at(optimum, with_tight_rotation(call, rotate), made, fm)
  }
  by_psych <- !is.null(fit)
  if (by_psych) {
    colnames(fit$loadings) <- sub("^PA", prefix, colnames(fit$loadings))
  } else {
    fit <- rotate_factors(optimum$loadings, if (optimum$determined) rotate else "none", prefix, diag(r))
    if (!optimum$determined) fit <- with_unit_phi(fit, rotate)
    test <- if (regular) {
      psych::factor.stats(cov2cor(r), optimum$loadings / sqrt(diag(r)), n.obs = n)[c("STATISTIC", "PVAL")]
    }
    fit <- with_scores(fit, x / unit, r, covar, if (optimum$determined) scores else "regression")
    fit <- c(fit, test, usual[c("n.obs", "dof")])
  }
  values <- quantities.fa(rescaled(fit, unit))
  # psych's own factors take the names of the converged ones in the same places.
  colnames(usual$loadings) <- colnames(fit$loadings)
  proved <- optimum$determined && if (by_psych) rotates_alike(fit, optimum, rotate) else {
    reproduces_psych(usual, x, r, rotate, fm, unit, covar, scores)
  }
  answer(
    values, made, quantities(rescaled(usual, unit)), factor_rows(made),
    objectives = if (proved) n * psych_objectives(usual, fit, r, rotate, fm) else c(NA_real_, NA_real_),
    formulas = if (!by_psych) setdiff(names(values), c("n", "dof")),
    approximations = list(if (smallest < ZERO_EIGENVALUE) PSYCH_SCORES),
    undetermined = list(
      if (abs(smallest) < ZERO_EIGENVALUE) undetermined(SINGULAR_REASON, weights = TRUE),
      if (!optimum$determined) {
        undetermined("The criterion has no unique minimum with this many factors.",
                     loadings = TRUE, communality = TRUE, uniquenesses = TRUE, ss_loadings = TRUE,
                     phi = TRUE, structure = TRUE, weights = TRUE, scores = TRUE)
      }
    ),
    notes = if (any(heywood)) c(
      paste0("Heywood case: ", toString(colnames(x)[heywood]), " has no variance of its own."),
      if (fm == "minres") paste(
        "At a bound, psych's minres follows the slope of all the residuals but measures only those",
        "off the diagonal, so it can stop near the point where that slope vanishes, and fit better."
      )
    ),
    objective = objective(-n / 2 * optimum$misfit, optimum$converged,
                          if (restarted) -n / 2 * optimum$misfit_at_start)
  )
}

read_efa <- function(made) quantities(made$fit)

# A better extraction would excuse any gap of its size, so the rotation needs a second route.
rotates_alike <- function(fit, optimum, rotate) {
  again <- tryCatch(rotate_factors(optimum$loadings, rotate, "")$loadings, error = function(e) NA)
  isTRUE(max(abs(again - plain_matrix(fit$loadings))) < 1e-6)
}

# psych's own fit from the optimum's communalities, or NULL if it does not stay there. Its minres
# takes no start, but away from the bounds that minimum is the fixed point of its principal axes.
psych_at <- function(optimum, call, made, fm) {
  communality <- rowSums(optimum$loadings^2)
  call$fm <- if (fm == "ml") "ml" else "pa"
  fit <- suppressWarnings(eval(with_options(call, SMC = communality), made))
  if (isTRUE(max(abs(fit$communality - communality)) < 1e-9)) fit
}
