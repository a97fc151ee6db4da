# Takes psych's uniquenesses to convergence, and finishes the solutions that psych cannot take back.
include("core/polish")
include("multivariate/loadings")

# The best loadings for given uniquenesses.
loadings_given <- function(r, psi, nfactors, fm) {
  scale <- if (fm == "ml") sqrt(psi) else rep(1, length(psi))
  spectrum <- eigen((r - diag(psi)) / tcrossprod(scale), symmetric = TRUE)
  first <- seq_len(nfactors)
  loadings <- scale * spectrum$vectors[, first, drop = FALSE] %*%
    diag(sqrt(pmax(spectrum$values[first], 0)), nfactors)
  structure(loadings, dimnames = list(colnames(r), NULL))
}

# psych keeps uniquenesses above 0.005 of the variance, except for principal axes, whose fixed point is the
# unbounded minimum of the squared residuals. One that reaches -10 is running away.
converge_factors <- function(r, nfactors, fm, psi) {
  to <- if (fm == "ml") log else identity
  from <- if (fm == "ml") exp else identity
  least <- if (fm == "pa") -10 else 0.005 * unname(diag(r))
  implied <- function(par) tcrossprod(loadings_given(r, from(par), nfactors, fm)) + diag(from(par))
  misfit <- function(par) {
    if (fm != "ml") return(sum((r - implied(par))^2) / 2)
    ratio <- solve(implied(par), r)
    sum(diag(ratio)) - c(determinant(ratio)$modulus) - ncol(r)
  }
  slope <- function(par) diag(implied(par) - r) / (if (fm == "ml") from(par) else 1)
  begin <- to(pmax(unname(psi), least))
  par <- optim(begin, misfit, slope, method = "L-BFGS-B", lower = to(least), upper = to(diag(r)),
               control = list(factr = 10, maxit = 2000, parscale = rep(0.02, ncol(r))))$par
  free <- par > to(least) + 1e-9
  whole <- function(part) replace(par, free, part)
  optimum <- polish(par[free], function(part) -100 * misfit(whole(part)),
                function(part) -100 * slope(whole(part))[free], basis = diag(0.1, sum(free)))
  par <- whole(optimum$estimate)
  loadings <- loadings_given(r, from(par), nfactors, fm)
  runaway <- fm == "pa" && any(par <= least + 1e-9)
  list(loadings = loadings, at_bound = !free, misfit = misfit(par), misfit_at_start = misfit(begin),
       converged = optimum$converged && all(par >= to(least) - 1e-9),
       determined = !runaway && !ncol(optimum$flat) && all(colSums(loadings^2) > 0))
}

# As psych does: factors are named by their place in the rotation, then sorted by the variance that
# they explain, and each has a positive sum.
rotate_factors <- function(loadings, rotate, prefix, variances = 1) {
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
  list(loadings = pattern %*% arrange, communality = communality, uniquenesses = variances - communality,
       Phi = if (!is.null(rotated$Phi)) crossprod(arrange, phi %*% arrange),
       Structure = pattern %*% phi %*% arrange,
       Vaccounted = rbind("SS loadings" = colSums(pattern * (pattern %*% phi))[sorted]))
}

# psych's criteria, per row and negated, at its own solution and at the converged one.
psych_objectives <- function(usual, fit, r, rotate, fm) {
  misfits <- c(psych_misfit(usual, r, fm), psych_misfit(fit, r, fm))
  # A rotation that was improved must not excuse an extraction that was not, nor the reverse.
  if (diff(misfits) >= 1e-14 || !is_iterated(rotate)) return(-misfits)
  psi <- pmax(usual$uniquenesses, 0.005 * diag(r))
  unrotated <- loadings_given(common_part(usual) + diag(psi), psi, ncol(fit$loadings), fm)
  again <- tryCatch(rotate_factors(unrotated, rotate, ""), error = function(e) usual)
  -misfits - c(max(rotation_criterion(usual, rotate) - rotation_criterion(again, rotate), 0), 0)
}

# Whether this script's later steps, given psych's unrotated loadings, return psych's results.
reproduces_psych <- function(usual, x, r, rotate, fm, unit, covar, scores) {
  unrotated <- suppressWarnings(psych::fa(r * unit^2, ncol(usual$loadings), rotate = "none", fm = fm, covar = covar))
  again <- tryCatch(rotate_factors(plain_matrix(unrotated$loadings) / unit, rotate, "", diag(r)),
                    error = function(e) NULL)
  if (is.null(again)) return(FALSE)
  turned <- rotation_criterion(usual, rotate) - rotation_criterion(again, rotate)
  ours <- psych_solution(with_scores(again, x, r, covar, scores))
  theirs <- Filter(length, psych_solution(usual))
  definite <- min(usual$e.values) >= ZERO_EIGENVALUE
  gaps <- vapply(setdiff(names(theirs), c("scores", if (!definite) "weights")), function(name) {
    if (is.null(ours[[name]])) Inf else max(abs(ours[[name]] - theirs[[name]])) / max(1, abs(theirs[[name]]))
  }, 0)
  isTRUE(all(gaps <= 1e-7 + if (is_iterated(rotate)) 100 * sqrt(max(turned, 0) + 1e-14) else 0))
}

common_part <- function(fit) {
  loadings <- plain_matrix(fit$loadings)
  tcrossprod(loadings, if (is.null(fit$Phi)) loadings else loadings %*% fit$Phi)
}

# The criteria that psych's manual states: the likelihood's, or the residuals off the diagonal.
psych_misfit <- function(fit, r, fm) {
  implied <- common_part(fit)
  if (fm != "ml") return(sum((r - implied)[lower.tri(r)]^2) / 2)
  ratio <- solve(implied + diag(pmax(diag(r) - diag(implied), 0.005 * diag(r))), r)
  (sum(diag(ratio)) - c(determinant(ratio)$modulus)) / 2
}
