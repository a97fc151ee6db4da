include("htests/samples")

run_ttest <- function(data, formula = NULL, x = NULL, y = NULL, paired = NULL, alternative = NULL,
                      mu = NULL, var_equal = NULL, conf_level = NULL) {
  made <- run_code(
    data,
    test = samples_call(quote(t.test), formula, x, y, paired, alternative = alternative, mu = mu,
                        var_equal = var_equal, conf_level = conf_level),
    call("<-", quote(samples), samples_code(formula, x, y, paired)),
    means = quote(sapply(samples, mean))
  )
  answer(read_ttest(made), made)
}

read_ttest <- function(made) {
  c(list(n = sample_size(made$samples, made$test), means = made$means),
    quantities(made$test)[c("statistic", "df", "p", "estimate", "se", "conf_int")])
}
