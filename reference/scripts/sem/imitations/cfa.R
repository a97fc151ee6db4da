# Other programs' information matrix and likelihood, which lavaan has as options.

imitate_cfa <- function(data, model, ..., information = NULL, likelihood = NULL, start = NULL) {
  call <- with_options(cfa_call(...), information = information, likelihood = likelihood)
  cfa_answer(data, model, call, start)
}
