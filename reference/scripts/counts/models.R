# From a count model's options to its call, its arrays and its converged fit.

include("counts/likelihoods")
include("counts/forecast")

# The arrays that R builds for a model, without aliased columns, on which pscl fails.
count_problem <- function(data, method, formula, weights = NULL, dist = NULL, link = NULL,
                          zero_dist = NULL, em = NULL) {
  call <- switch(
    method,
    poisson = glm_call(formula, quote(poisson), weights),
    negbin = formula_and_data(quote(MASS::glm.nb), formula, weights),
    zeroinfl = formula_and_data(quote(pscl::zeroinfl), formula, weights, dist = dist, link = link, EM = em),
    hurdle = formula_and_data(quote(pscl::hurdle), formula, weights, dist = dist,
                              zero.dist = zero_dist, link = link),
    stop("'", method, "' is not a count model")
  )
  if (method %in% c("zeroinfl", "hurdle")) {
    arrays <- pscl_arrays(call, data)
    for (part in names(arrays$x)) {
      colnames(arrays$x[[part]]) <- sprintf("%s_%s", part, colnames(arrays$x[[part]]))
    }
  } else {
    dist <- method
    frame <- count_frame(data, formula, weights, drop.unused.levels = TRUE)
    arrays <- list(y = stats::model.response(frame), weights = stats::model.weights(frame),
                   x = list(count = stats::model.matrix(attr(frame, "terms"), frame)),
                   offset = list(count = stats::model.offset(frame)), frame = frame)
  }
  n <- length(arrays$y)
  weights <- if (is.null(arrays$weights)) rep(1, n) else as.numeric(arrays$weights)
  aliased <- lapply(arrays$x, aliased_columns, weights)
  x <- Map(function(x, out) x[, !out, drop = FALSE], arrays$x, aliased)
  list(method = method, dist = c(dist, "poisson")[[1]], link = c(link, "logit")[[1]],
       zero_dist = c(zero_dist, "binomial")[[1]], call = call,
       y = as.numeric(arrays$y), weights = weights, aliased = aliased,
       x = x, whiten = lapply(x, design_basis),
       offset = lapply(arrays$offset, function(each) if (is.null(each)) numeric(n) else c(each)),
       rows = rows_used(arrays$frame, data))
}

# A call such as MASS::glm.nb(y ~ x, data = data, weights = w). `weights` enters only as a name.
formula_and_data <- function(fitter, formula, weights, ...) {
  options <- list(..., weights = if (!is.null(weights)) as.name(weights), subset = subset_of(formula))
  as.call(c(fitter, formula_call(formula), data = quote(data), Filter(Negate(is.null), options)))
}

count_frame <- function(data, ...) {
  eval(formula_and_data(quote(stats::model.frame), ...), list(data = data), globalenv())
}

# Begins the shown code by keeping the `rows` that are complete for all of `models`.
on_complete_rows <- function(data, models, rows) {
  frames <- lapply(unname(models), function(model) {
    formula <- formula_call(model$formula)
    if (identical(as.list(formula[[3]])[[1]], quote(`|`))) formula[[3]][[1]] <- quote(`+`)
    formula_and_data(quote(model.frame), formula, model[["weights"]], na.action = quote(na.pass))
  })
  run_code(data, if (length(rows) < nrow(data) && !any_subset(models)) {
    bquote(data <- data[complete.cases(..(frames)), , drop = FALSE], splice = TRUE)
  })
}

model_problem <- function(model, data) do.call(count_problem, c(list(data = quote(data)), model))

# The same problem on some of its rows.
problem_rows <- function(problem, rows) {
  problem$x <- lapply(problem$x, function(x) x[rows, , drop = FALSE])
  problem$offset <- lapply(problem$offset, `[`, rows)
  problem[c("y", "weights", "rows")] <- lapply(problem[c("y", "weights", "rows")], `[`, rows)
  problem
}

# A start for fit_count() from list(coef, theta, theta_zero), or NULL if that is incomplete.
count_start <- function(problem, given) {
  start <- lapply(problem$x, function(x) if (ncol(x)) start_coef(given, colnames(x)) else numeric())
  if (any(vapply(start, is.null, NA))) return(NULL)
  theta <- function(value) if (is.numeric(value) && isTRUE(value >= 0)) value[[1]] else 1
  c(start, list(theta = theta(given[["theta"]]), theta_zero = theta(given[["theta_zero"]])))
}

# A start that always has a finite likelihood, for when R's own call fails.
plain_start <- function(problem) {
  target <- list(count = log(problem$y + 0.5), zero = -1)
  start <- Map(function(x, offset, target) {
    coef <- qr.coef(qr(x), target - offset)
    unname(replace(coef, is.na(coef), 0))
  }, problem$x, problem$offset, target[names(problem$x)])
  c(start, list(theta = 1, theta_zero = 1))
}

# Fits a problem as R's user would, and polishes that fit, or else Python's `start`. `.from` is as
# for run_code(), and `name` is the fit's name in that code.
converge_count <- function(problem, .from, start = NULL, name = "fit") {
  statement <- stats::setNames(list(problem$call), name)
  made <- do.call(run_code, c(list(.from), statement, .may_fail = TRUE), quote = TRUE)
  fit <- list(problem = problem, made = made, model = made[[name]], start = count_start(problem, start),
              failure = if (is.null(made[[name]])) sub("^Error.*? : ", "", geterrmessage()))
  from <- fit$start
  if (is.null(from) && !is.null(fit$model)) from <- count_start(problem, default_estimates(fit$model))
  fit$fits <- if (!is.null(from)) fit_count(problem, from)
  if (is.null(fit$start) && !(length(fit$fits) && all_converged(fit$fits))) {
    fit$fits <- better_fits(fit$fits, fit_count(problem, plain_start(problem)))
  }
  fit
}

default_estimates <- function(model) {
  theta <- model[["theta"]]
  named <- inherits(model, "hurdle")
  list(coef = stats::coef(model), theta = if (named) theta["count"] else theta,
       theta_zero = if (named) theta["zero"])
}

all_converged <- function(fits) all(vapply(fits, `[[`, NA, "converged"))
total_of <- function(fits, name = "value") sum(vapply(fits, `[[`, 0, name))

better_fits <- function(fits, others) {
  if (is.null(fits)) return(others)
  Map(function(fit, other) {
    margin <- if (other$converged && !fit$converged) -1e-7 else 1e-7
    if (!is.finite(fit$value) || isTRUE(other$value > fit$value + margin)) other else fit
  }, fits, others)
}

# For methods that take a `model`. Python's `start` is used where it leads higher than R's own.
converge_count_model <- function(model, made, start = NULL, name = "fit") {
  problem <- model_problem(model, made$data)
  fit <- converge_count(problem, made, name = name)
  from <- count_start(problem, start)
  if (!is.null(from)) fit$fits <- better_fits(fit$fits, fit_count(problem, from))
  fit
}

count_df <- function(problem) {
  sum(vapply(problem$x, ncol, 0), problem$dist == "negbin", problem$zero_dist == "negbin")
}
