# mirt's EM stops at about two digits, and with covariates its standard errors are wrong. So the
# fit is finished by Newton's method on the marginal likelihood, whose Hessian gives the errors.
# The result goes back to mirt, which has the last word: it takes one more EM step from there, on
# an equally fine grid, and its own estimates, log-likelihood and scores are what is compared.
include("core/polish")
include("irt/responses")
include("irt/marginal")
include("readers/SingleGroupClass")

run_grm <- function(data, items = NULL, formula = NULL, merge = NULL, start = NULL) {
  prepared <- item_one_occasion(data, items, formula, merge)
  y <- prepared$y
  design <- grm_uncorrelated(prepared$design)
  layout <- marginal_layout(y, design$z)
  made <- grm_code(data, prepared, formula, merge)
  default <- if (is.null(start) && !is.null(made[["fit"]])) {
    tryCatch(grm_labelled(read_grm(made), prepared), error = function(failure) NULL)
  }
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
  change <- jacobian(reported, par, step = 1e-3 * pmin(pmax(abs(par), 1e-3), 1))
  errors <- sqrt(abs(diag(change %*% fit$covariance %*% t(change))))
  tables <- function(...) grm_values(prepared, layout, ...)
  person <- marginal(par, y, design$z, layout)
  values <- tables(reported(par), errors, person$loglik, person$mean + origin(par), person$sd)
  mirts <- if (settled) grm_labelled(grm_mirt_step(y, design, layout, par), prepared)
  values[names(mirts)] <- mirts

  open <- NULL
  if (!fit$converged) {
    open <- do.call(undetermined, c(
      list(if (fit$steep) "A discrimination rises without limit." else "R's fit did not converge."),
      lapply(values[setdiff(names(values), c("n", "df"))], function(each) TRUE)))
  } else if (!settled) {
    moved <- rowSums((change %*% fit$flat)^2) > 1e-8 * rowSums(change^2)
    open <- grm_open_cells(tables(as.numeric(moved), as.numeric(moved), 0, 0, 0))
  }
  # mirt's default grid is too coarse to rank two fits. It must confirm the finer one's likelihood.
  stopped <- if (!is.null(default)) grm_start(default, colnames(y), design, layout)
  objectives <- if (!is.null(stopped) && isTRUE(abs(values$loglik - fit$value) < 1e-4)) {
    c(marginal(stopped, y, design$z, layout)$loglik, fit$value)
  }
  answer(values, made, as.list(default), objectives = objectives,
         formulas = setdiff(names(values), c(names(mirts), intersect(names(default), c("n", "df")))),
         converged = names(mirts), rows = prepared$rows, undetermined = list(open),
         findings = list(if (settled) grm_error_finding(default, values)),
         notes = if (is.null(start) && is.null(default)) "mirt's default call fails on these data.",
         approximations = list(approximation(
           "mirt's default standard errors come from a numeric approximation to the information.",
           grep("^se(_discrimination|_thresholds)?$|^p$", names(values), value = TRUE),
           within = if (length(layout$beta)) 1 else 0.03
         ), approximation(
           "mirt's default integrates on a coarse grid. The converged values use a finer one.",
           c("loglik", "aic", "bic", "scores", "se_scores"), within = 0.05
         )),
         objective = objective(values$loglik, fit$converged, if (!is.null(from)) fit$at_start))
}

# The trait's direction is free, and is made that of most items.
read_grm <- function(made) {
  read <- Filter(Negate(is.null), quantities(made$fit))
  signed <- intersect(c("discrimination", "thresholds", "coef", "scores"), names(read))
  replace(read, signed, lapply(read[signed], `*`, item_orientation(read$discrimination)))
}

# Nearly collinear covariates would look flat, so z is replaced by uncorrelated columns.
grm_uncorrelated <- function(design) {
  basis <- design_basis(design$z)
  basis <- sweep(basis, 2, sqrt(colMeans((design$z %*% basis)^2)), "/")
  design$z[] <- design$z %*% basis
  c(design, list(basis = basis, to_effects = basis / design$spread))
}

# mirt as its users call it. Data that it cannot take as they are go through item_one_occasion().
grm_code <- function(data, prepared, formula, merge) {
  items <- prepared$items
  columns <- colnames(prepared$design$z)
  covariates <- setdiff(names(data), items)
  named <- if (!is.null(formula)) all.vars(formula_call(formula))
  if (!"." %in% named) covariates <- intersect(covariates, named)
  as_they_are <- !length(merge) && identical(colnames(prepared$y), items) &&
    all(vapply(data[items], is.numeric, NA), make.names(c(items, covariates)) == c(items, covariates)) &&
    (!length(columns) || identical(c("(Intercept)", columns), colnames(
      model.matrix(as.formula(formula), data[prepared$rows, covariates, drop = FALSE]))))
  preparation <- if (as_they_are) {
    list(if (length(prepared$rows) < nrow(data)) {
      bquote(data <- data[.(r_call(item_rows, quote(data), items, as.character(formula))), ])
    }, bquote(items <- data[.(items)]), if (length(columns)) bquote(covariates <- data[.(covariates)]))
  } else {
    list(call("<-", quote(study), r_call(item_one_occasion, quote(data), items = items,
                                         formula = formula, merge = merge)),
         quote(items <- numbered(study$y, "item")),
         if (length(columns)) {
           quote(covariates <- numbered(study$design$x[, colnames(study$design$z), drop = FALSE], "x"))
         })
  }
  regression <- if (length(columns)) {
    list(covdata = quote(covariates), formula = formula_call(if (as_they_are) formula else "~ ."))
  }
  fit <- as.call(c(quote(mirt::mirt), quote(items), 1, itemtype = "graded", regression, SE = TRUE,
                   verbose = FALSE))
  made <- do.call(run_code, c(list(data), preparation), quote = TRUE)
  suppressMessages(run_code(made, fit = fit, .may_fail = TRUE,
                            parameters = quote(mirt::coef(fit, IRTpars = TRUE, printSE = TRUE))))
}

