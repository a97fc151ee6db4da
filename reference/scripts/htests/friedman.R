include("htests/samples")

run_friedman <- function(data, columns) {
  made <- run_code(data, bquote(scores <- data.matrix(na.omit(data[.(unlist(columns))]))),
                   test = quote(friedman.test(scores)))
  default <- read_friedman(made)
  values <- c(default, list(kendall_w = default$statistic / default$n / default$df))
  answer(values, made, default, undetermined = list(open_statistic(values, "Each subject's values are all tied.")))
}

read_friedman <- function(made) {
  c(list(n = nrow(made$scores)), quantities(made$test)[c("statistic", "df", "p")])
}
