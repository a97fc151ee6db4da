# Other programs' information matrix, likelihood and divisor, which lavaan has as options.

imitate_cfa <- function(...) cfa_imitation(...)

cfa_imitation <- function(data, model, ..., information = NULL, likelihood = NULL,
                          sample_cov_rescale = NULL, start = NULL) {
  call <- with_options(cfa_call(...), information = information, likelihood = likelihood,
                       sample_cov_rescale = sample_cov_rescale)
  cfa_answer(data, model, call, start)
}
