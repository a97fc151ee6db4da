include("htests/samples")

run_shapiro <- function(data, x) {
  samples <- read_samples(data, NULL, x, NULL, FALSE)
  test <- stats::shapiro.test(samples$values[[1]])
  answer(list(n = length(samples$values[[1]]), statistic = unname(test$statistic),
              p = test$p.value),
         call_with(quote(shapiro.test), samples$arguments, list(), list()))
}
