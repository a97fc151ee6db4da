include("htests/samples")

run_kruskal <- function(data, formula) {
  formula <- numeric_formula(data, formula)
  made <- run_code(data, call("<-", quote(samples), samples_code(formula)),
                   test = samples_call(quote(kruskal.test), formula))
  values <- read_kruskal(made)
  answer(values, made, undetermined = list(open_statistic(values, "All ranks are tied.")))
}

read_kruskal <- function(made) {
  c(list(n = sum(lengths(made$samples))), quantities(made$test)[c("statistic", "df", "p")])
}