# mirt builds formulas from column names, so it is given plain ones.
numbered <- function(x, prefix) setNames(as.data.frame(x), sprintf("%s%d", prefix, seq_len(ncol(x))))

# Gives mirt's quantities the data's labels, with NA for a constant item and an aliased covariate.
grm_labelled <- function(read, prepared) {
  spread <- function(value, fitted, all) {
    at <- match(all, fitted)
    if (is.matrix(value)) `rownames<-`(value[at, , drop = FALSE], all) else setNames(value[at], all)
  }
  of_items <- grepl("discrimination|thresholds|intercepts", names(read))
  of_covariates <- names(read) %in% c("coef", "se", "p")
  read[of_items] <- lapply(read[of_items], spread, colnames(prepared$y), prepared$items)
  read[of_covariates] <- lapply(read[of_covariates], spread, colnames(prepared$design$z),
                                colnames(prepared$design$x))
  read
}

# mirt's quantities after one EM step from `par`, back in the covariates' own units.
grm_mirt_step <- function(y, design, layout, par) {
  nodes <- marginal_nodes(par, design$z, layout)
  covariates <- if (length(layout$beta)) numbered(design$z, "x")
  fit <- function(...) suppressMessages(mirt::mirt(
    numbered(y, "item"), 1, itemtype = "graded", covdata = covariates,
    formula = if (length(covariates)) reformulate(names(covariates)), verbose = FALSE, ...))
  table <- fit(pars = "values")
  table$value[c(which(table$name == "a1"), grep("^d[0-9]*$", table$name),
                which(table$class == "lrPars" & table$est))] <- par
  # mirt warns that it was stopped after one cycle.
  model <- suppressWarnings(fit(
    pars = table, quadpts = length(nodes), optimizer = "NR", accelerate = "none", TOL = 1e-10,
    technical = list(theta_lim = range(nodes), NCYCLES = 1)))
  read <- Filter(Negate(is.null), quantities(model, quadpts = length(nodes), theta_lim = range(nodes)))
  if (!length(covariates)) return(read)
  read$coef <- drop(design$to_effects %*% read$coef)
  origin <- sum(read$coef * design$centre)
  read$thresholds <- read$thresholds + origin
  read$intercepts <- read$intercepts - read$discrimination * origin
  read$scores <- read$scores + origin
  read
}

# The quantities by our formulas, laid out as grm_labelled() lays out mirt's.
grm_values <- function(prepared, layout, estimates, errors, loglik, scores, se_scores) {
  cuts <- function(x, prefix = "b") {
    place <- sequence(tabulate(layout$owner))
    table <- matrix(NA_real_, length(layout$a), max(place),
                    dimnames = list(NULL, paste0(prefix, seq_len(max(place)))))
    replace(table, cbind(layout$owner, place), x[layout$d])
  }
  effects <- function(x) if (ncol(prepared$design$x)) x[layout$beta]
  n <- nrow(prepared$y)
  df <- length(estimates)
  intercepts <- replace(estimates, layout$d, -estimates[layout$owner] * estimates[layout$d])
  grm_labelled(prepared = prepared, Filter(Negate(is.null), list(
    n = n, discrimination = estimates[layout$a], se_discrimination = errors[layout$a],
    thresholds = cuts(estimates), se_thresholds = cuts(errors), intercepts = cuts(intercepts, "d"),
    coef = effects(estimates), se = effects(errors),
    p = effects(2 * pnorm(-abs(estimates / errors))), loglik = loglik, df = df,
    aic = 2 * df - 2 * loglik, bic = log(n) * df - 2 * loglik,
    scores = scores, se_scores = se_scores)))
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

grm_error_finding <- function(default, values) {
  if (is.null(default[["se"]])) return(NULL)
  percent <- function(names) {
    exact <- unlist(values[names])
    range(100 * (unlist(default[names]) / exact)[!is.na(exact)])
  }
  overall <- percent(c("se_discrimination", "se_thresholds", "se"))
  # Stopping early accounts for up to about 1%.
  if (!isTRUE(max(abs(overall - 100)) > 3)) return(NULL)
  finding("r-standard-errors", do.call(sprintf, c(list(paste(
    "With covariates, mirt's standard errors are %.0f%% to %.0f%% of those from the Hessian of the",
    "marginal likelihood (%.0f%% to %.0f%% for the coefficients).")), overall, percent("se"))))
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
