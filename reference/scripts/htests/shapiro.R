include("htests/samples")

run_shapiro <- function(data, x) {
  made <- run_code(data, numbers_code(data, x), bquote(x <- na.omit(.(column_call(x)))),
                   test = quote(shapiro.test(x)))
  answer(read_shapiro(made), made)
}

read_shapiro <- function(made) c(list(n = length(made$x)), quantities(made$test)[c("statistic", "p")])
