# Takes a lavaan fit to convergence. nlminb leaves it at about six digits, whatever its controls.

include("core/polish")
include("readers/lavaan")

# The parameter table without its equality constraints. `tie` numbers the distinct free parameters.
cfa_table <- function(fit) {
  table <- lavaan::parTable(fit)
  equal <- table[table$op == "==" & table$lhs %in% table$plabel, ]
  table <- table[table$op != "==", ]
  tie <- table$free
  for (i in seq_len(nrow(equal))) {
    joined <- tie[match(c(equal$lhs[i], equal$rhs[i]), table$plabel)]
    tie[tie %in% joined] <- min(joined)
  }
  table$tie <- match(tie, setdiff(tie, 0), nomatch = 0)
  table
}

# An unfitted lavaan model at the table's estimates, with the table's free rows all distinct.
cfa_unconstrained <- function(fit, table) {
  table <- table[c("lhs", "op", "rhs", "block", "group", "free", "est")]
  table$free[table$free > 0] <- seq_len(sum(table$free > 0))
  table$id <- seq_len(nrow(table))
  table$ustart <- table$est
  table$est <- NULL
  options <- utils::modifyList(lavaan::lavInspect(fit, "options"), list(
    do.fit = FALSE, se = "none", test = "none", baseline = FALSE, check.start = FALSE,
    check.post = FALSE, start = "default"
  ))
  suppressWarnings(lavaan::lavaan(table, slotOptions = options, slotSampleStats = fit@SampleStats,
                                  slotData = fit@Data, sloth1 = fit@h1))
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
cfa_jittered <- function(table) {
  free <- table$free > 0
  variance <- function(name) {
    abs(table$start[match(paste0(name, "~~", name), paste0(table$lhs, table$op, table$rhs))])
  }
  size <- ifelse(table$op == "~~", sqrt(variance(table$lhs) * variance(table$rhs)), table$start)
  jittered <- table$start + 0.05 * size * cos(table$tie)
  table$est[free] <- stats::ave(jittered[free], table$tie[free])
  table
}

# Maximises from the fit's estimates, or from Python's `start`. Returns the parameter `table` at the
# optimum, the labels that are `open` there, and the `least` eigenvalue of the scaled information.
cfa_polish <- function(fit, start = NULL, table = cfa_table(fit)) {
  free <- table$free > 0
  tie <- table$tie[free]
  given <- unlist(start$coef)[lavaan_labels(table)[free]]
  restarted <- is.numeric(given) && all(is.finite(given))
  if (restarted) table$est[free] <- stats::ave(given, tie)
  model <- cfa_unconstrained(fit, table)
  discrepancy <- cfa_discrepancy(model)
  n <- lavaan::lavInspect(fit, "ntotal")
  objective <- function(x) -n * as.numeric(discrepancy$value(x[tie]))
  gradient <- function(x) {
    tryCatch(-n * rowsum(discrepancy$gradient(x[tie]), tie), error = function(e) NA * x)
  }
  tied <- function(information) rowsum(t(rowsum(information, tie)), tie)
  x <- table$est[free][!duplicated(tie)]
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
    table$est[free] <- x[tie]
    optimum$converged <- optimum$converged && !ncol(optimum$flat)
    if (!is.finite(optimum$value) || (optimum$converged && settled)) break
    model <- cfa_unconstrained(fit, table)
  }
  # A direction that is flat here but not elsewhere is one along which the estimates run off.
  if (any(open) && optimum$converged) {
    elsewhere <- cfa_axes(tied(cfa_information(cfa_unconstrained(fit, cfa_jittered(table)))))
    optimum$converged <- sum(flat) <= sum(elsewhere$values < 1e-10)
  }
  # The discrepancy differs from the log-likelihood by a constant, which any one point gives.
  constant <- model@loglik$loglik - objective(lavaan::coef(model)[!duplicated(tie)])
  list(table = table, converged = optimum$converged, open = lavaan_labels(table)[free][open[tie]],
       least = least, loglik = constant + objective(x),
       loglik_at_start = if (restarted) constant + at_start)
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
