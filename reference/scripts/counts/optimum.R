# Gives a polished fit back to its package, so that the figures which are compared are the package's.

include("counts/models")
include("readers/negbin")
include("readers/hurdle")

# The package's own object at converge_count()'s optimum. NULL if that is no ordinary maximum, or if
# the package fails there.
model_at_optimum <- function(fit) {
  problem <- fit$problem
  fits <- fit$fits
  at_limit <- function(each) any(each$open) || each$separated
  if (!all_converged(fits) || any(vapply(fits, at_limit, NA)) ||
        length(unlist(lapply(fits, `[[`, "estimate"))) < count_df(problem)) {
    return(NULL)
  }
  optimum <- parameters_by_turn(fit)
  tryCatch(error = function(failure) NULL, suppressWarnings(switch(
    problem$method,
    poisson = restart_glm(fit$model, optimum[[1]]),
    negbin = restart_glm_nb(problem$call, fit$made$data, utils::head(optimum[[1]], -1), fits[[1]]$theta),
    pscl_at(problem$call, fit$made$data, optimum, hessian_steps(fit))
  )))
}

# For each fit, its coefficients with 0 for the aliased ones, and then any log(theta).
parameters_by_turn <- function(fit) {
  coef <- coefficient_table(fit$fits, unlist(unname(fit$problem$aliased)))$coef
  Map(function(each, turn) c(replace(coef, is.na(coef), 0)[turns(fit) == turn], each$extra),
      fit$fits, seq_along(fit$fits))
}

# For each coefficient, the number of the fit that has it.
turns <- function(fit) {
  sizes <- lengths(fit$problem$aliased)
  pmin(rep(seq_along(sizes), sizes), length(fit$fits))
}

# pscl's default step of 0.001 ignores a column's units. With aliased columns it has no Hessian.
hessian_steps <- function(fit) {
  if (any(unlist(fit$problem$aliased))) return(NULL)
  largest <- unlist(lapply(fit$problem$x, function(x) apply(abs(x), 2, max)), use.names = FALSE)
  Map(function(each, turn) c(1e-5 / largest[turns(fit) == turn], rep(3e-5, length(each$extra))),
      fit$fits, seq_along(fit$fits))
}

# glm.nb has no option for the tolerance of theta.ml, so a copy of it is given a tight one.
restart_glm_nb <- function(call, data, coef, theta) {
  fitter <- MASS::glm.nb
  environment(fitter) <- list2env(parent = environment(fitter), list(
    theta.ml = function(..., eps) MASS::theta.ml(..., eps = 1e-10 * theta)
  ))
  call[[1]] <- quote(fitter)
  call[c("start", "init.theta")] <- list(unname(coef), theta)
  eval(call, list(data = data, fitter = fitter), globalenv())
}

# Those of the package's quantities, `own`, that confirm our `values` to 8 digits. The package loses
# more than that to nearly collinear columns, and then our formulas stand. `scales` gives the size
# of quantities that may be near 0.
confirmed_quantities <- function(own, values, scales = list()) {
  confirms <- function(name) {
    ours <- values[[name]]
    size <- if (is.null(scales[[name]])) abs(ours) else pmax(abs(ours), scales[[name]])
    length(own[[name]]) == length(ours) && all(is.na(own[[name]]) == is.na(ours)) &&
      all(abs(own[[name]] - ours) <= 1e-8 * size, na.rm = TRUE)
  }
  confirmed <- Filter(confirms, intersect(names(values), names(own)))
  # A small p-value magnifies the error of its statistic.
  if (all(c("coef", "se") %in% confirmed)) {
    confirmed <- union(confirmed, intersect("p", names(own)))
  }
  own[confirmed]
}

# answer(), with the package's `own` quantities in place of our `values`, and the rest declared ours.
answer_with <- function(own, values, made, default, ...) {
  counts <- confirmed_quantities(default[intersect(c("n", "df", "observed_counts"), names(default))],
                                 values)
  own[names(counts)] <- counts
  answer(replace(values, names(own), own), made, as.list(default[names(default) %in% names(values)]),
         formulas = setdiff(names(values), names(own)), converged = names(own), ...)
}
