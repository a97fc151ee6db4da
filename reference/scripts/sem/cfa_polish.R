# Takes a lavaan fit to convergence. nlminb leaves it at about six digits, whatever its controls.

include("core/polish")
include("readers/lavaan")

# The parameter table without its constraints and definitions.
cfa_table <- function(fit) {
  table <- lavaan::parTable(fit)
  table[!table$op %in% c("==", ":="), ]
}

# The free rows as `offset + basis %*% x`, where x are those of them that are numbered in `own`.
cfa_linear <- function(fit) {
  table <- lavaan::parTable(fit)
  size <- sum(table$free > 0)
  if (any(table$op %in% c("<", ">")) || length(fit@Model@ceq.nonlinear.idx)) {
    stop("only linear equality constraints are supported. Give your own R function.", call. = FALSE)
  }
  linear <- list(basis = diag(size), offset = numeric(size), own = seq_len(size))
  if (!"==" %in% table$op) return(linear)
  constants <- fit@Model@ceq.function(linear$offset)
  slopes <- matrix(apply(linear$basis, 2, fit@Model@ceq.function) - constants, ncol = size)
  factored <- qr(slopes)
  solved <- factored$pivot[seq_len(factored$rank)]
  own <- setdiff(linear$own, solved)
  solution <- -qr.coef(factored, cbind(constants, slopes[, own, drop = FALSE]))[solved, , drop = FALSE]
  linear$basis[solved, own] <- solution[, -1] * (abs(solution[, -1]) > 1e-14)
  list(basis = linear$basis[, own, drop = FALSE], own = own,
       offset = replace(linear$offset, solved, solution[, 1]))
}

cfa_expanded <- function(linear, x) drop(linear$offset + linear$basis %*% x)

# The x whose free rows are nearest to `values`, which may break the constraints.
cfa_nearest <- function(linear, values) {
  x <- values[linear$own]
  if (length(x) == length(values) || !length(x)) return(x)
  x + qr.solve(linear$basis, values - cfa_expanded(linear, x))
}

# An unfitted lavaan model at the table's estimates, with the table's free rows all distinct.
cfa_unconstrained <- function(fit, table, ...) {
  table <- table[c("lhs", "op", "rhs", "block", "group", "free", "exo", "est")]
  table$free[table$free > 0] <- seq_len(sum(table$free > 0))
  table$id <- seq_len(nrow(table))
  table$ustart <- table$est
  table$est <- NULL
  options <- utils::modifyList(lavaan::lavInspect(fit, "options"), list(
    do.fit = FALSE, se = "none", test = "none", baseline = FALSE, check.start = FALSE,
    check.post = FALSE, start = "default"
  ))
  suppressWarnings(lavaan::lavaan(table, slotOptions = options, slotSampleStats = fit@SampleStats,
                                  slotData = fit@Data, sloth1 = fit@h1, ...))
}

# lavaan's discrepancy, and its gradient, as functions of the free rows of an unconstrained model.
cfa_discrepancy <- function(model) {
  lavaan <- asNamespace("lavaan")
  if (!is.null(lavaan$lav_export_estimation)) {
    exported <- lavaan::lav_export_estimation(model)
    return(list(value = function(x) exported$objective_function(x, model),
                gradient = function(x) exported$gradient_function(x, model)))
  }
  at <- function(f, ...) function(x) {
    f(lavaan::lav_model_set_parameters(model@Model, x), lavsamplestats = model@SampleStats,
      lavdata = model@Data, ...)
  }
  # With missing values each group's part of the gradient is weighted already.
  list(value = at(lavaan$lav_model_objective),
       gradient = at(lavaan$lav_model_gradient, group.weight = !model@SampleStats@missing.flag))
}

# lavaan's expected information for the whole sample.
cfa_information <- function(model) {
  unclass(lavaan::lavInspect(model, "information.expected")) * lavaan::lavInspect(model, "ntotal")
}

# The eigenvalues of an information matrix scaled to unit diagonal, and directions for each.
cfa_axes <- function(information) {
  scale <- sqrt(pmax(abs(diag(information)), 1e-300))
  axes <- eigen(information / tcrossprod(scale), symmetric = TRUE)
  list(values = axes$values, unit = axes$vectors, vectors = axes$vectors / scale)
}

# The table near lavaan's starting values, but with no covariance at zero and no two values alike.
cfa_jittered <- function(table, linear) {
  free <- table$free > 0
  variance <- function(name) {
    abs(table$start[match(paste0(name, "~~", name), paste0(table$lhs, table$op, table$rhs))])
  }
  size <- ifelse(table$op == "~~", sqrt(variance(table$lhs) * variance(table$rhs)), table$start)
  size <- ifelse(table$op == "~", sqrt(variance(table$lhs) / variance(table$rhs)), size)
  jittered <- table$start + 0.05 * size * cos(table$free)
  table$est[free] <- cfa_expanded(linear, cfa_nearest(linear, jittered[free]))
  table
}

