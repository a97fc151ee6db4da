# mirt's EM stops at about two digits, and with covariates its standard errors are wrong. So the
# fit is finished by Newton's method on the marginal likelihood, whose Hessian gives the errors.
# The result goes back to mirt, which has the last word: it takes one more EM step from there, on
# an equally fine grid, and its own estimates, log-likelihood and scores are what is compared.
include("core/polish")
include("irt/responses")
include("irt/marginal")

run_grm <- function(data, items = NULL, formula = NULL, merge = NULL, start = NULL) {
  prepared <- item_one_occasion(data, items, formula, merge)
  y <- prepared$y
  design <- grm_uncorrelated(prepared$design)
  layout <- marginal_layout(y, design$z)
  default <- if (is.null(start)) grm_default(y, design, layout)
  from <- if (!is.null(start)) grm_start(start, colnames(y), design, layout)
  fit <- marginal_maximum(if (is.null(from)) marginal_start(y, layout) else from,
                          y, design$z, layout)
  par <- fit$estimate
  settled <- fit$converged && !ncol(fit$flat)

  effects <- function(par) drop(design$to_effects %*% par[layout$beta])
  origin <- function(par) sum(effects(par) * design$centre)
  reported <- function(par) {
    c(par[layout$a], origin(par) - par[layout$d] / par[layout$owner], effects(par))
  }
  person <- marginal(par, y, design$z, layout)
  if (settled) {
    confirmed <- grm_mirt_step(y, design$z, layout, par)
    par <- confirmed$par
    person <- confirmed
  }
  change <- jacobian(reported, par, step = 1e-3 * pmin(pmax(abs(par), 1e-3), 1))
  errors <- sqrt(abs(diag(change %*% fit$covariance %*% t(change))))
  tables <- function(...) grm_values(prepared, layout, ...)
  values <- tables(reported(par), errors, person$loglik, person$mean + origin(par), person$sd)

  open <- NULL
  if (!fit$converged) {
    open <- do.call(undetermined, c(
      list(if (fit$steep) "A discrimination rises without limit." else "R's fit did not converge."),
      lapply(values[setdiff(names(values), c("n", "df"))], function(each) TRUE)))
  } else if (!settled) {
    moved <- rowSums((change %*% fit$flat)^2) > 1e-8 * rowSums(change^2)
    open <- grm_open_cells(tables(as.numeric(moved), as.numeric(moved), 0, 0, 0))
  }
  usual <- if (!is.null(default)) do.call(tables, default)
  # mirt's default grid is too coarse to rank two fits. It must confirm the finer one's likelihood.
  stopped <- if (!is.null(usual)) grm_start(usual, colnames(y), design, layout)
  objectives <- if (!is.null(stopped) && isTRUE(abs(person$loglik - fit$value) < 1e-4)) {
    c(marginal(stopped, y, design$z, layout)$loglik, fit$value)
  }
  answer(values, grm_call(formula), usual, objectives = objectives,
         rows = prepared$rows, undetermined = list(open),
         findings = list(if (settled) grm_error_finding(default, errors, layout)),
         notes = if (is.null(start) && is.null(default)) "mirt's default call fails on these data.",
         approximations = list(approximation(
           "mirt's default standard errors come from a numeric approximation to the information.",
           grep("^se(_discrimination|_thresholds)?$|^p$", names(values), value = TRUE), within = if (length(layout$beta)) 1 else 0.03
         ), approximation(
           "mirt's default integrates on a coarse grid. The converged values use a finer one.",
           c("loglik", "aic", "bic", "scores", "se_scores"), within = 0.05
         )),
         objective = objective(person$loglik, fit$converged, if (!is.null(from)) fit$at_start))
}

# Nearly collinear covariates would look flat, so z is replaced by uncorrelated columns.
grm_uncorrelated <- function(design) {
  basis <- design_basis(design$z)
  basis <- sweep(basis, 2, sqrt(colMeans((design$z %*% basis)^2)), "/")
  design$z[] <- design$z %*% basis
  c(design, list(basis = basis, to_effects = basis / design$spread))
}

grm_call <- function(formula) {
  covariates <- if (!is.null(formula)) paste0(", covdata = covariates, formula = ", formula)
  paste0("mirt::mirt(items, 1, itemtype = \"graded\"", covariates, ", SE = TRUE)")
}

# mirt builds formulas from column names, so it is given plain ones.
grm_mirt <- function(y, x, ...) {
  covariates <- if (ncol(x)) setNames(as.data.frame(x), paste0("x", seq_len(ncol(x))))
  suppressMessages(mirt::mirt(
    `dimnames<-`(y, list(NULL, paste0("item", seq_len(ncol(y))))), 1, itemtype = "graded",
    covdata = covariates, formula = if (ncol(x)) reformulate(names(covariates)),
    verbose = FALSE, ...))
}

# The rows of mirt's table of parameters that hold the slopes, intercepts and coefficients.
grm_rows <- function(table) {
  c(which(table$name == "a1"), grep("^d[0-9]*$", table$name),
    which(table$class == "lrPars" & table$est))
}

grm_scores <- function(model, ...) {
  scores <- mirt::fscores(model, full.scores.SE = TRUE, ...)
  list(mean = unname(scores[, 1]), sd = unname(scores[, 2]))
}

