# From a count model's options to its arrays, its converged fit and its answer.

include("counts/likelihoods")
include("counts/forecast")

# The arrays that R builds for a model, without aliased columns, on which pscl fails.
count_problem <- function(data, method, formula, weights = NULL, dist = "poisson", link = "logit",
                          zero_dist = "binomial") {
  call <- switch(
    method,
    poisson = regression_call(quote(glm), formula, weights, family = quote(poisson)),
    negbin = regression_call(quote(MASS::glm.nb), formula, weights),
    zeroinfl = regression_call(quote(pscl::zeroinfl), formula, weights, dist = dist, link = link),
    hurdle = regression_call(quote(pscl::hurdle), formula, weights, dist = dist,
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
    frame <- eval(regression_call(quote(stats::model.frame), formula, weights,
                                  drop.unused.levels = TRUE), list(data = data))
    arrays <- list(y = stats::model.response(frame), weights = stats::model.weights(frame),
                   x = list(count = stats::model.matrix(attr(frame, "terms"), frame)),
                   offset = list(count = stats::model.offset(frame)), frame = frame)
  }
  n <- length(arrays$y)
  weights <- if (is.null(arrays$weights)) rep(1, n) else as.numeric(arrays$weights)
  aliased <- lapply(arrays$x, aliased_columns, weights)
  x <- Map(function(x, out) x[, !out, drop = FALSE], arrays$x, aliased)
  list(method = method, dist = dist, link = link, zero_dist = zero_dist, call = call,
       y = as.numeric(arrays$y), weights = weights, aliased = aliased,
       x = x, whiten = lapply(x, design_basis),
       offset = lapply(arrays$offset, function(each) if (is.null(each)) numeric(n) else c(each)),
       rows = rows_used(arrays$frame, data))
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

# Fits a problem as R's user would, and polishes that fit; or climbs from Python's `start` instead.
converge_count <- function(problem, data, start = NULL) {
  fit <- list(problem = problem, start = count_start(problem, start))
  if (is.null(fit$start)) {
    model <- tryCatch(eval(problem$call, list(data = data)), error = conditionMessage)
    fit[[if (is.character(model)) "failure" else "model"]] <- model
  }
  from <- if (is.null(fit$model)) fit$start else count_start(problem, default_estimates(fit$model))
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
converge_count_model <- function(model, data, start = NULL) {
  problem <- model_problem(model, data)
  fit <- converge_count(problem, data)
  from <- count_start(problem, start)
  if (!is.null(from)) fit$fits <- better_fits(fit$fits, fit_count(problem, from))
  fit
}

count_df <- function(problem) {
  sum(vapply(problem$x, ncol, 0), problem$dist == "negbin", problem$zero_dist == "negbin")
}

# The answer for negbin, zeroinfl and hurdle. `thetas` and `default` hold what only one of them has.
count_answer <- function(fit, thetas, default, model, findings = list()) {
  problem <- fit$problem
  fits <- fit$fits
  table <- coefficient_table(fits, unlist(unname(problem$aliased)))
  sinks <- fits[[1]]$sinks
  table$coef[colnames(problem$x$count)[sinks != 0]] <- Inf * sinks[sinks != 0]
  n <- sum(problem$weights > 0)
  fitted <- count_forecast(fits, problem)$mean
  values <- fit_quantities(table$coef, table$se, total_of(fits), count_df(problem), n, fitted,
                           if (problem$method == "negbin") length(problem$y) else n)
  open <- c(list(open_cells(fits, table$open, is.na(fitted), reason = limit_reason(fit))),
            lapply(seq_along(thetas), function(k) open_theta(fits[[k]], names(thetas[[k]]))))
  notes <- if (!is.null(fit$failure)) {
    dropped <- names(which(unlist(unname(problem$aliased))))
    c(paste0("R's default call fails (", trimws(fit$failure), "), so its likelihood was maximised ",
             "from another start."),
      if (length(dropped)) paste0("R's side left out the aliased ", toString(dropped), "."))
  }
  answer(c(values, do.call(c, thetas)), call_text(problem$call), default, problem$rows, open,
         findings, notes, model = model,
         objective = objective(values$loglik, all_converged(fits),
                               if (!is.null(fit$start)) total_of(fits, "at_start")))
}

limit_reason <- function(fit) {
  first <- fit$fits[[1]]
  if (fit$problem$method == "zeroinfl" && all(first$parts[[2]]$pinned[first$weights > 0] < 0) &&
        !any(first$parts[[2]]$pinned > 0)) {
    "No inflation: R's likelihood is highest with no extra zeros at all"
  } else if (first$theta == 0) {
    "R's likelihood goes on rising as theta and the count part's mean fall to 0 together"
  }
}

open_theta <- function(fit, quantities) {
  if (!length(quantities) || !theta_is_open(fit)) return(NULL)
  reason <- if (fit$theta == Inf) {
    "goes on rising as %s grows: there is no overdispersion, and the fit is the Poisson limit."
  } else if (fit$theta == 0) {
    "is highest as %s falls to 0, where the positive counts follow a logarithmic series."
  } else {
    "does not fix %s."
  }
  wholly_undetermined(paste("R's likelihood", sprintf(reason, quantities[1])), quantities)
}

# zeroinfl and hurdle. pscl estimates log(theta) jointly with the coefficients.
two_part_answer <- function(problem, data, start) {
  fit <- converge_count(problem, data, start)
  fits <- fit$fits
  described <- function(theta, errors) {
    list(if (problem$dist == "negbin") {
      list(theta = theta[[1]], se_theta = theta[[1]] * errors[[1]], se_log_theta = errors[[1]])
    }, if (problem$zero_dist == "negbin") {
      list(theta_zero = theta[[length(theta)]], se_log_theta_zero = errors[[length(errors)]])
    })[seq_along(fits)]
  }
  thetas <- described(lapply(fits, `[[`, "theta"), lapply(fits, function(each) {
    if (theta_is_open(each)) NA_real_ else sqrt(utils::tail(diag(each$covariance), 1))
  }))
  model <- fit$model
  default <- if (!is.null(model)) {
    c(default_quantities(model, model$n), do.call(c, described(model$theta, model$SE.logtheta)))
  }
  result <- count_answer(fit, thetas, default, model)
  result$approximations <- list(approximation(
    "pscl's standard errors come from a numeric Hessian.",
    c(WALD_QUANTITIES, grep("^se_", names(result$values), value = TRUE))
  ))
  if (length(result$undetermined)) return(result)

  # At an ordinary maximum, pscl itself gives the likelihood and the fitted values there.
  coef <- replace(result$values$coef, is.na(result$values$coef), 0)
  owner <- pmin(rep(1:2, lengths(problem$aliased)), length(fits))
  optimum <- lapply(seq_along(fits), function(k) c(coef[owner == k], fits[[k]]$extra))
  result$model <- pscl_at(problem$call, data, optimum)
  kept <- which(!unlist(problem$aliased))
  result$model$vcov[] <- NA
  result$model$vcov[kept, kept] <- block_diagonal(lapply(fits, function(each) {
    coefficients <- seq_len(length(each$open) - length(each$extra))
    each$covariance[coefficients, coefficients, drop = FALSE]
  }))
  result$values$loglik <- as.numeric(result$model$loglik)
  result$values$fitted <- as.vector(result$model$fitted.values)
  if (is.null(default)) return(result)
  # An error that pscl misses by over 1% must be borne out by the curvature of pscl's own likelihood.
  error <- replace(abs(default$se / result$values$se - 1), is.nan(default$se), Inf)[kept]
  if (isTRUE(max(error) > 0.01)) {
    worst <- kept[which.max(error)]
    k <- owner[worst]
    own <- kept[owner[kept] == k]
    moved <- c(match(own, which(owner == k)), sum(owner == k) + seq_along(fits[[k]]$extra))
    move <- 0.003 * fits[[k]]$covariance[, match(worst, own)] / result$values$se[[worst]]
    fall <- sum(vapply(c(-1, 1), function(side) {
      optimum[[k]][moved] <- optimum[[k]][moved] + side * move
      result$values$loglik - as.numeric(pscl_at(problem$call, data, optimum)$loglik)
    }, 0))
    if (!isTRUE(abs(fall / 0.003^2 - 1) < 0.01)) return(replace(result, "approximations", list(list())))
  }
  result$findings <- hessian_finding(result$values, default)
  result
}

hessian_finding <- function(values, default) {
  ratio <- default$se / values$se
  error <- replace(abs(ratio - 1), is.nan(default$se), Inf)
  worst <- which.max(error)
  same_estimates <- isTRUE(all(abs(default$coef - values$coef) < 0.01 * values$se))
  if (!same_estimates || !isTRUE(error[worst] > 0.01)) return(list())
  list(finding("r-standard-errors", sprintf(paste(
    "pscl's numeric Hessian gives %.4g as the standard error of %s, where the exact one is %.4g.",
    "Centring and scaling the predictors cures it."
  ), default$se[worst], names(worst), values$se[worst])))
}
