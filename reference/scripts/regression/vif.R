include("regression/binomial")

run_vif <- function(data, formula, family = "gaussian", link = NULL, weights = NULL) {
  made <- run_code(data, call("<-", quote(fit), glm_call(formula, family_call(family, link), weights)))
  suppressWarnings(suppressMessages(run_code(made, factors = quote(car::vif(fit)), .may_fail = TRUE)))
  default <- read_vif(made)
  result <- inflation_factors(made$fit, default$vif)
  df <- stats::setNames(tabulate(attr(stats::model.matrix(made$fit), "assign")), names(result$vif))
  values <- c(default["n"], list(df = df), vif_quantities(result$vif, df))
  if (identical(result$vif, default$vif)) values <- default
  factors <- c("vif", "adjusted")
  answer(
    values, made, default, converged = factors, formulas = if (result$by_formula) factors,
    approximations = list(
      approximation("car::vif loses as many digits as its largest factor has.", factors,
                    within = 1e-13 * max(1, result$vif, na.rm = TRUE)),
      if (family != "gaussian") {
        approximation("glm takes its covariance from the step before its last.", factors, within = 0.01)
      }
    ),
    undetermined = list(if (!is.null(result$reason)) {
      undetermined(result$reason, vif = result$open, adjusted = result$open)
    })
  )
}

read_vif <- function(made) {
  factors <- made$factors
  c(list(n = stats::nobs(made$fit)), if (!is.null(factors)) {
    df <- if (is.matrix(factors)) factors[, "Df"] else replace(factors, TRUE, 1)
    c(list(df = stats::setNames(as.integer(df), names(df))), vif_quantities(gvif(factors), df))
  })
}

vif_quantities <- function(vif, df) list(vif = vif, adjusted = vif^(1 / (2 * df)))

gvif <- function(factors) if (is.matrix(factors)) factors[, "GVIF"] else factors

# car::vif divides determinants of a correlation matrix, so a factor of 10^k loses k digits. This is
# the definition: a term's generalised variance, over what is left of it given the other terms.
gvif_by_residuals <- function(model) {
  x <- stats::model.matrix(model)
  assign <- attr(x, "assign")
  x <- x * sqrt(model$weights)
  log_volume <- function(given, term) {
    r <- qr.R(qr(cbind(x[, given, drop = FALSE], x[, assign == term, drop = FALSE]), tol = 0))
    2 * sum(log(abs(utils::tail(diag(r), sum(assign == term)))))
  }
  vapply(setdiff(assign, 0), function(term) {
    exp(log_volume(assign == 0, term) - log_volume(assign != term, term))
  }, 0)
}

# car::vif of the converged model. It refuses aliased columns, so they are left out first.
# `plain` is what it gave for `model`, which stands for a linear one.
inflation_factors <- function(model, plain = NULL) {
  x <- stats::model.matrix(model)
  assign <- attr(x, "assign")
  labels <- attr(stats::terms(model), "term.labels")
  vif <- stats::setNames(rep(NA_real_, length(labels)), labels)
  kept <- !aliased_columns(x, model$prior.weights)
  eta <- model$linear.predictors
  if (model$family$family != "gaussian") {
    fit <- converge_glm(x[, kept, drop = FALSE], model$y, model$prior.weights, model_offset(model),
                        model$family, numeric(sum(kept)))
    if (fit$separated || !fit$converged) {
      return(list(vif = vif, open = labels, by_formula = TRUE,
                  reason = "Separation: the fit has no covariance."))
    }
    eta <- linear_predictor(fit$parts[[1]])
  }
  terms <- setdiff(assign[kept], 0)
  vif[terms] <- 1
  by_formula <- TRUE
  if (length(terms) > 1) {
    blocks <- lapply(terms, function(term) x[, kept & assign == term, drop = FALSE])
    names(blocks) <- paste0("term", terms)
    # A fit that starts at the maximum has its working weights, and so its covariance, there.
    refit <- suppressWarnings(stats::glm(
      stats::reformulate(names(blocks), "y", any(assign == 0), environment()), model$family,
      c(blocks, list(y = model$y)), model$prior.weights,
      offset = model_offset(model), etastart = eta
    ))
    exact <- gvif_by_residuals(refit)
    by_formula <- max(exact) >= 1e7
    stands <- model$family$family == "gaussian" && !is.null(plain)
    vif[terms] <- if (by_formula) exact else if (stands) plain else gvif(suppressMessages(car::vif(refit)))
  }
  rank_without <- function(term) {
    sum(!aliased_columns(x[, assign != term, drop = FALSE], model$prior.weights))
  }
  dependent <- sum(kept) - vapply(seq_along(labels), rank_without, 0) < tabulate(assign)
  list(vif = replace(vif, dependent, Inf), open = labels[dependent],
       by_formula = by_formula || any(dependent),
       reason = if (any(dependent)) "Some terms are exact combinations of others.")
}