# What mirt gives as its users call it, with the delta method for the thresholds' errors.
grm_default <- function(y, design, layout) {
  tryCatch({
    model <- grm_mirt(y, design$x[, colnames(design$z), drop = FALSE], SE = TRUE)
    table <- mirt::mod2values(model)
    rows <- grm_rows(table)
    par <- table$value[rows]
    reported <- function(par) replace(par, layout$d, -par[layout$d] / par[layout$owner])
    covariance <- mirt::extract.mirt(model, "vcov")
    at <- match(table$parnum[rows], sub(".*[.]", "", colnames(covariance)))
    change <- jacobian(reported, par, step = 1e-4)
    errors <- sqrt(diag(change %*% covariance[at, at] %*% t(change)))
    scores <- grm_scores(model)
    sign <- item_orientation(par[layout$a])
    list(sign * reported(par), errors, mirt::extract.mirt(model, "logLik"), sign * scores$mean,
         scores$sd)
  }, error = function(failure) NULL)
}

grm_mirt_step <- function(y, z, layout, par) {
  nodes <- marginal_nodes(par, z, layout)
  table <- grm_mirt(y, z, pars = "values")
  rows <- grm_rows(table)
  table$value[rows] <- par
  # mirt warns that it was stopped after one cycle.
  model <- suppressWarnings(grm_mirt(
    y, z, pars = table, quadpts = length(nodes), optimizer = "NR", accelerate = "none", TOL = 1e-10,
    technical = list(theta_lim = range(nodes), NCYCLES = 1)))
  c(list(par = mirt::mod2values(model)$value[rows], loglik = mirt::extract.mirt(model, "logLik")),
    grm_scores(model, quadpts = length(nodes), theta_lim = range(nodes)))
}

# Lays out the estimates, with NA for an item that does not vary and for an aliased covariate.
grm_values <- function(prepared, layout, estimates, errors, loglik, scores, se_scores) {
  fitted <- colnames(prepared$y)
  slopes <- function(x) {
    setNames(x[layout$a][match(prepared$items, fitted)], prepared$items)
  }
  cuts <- function(x, prefix = "b") {
    place <- sequence(tabulate(layout$owner))
    table <- matrix(NA_real_, length(prepared$items), max(place),
                    dimnames = list(prepared$items, paste0(prefix, seq_len(max(place)))))
    replace(table, cbind(match(fitted, prepared$items)[layout$owner], place), x[layout$d])
  }
  names <- colnames(prepared$design$x)
  effects <- function(x) {
    if (length(names)) setNames(x[layout$beta][match(names, colnames(prepared$design$z))], names)
  }
  n <- nrow(prepared$y)
  df <- length(estimates)
  intercepts <- replace(estimates, layout$d, -estimates[layout$owner] * estimates[layout$d])
  Filter(Negate(is.null), list(
    n = n, discrimination = slopes(estimates), se_discrimination = slopes(errors),
    thresholds = cuts(estimates), se_thresholds = cuts(errors), intercepts = cuts(intercepts, "d"),
    coef = effects(estimates), se = effects(errors),
    p = effects(2 * pnorm(-abs(estimates / errors))), loglik = loglik, df = df,
    aic = 2 * df - 2 * loglik, bic = log(n) * df - 2 * loglik,
    scores = scores, se_scores = se_scores))
}

# `moved` is laid out as the values are, with 1 where a flat direction moves the estimate.
grm_open_cells <- function(moved) {
  is_open <- function(name) !is.na(moved[[name]]) & moved[[name]] == 1
  cells <- list(discrimination = is_open("discrimination"), thresholds = is_open("thresholds"),
                coef = is_open("coef"), scores = TRUE, se_scores = TRUE)
  cells <- c(cells, list(se_discrimination = cells$discrimination, se = cells$coef, p = cells$coef,
                         se_thresholds = cells$thresholds,
                         intercepts = unname(cells$thresholds | cells$discrimination)))
  do.call(undetermined, c(list("The likelihood is flat, or highest at infinity."),
                          Filter(any, cells)))
}

grm_error_finding <- function(default, errors, layout) {
  ratio <- if (!is.null(default)) default[[2]] / errors
  # Stopping early accounts for up to about 1%.
  if (!length(layout$beta) || !isTRUE(max(abs(ratio - 1)) > 0.03)) return(NULL)
  finding("r-standard-errors", sprintf(paste(
    "With covariates, mirt's standard errors are %.0f%% to %.0f%% of those from the Hessian of the",
    "marginal likelihood (%.0f%% to %.0f%% for the coefficients)."),
    100 * min(ratio), 100 * max(ratio), 100 * min(ratio[layout$beta]), 100 * max(ratio[layout$beta])))
}

# Python's values as parameters, or NULL if they are incomplete.
grm_start <- function(start, items, design, layout) {
  tryCatch({
    a <- unname(unlist(start$discrimination)[items])
    coef <- as.numeric(unlist(start$coef)[colnames(design$z)])
    b <- as.matrix(start$thresholds)[items, , drop = FALSE]
    b <- b[cbind(layout$owner, sequence(tabulate(layout$owner)))] - sum(coef * design$centre)
    beta <- if (length(coef)) backsolve(design$basis, coef * design$spread)
    par <- unname(c(a, -a[layout$owner] * b, beta))
    if (length(par) == max(layout$d, layout$beta) && marginal_is_valid(par, layout)) par
  }, error = function(failure) NULL)
}