# Maximises from the fit's estimates, or from Python's `start`. Returns the parameter `table` at the
# optimum, the labels that are `open` there, and the `least` eigenvalue of the scaled information.
# For least squares, `loglik` is minus half the test statistic.
cfa_polish <- function(fit, start = NULL, table = cfa_table(fit)) {
  free <- table$free > 0
  linear <- cfa_linear(fit)
  usual <- cfa_nearest(linear, table$est[free])
  given <- unlist(start$coef)[lavaan_labels(table)[free]]
  restarted <- is.numeric(given) && all(is.finite(given))
  x <- if (restarted) cfa_nearest(linear, unname(given)) else usual
  table$est[free] <- cfa_expanded(linear, x)
  model <- cfa_unconstrained(fit, table)
  discrepancy <- cfa_discrepancy(model)
  n <- lavaan::lavInspect(fit, "ntotal")
  objective <- function(x) -n * as.numeric(discrepancy$value(cfa_expanded(linear, x)))
  gradient <- function(x) tryCatch(
    -n * crossprod(linear$basis, as.numeric(discrepancy$gradient(cfa_expanded(linear, x)))),
    error = function(e) NA * x
  )
  tied <- function(information) crossprod(linear$basis, information %*% linear$basis)
  at_start <- objective(x)
  optimum <- list(converged = !length(x))
  open <- logical(length(x))
  least <- 1
  # From a poor start the information there is a poor basis, so the search is repeated.
  for (round in seq_len(if (length(x)) 3 else 0)) {
    axes <- tryCatch(cfa_axes(tied(cfa_information(model))), error = function(e) NULL)
    if (is.null(axes)) break
    least <- min(axes$values)
    flat <- axes$values < 1e-10
    open <- rowSums(axes$unit[, flat, drop = FALSE]^2) > 1e-12
    basis <- t(t(axes$vectors[, !flat, drop = FALSE]) / sqrt(axes$values[!flat]))
    optimum <- suppressWarnings(polish(x, objective, gradient, basis, maxit = 25))
    settled <- optimum$value - objective(x) < 1e-4
    x <- optimum$estimate
    table$est[free] <- cfa_expanded(linear, x)
    optimum$converged <- optimum$converged && !ncol(optimum$flat)
    if (!is.finite(optimum$value) || (optimum$converged && settled)) break
    model <- cfa_unconstrained(fit, table)
  }
  # A direction that is flat here but not elsewhere is one along which the estimates run off.
  if (any(open) && optimum$converged) {
    elsewhere <- cfa_axes(tied(cfa_information(cfa_unconstrained(fit, cfa_jittered(table, linear)))))
    optimum$converged <- sum(flat) <= sum(elsewhere$values < 1e-10)
  }
  # The discrepancy differs from the log-likelihood by a constant, which any one point gives.
  categorical <- lavaan::lavInspect(fit, "categorical")
  constant <- if (categorical) 0 else model@loglik$loglik - objective(lavaan::coef(model)[linear$own])
  list(table = table, linear = linear, converged = optimum$converged, least = least,
       open = lavaan_labels(table)[free][abs(linear$basis) %*% open > 0],
       loglik = constant + objective(x), loglik_at_start = if (restarted) constant + at_start,
       objectives = if (categorical) c(objective(usual), objective(x)))
}

# lavaan's optimiser loses its way when variances differ by orders of magnitude, unless told so.
cfa_second_try <- function(optimum, refit) {
  again <- tryCatch(cfa_polish(refit(optim.parscale = "standardized", se = "none", test = "none")),
                    error = function(e) optimum)
  if (again$converged && !isTRUE(again$loglik < optimum$loglik - 1e-6)) again else optimum
}

# Hands the estimates back to lavaan, with the saturated model of incomplete data converged too.
cfa_at <- function(optimum, refit) {
  if (!optimum$converged) return(NULL)
  em <- cfa_known_options(em.h1.args = list(tol = 1e-13, max_iter = 5000), em.h1.tol = 1e-13,
                          em.h1.iter.max = 5000)
  fixed <- list(start = optimum$table, optim.method = "none", optim.force.converged = TRUE,
                check.start = FALSE, check.gradient = FALSE)
  fit <- do.call(refit, c(fixed, em, baseline = FALSE))
  # lavaan 0.6 would start the baseline model at these residual variances, and stop short or fail.
  fit@Options$start <- "default"
  fit
}
