# psych::fa stops at 3 to 5 digits, and cannot be handed a solution. So its uniquenesses are taken
# to convergence, and the loadings are rotated by the functions that it calls.
include("core/polish")
include("multivariate/loadings")

run_efa <- function(data, columns = NULL, nfactors = 1, rotate = "oblimin", fm = "minres",
                    use = "pairwise", start = NULL) {
  sample <- factor_sample(data, columns, use)
  x <- sample$x
  r <- cor(x, use = "pairwise")
  usual <- psych::fa(if (nrow(x) == ncol(x)) r else x, nfactors, rotate = rotate, fm = fm)
  given <- start$uniquenesses
  if (is.null(given) && !is.null(start$communality)) given <- 1 - start$communality
  restarted <- is.numeric(given) && length(given) == ncol(x) && all(is.finite(given))
  if (restarted && setequal(names(given), colnames(x))) given <- given[colnames(x)]
  top <- converge_factors(r, nfactors, fm, if (restarted) given else usual$uniquenesses)

  fit <- rotate_factors(top$loadings, if (top$determined) rotate else "none",
                        c(minres = "MR", ml = "ML", pa = "PA")[[fm]])
  if (!top$determined) fit <- with_unit_phi(fit, rotate)
  fit <- with_regression_scores(fit, x, r)
  heywood <- top$at_bound | fit$uniquenesses < 0.005
  smallest <- min(eigen(r, symmetric = TRUE, only.values = TRUE)$values)
  tested <- usual$dof > 0 && top$determined && !any(heywood) && smallest >= ZERO_EIGENVALUE
  test <- function(of) if (tested) list(statistic = of$STATISTIC, p = of$PVAL)
  singular <- abs(smallest) < ZERO_EIGENVALUE
  if (smallest < ZERO_EIGENVALUE) usual$weights <- usual$scores <- NULL
  answer(
    c(list(n = nrow(x), dof = usual$dof), loading_quantities(fit),
      test(psych::factor.stats(r, top$loadings, n.obs = nrow(x)))),
    c(columns_text(columns, use == "complete"),
      sprintf('psych::fa(x, nfactors = %d, rotate = "%s", fm = "%s")', nfactors, rotate, fm)),
    default = c(loading_quantities(named_like(usual, fit)), test(usual)),
    objectives = if (top$determined) nrow(x) * psych_objectives(usual, fit, x, r, rotate, fm),
    rows = sample$rows,
    undetermined = list(
      if (singular) undetermined(SINGULAR_REASON, weights = TRUE),
      if (!top$determined) {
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
    objective = objective(-nrow(x) / 2 * top$misfit, top$converged,
                          if (restarted) -nrow(x) / 2 * top$misfit_at_start),
    model = fit
  )
}

# psych's criteria, per row and negated, at its own solution and at the converged one. They prove
# something only if this script's later steps, given psych's unrotated loadings, return psych's results.
psych_objectives <- function(usual, fit, x, r, rotate, fm) {
  unrotated <- suppressWarnings(psych::fa(r, ncol(fit$loadings), rotate = "none", fm = fm))
  again <- tryCatch(rotate_factors(plain_matrix(unrotated$loadings), rotate, ""), error = function(e) NULL)
  if (is.null(again)) return(c(NA_real_, NA_real_))
  turned <- rotation_criterion(usual, rotate) - rotation_criterion(again, rotate)
  ours <- loading_quantities(with_regression_scores(again, x, r))
  theirs <- Filter(length, loading_quantities(usual))
  gaps <- vapply(setdiff(names(theirs), "scores"), function(name) {
    if (is.null(ours[[name]])) Inf else max(abs(ours[[name]] - theirs[[name]])) / max(1, abs(theirs[[name]]))
  }, 0)
  allowed <- 1e-7 + if (is_iterated(rotate)) 100 * sqrt(max(turned, 0) + 1e-14) else 0
  if (!isTRUE(all(gaps <= allowed))) return(c(NA_real_, NA_real_))
  # A rotation that was improved must not excuse an extraction that was not, nor the reverse.
  misfits <- c(psych_misfit(usual, r, fm), psych_misfit(fit, r, fm))
  -misfits - c(if (diff(misfits) < 1e-14) max(turned, 0) else 0, 0)
}

# The criteria that psych's manual states: the likelihood's, or the residuals off the diagonal.
psych_misfit <- function(fit, r, fm) {
  loadings <- plain_matrix(fit$loadings)
  implied <- tcrossprod(loadings, if (is.null(fit$Phi)) loadings else loadings %*% fit$Phi)
  if (fm != "ml") return(sum((r - implied)[lower.tri(r)]^2) / 2)
  ratio <- solve(implied + diag(pmax(1 - diag(implied), 0.005)), r)
  (sum(diag(ratio)) - c(determinant(ratio)$modulus)) / 2
}

# The best loadings for given uniquenesses.
loadings_given <- function(r, psi, nfactors, fm) {
  scale <- if (fm == "ml") sqrt(psi) else rep(1, length(psi))
  spectrum <- eigen((r - diag(psi)) / tcrossprod(scale), symmetric = TRUE)
  first <- seq_len(nfactors)
  loadings <- scale * spectrum$vectors[, first, drop = FALSE] %*%
    diag(sqrt(pmax(spectrum$values[first], 0)), nfactors)
  structure(loadings, dimnames = list(colnames(r), NULL))
}

# psych keeps uniquenesses above 0.005, except for principal axes, whose fixed point is the
# unbounded minimum of the squared residuals. One that reaches -10 is running away.
converge_factors <- function(r, nfactors, fm, psi) {
  to <- if (fm == "ml") log else identity
  from <- if (fm == "ml") exp else identity
  least <- if (fm == "pa") -10 else 0.005
  implied <- function(par) tcrossprod(loadings_given(r, from(par), nfactors, fm)) + diag(from(par))
  misfit <- function(par) {
    if (fm != "ml") return(sum((r - implied(par))^2) / 2)
    ratio <- solve(implied(par), r)
    sum(diag(ratio)) - c(determinant(ratio)$modulus) - ncol(r)
  }
  slope <- function(par) diag(implied(par) - r) / (if (fm == "ml") from(par) else 1)
  begin <- to(pmax(unname(psi), least))
  par <- optim(begin, misfit, slope, method = "L-BFGS-B", lower = to(least), upper = to(1),
               control = list(factr = 10, maxit = 2000, parscale = rep(0.02, ncol(r))))$par
  free <- par > to(least) + 1e-9
  whole <- function(part) replace(par, free, part)
  top <- polish(par[free], function(part) -100 * misfit(whole(part)),
                function(part) -100 * slope(whole(part))[free], basis = diag(0.1, sum(free)))
  par <- whole(top$estimate)
  loadings <- loadings_given(r, from(par), nfactors, fm)
  runaway <- fm == "pa" && any(par <= least + 1e-9)
  list(loadings = loadings, at_bound = !free, misfit = misfit(par), misfit_at_start = misfit(begin),
       converged = top$converged && all(par >= to(least) - 1e-9),
       determined = !runaway && !ncol(top$flat) && all(colSums(loadings^2) > 0))
}

# As psych does: factors are named by their place in the rotation, then sorted by the variance that
# they explain, and each has a positive sum.
rotate_factors <- function(loadings, rotate, prefix) {
  k <- ncol(loadings)
  communality <- rowSums(loadings^2)
  rotated <- switch(
    if (k > 1) rotate else "none",
    none = list(loadings = loadings),
    varimax = stats::varimax(loadings),
    promax = psych::kaiser(loadings, rotate = "Promax"),
    oblimin = GPArotation::oblimin(loadings, eps = 1e-13, maxit = 10000),
    quartimax = GPArotation::quartimax(loadings, eps = 1e-13, maxit = 10000),
    Varimax = GPArotation::Varimax(loadings, eps = 1e-13, maxit = 10000)
  )
  pattern <- matrix(rotated$loadings, ncol = k)
  phi <- if (is.null(rotated$Phi)) diag(k) else rotated$Phi
  sorted <- order(-colSums(pattern * (pattern %*% phi)))
  arrange <- diag(ifelse(colSums(pattern) < 0, -1, 1), k)[, sorted, drop = FALSE]
  colnames(arrange) <- paste0(prefix, sorted)
  rownames(pattern) <- rownames(loadings)
  list(loadings = pattern %*% arrange, communality = communality, uniquenesses = 1 - communality,
       Phi = if (!is.null(rotated$Phi)) crossprod(arrange, phi %*% arrange))
}

# Gives psych's own factors the names of the converged ones in the same places.
named_like <- function(usual, fit) {
  colnames(usual$loadings) <- colnames(fit$loadings)
  if (!is.null(usual$Phi)) dimnames(usual$Phi) <- dimnames(fit$Phi)
  usual
}
