include("htests/tables")
include("readers/htest")

run_fisher <- function(data, x, y, alternative = NULL, weights = NULL) {
  made <- run_code(data, counts = table_call(c(x, y), weights),
                   test = r_call(fisher.test, quote(counts), alternative = alternative))
  answer(read_fisher(made), made)
}

read_fisher <- function(made) list(n = sum(made$counts), p = quantities(made$test)$p)
