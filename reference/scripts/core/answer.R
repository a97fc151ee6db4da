include("core/code")
include("core/formulas")

# What every method's script returns.
#
# values        the quantities by name, converged where the method is optimised
# call          what run_code() made. read_<method>() must take the package's quantities from it alone
# default       those quantities, where `values` are not just they. A value is then credited to the
#               "package" if it is the same, to a "formula" of ours if it has no default, and else
#               to the package at a "converged" optimum
# formulas      the values that have a default, but come from a formula of ours
# converged     the values that have none, as when the plain call fails, but are the package's output
# rows          the numbers of the data's rows that were used
# undetermined  a list of undetermined(): cells that the data do not fix, on R's own evidence
# findings      a list of finding(): faults of R's default that the script has demonstrated
# notes         sentences for the report, such as what was dropped or only sampled
# objective     for a script that takes `start`: see objective()
# model         the package's fitted object, for scripts that build on this one; it stays in R
#
# A quantity whose `default` is not its value cannot agree unless something accounts for the gap: a
# finding, a rise in `loglik` (which must be the package's own on both sides), or one of these.
#
# objectives      the package's objective at `default` and at `values`, where that is not `loglik`.
#                 It is maximised, and of the size of a log-likelihood. NA proves nothing
# approximations  a list of approximation()
answer <- function(values, call, default = NULL, rows = NULL, undetermined = list(),
                   findings = list(), notes = character(), objective = NULL, model = NULL,
                   objectives = NULL, approximations = list(), formulas = NULL, converged = NULL) {
  present <- function(items) Filter(Negate(is.null), items)
  values <- present(values)
  same <- Filter(function(name) identical(values[[name]], default[[name]]), names(values))
  sources <- lapply(stats::setNames(nm = names(values)), function(name) {
    if (name %in% formulas) return("formula")
    if (is.null(default) || name %in% same) return("package")
    if (name %in% converged || !is.null(default[[name]])) "converged" else "formula"
  })
  list(values = values, call = call, default = present(default), rows = rows,
       sources = if (is.environment(call)) sources,
       undetermined = unname(present(undetermined)), findings = unname(present(findings)),
       notes = as.list(unname(notes)), objective = objective, model = model,
       objectives = objectives, approximations = unname(present(approximations)))
}

# Quantities that the package computes only to a relative error of `within`, even at the optimum.
# An error counts as 1 at most.
approximation <- function(reason, quantities, within = 1) {
  list(reason = reason, quantities = as.list(quantities), within = within)
}

# The quantities that rest on the coefficients' standard errors, in any method that has them.
WALD_QUANTITIES <- c("se", "p", "wald_ci")

# Each argument after the reason names a quantity and picks its cells: TRUE for all, labels for
# some rows, or a logical vector or matrix of the quantity's shape.
undetermined <- function(reason, ...) list(reason = reason, cells = list(...))

# Every cell of the named quantities.
wholly_undetermined <- function(reason, quantities) {
  list(reason = reason, cells = sapply(quantities, function(name) TRUE, simplify = FALSE))
}

# `code` is one of the harness's cause codes, such as "r-standard-errors".
finding <- function(code, text) list(code = code, text = text)

# `value` is the log-likelihood (or whatever is maximised) at `values`, and `converged` says that
# its gradient vanishes there. `at_start` is the same objective at the `start` that was passed.
objective <- function(value, converged, at_start = NULL) {
  list(value = as.numeric(value), converged = isTRUE(converged), at_start = at_start)
}

# Runs a model given as list(method = "hurdle", formula = ..., ...) and returns its answer().
run_model <- function(model, data, ...) {
  run <- get(paste0("run_", model$method), mode = "function")
  do.call(run, c(list(data = quote(data)), model[names(model) != "method"], list(...)))
}

# What the harness says of its use for a method's answer, so that the script may skip costly work:
#
# wanted       the quantities that Python gave
# definitions  the names of the library's definitions, which it will apply to the answer
# rerun        TRUE in a search for a cause, which needs no `default`
hint <- function(method, name) {
  hints <- getOption("rparity.hints")
  if (identical(hints$method, method)) unlist(hints[[name]])
}

is_wanted <- function(method, quantities) {
  is.null(wanted <- hint(method, "wanted")) || any(quantities %in% wanted)
}

# Runs a method for the harness, which may add `start`. For a convention that sets an option which
# the method does not have, it adds <family>/imitations/<method>.R, and so imitate_<method>().
run_for_harness <- function(data, method, options, ..., hints = NULL) {
  base::options(rparity.hints = c(list(method = method), hints))
  on.exit(base::options(rparity.hints = NULL))  # Without fork, a changed option costs a new R.
  # A method may have an option of its own called "method", so the two are never in one list.
  run <- get0(paste0("imitate_", method), ifnotfound = get(paste0("run_", method)))
  prepared <- prepare_formulas(data, formulas_in(options))
  data <- prepared$data
  if (!"subset" %in% names(formals(run))) options <- fold_subsets(options)
  result <- do.call(run, c(list(data = quote(data)), options, list(...)))
  if (is.environment(made <- result$call)) {
    result$call <- c(prepared$.code, shown_code(made))
    result$printing <- printing_code(made)
  }
  result$model <- NULL
  result
}
