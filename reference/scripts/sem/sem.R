# Structural equation models by lavaan::sem, which differs from lavaan::cfa in name alone.

include("sem/cfa")

run_sem <- function(data, model, ..., start = NULL) {
  cfa_answer(data, model, cfa_call(..., fitter = quote(lavaan::sem)), start)
}

read_sem <- function(made) read_cfa(made)
