include("htests/samples")

run_ks <- function(data, formula = NULL, x = NULL, y = NULL, distribution = "norm", parameters = NULL,
                   alternative = NULL, exact = NULL, lilliefors = FALSE) {
  made <- run_code(data, numbers_code(data, c(x, y)),
                   call("<-", quote(samples), samples_code(numeric_formula(data, formula), x, y)))
  if (lilliefors) {
    run_code(made, test = quote(nortest::lillie.test(samples[[1]])))
    return(answer(read_ks(made), made))
  }
  sizes <- unname(lengths(made$samples))
  against <- if (length(sizes) == 2) quote(samples[[2]]) else c(paste0("p", distribution), as.list(parameters))
  test_call <- function(exact) {
    with_options(as.call(c(quote(ks.test), quote(samples[[1]]), against)), alternative = alternative, exact = exact)
  }
  # Far in the tail R's exact test takes minutes, and then subtracts from 1.
  tail <- if (length(sizes) == 1) suppressWarnings(far_tail(eval(test_call(FALSE), made), sizes))
  too_slow <- isTRUE(exact) && !is.null(tail) && sizes >= 100
  run_code(made, test = test_call(if (!too_slow) exact))
  default <- values <- read_ks(made)
  if (too_slow) return(answer(replace(values, "p", tail), made, default[c("n", "statistic")]))
  if (grepl("Exact", made$test$method)) {
    values$p <- c(tail, values$p)[[1]]
  } else if (made$test$alternative == "two-sided") {
    values$p <- kolmogorov_tail(values$statistic / sqrt(sum(1 / sizes)))
  }
  answer(values, made, default, formulas = if (!identical(values$p, default$p)) "p", approximations = list(approximation(
    "ks.test cuts its series short, and loses the digits of a very small p-value. The value shown keeps them.",
    "p", within = min(1, 1e-4 + 1e-13 / values$p)
  )))
}

read_ks <- function(made) c(list(n = sum(lengths(made$samples))), quantities(made$test)[c("statistic", "p")])

# Birnbaum and Tingey's (1951) one-sided tail, if it is so small that doubling it is good to 12 digits.
far_tail <- function(test, n) {
  d <- unname(test$statistic)
  if (n * d^2 < 4.6) return(NULL)
  j <- 0:floor(n * (1 - d))
  terms <- lchoose(n, j) + (n - j) * log(pmax(1 - d - j / n, 0)) + (j - 1) * log(d + j / n)
  d * sum(exp(terms)) * (1 + (test$alternative == "two-sided"))
}

kolmogorov_tail <- function(x, k = 1:100) if (x < 0.1) 1 else min(1, 2 * sum((-1)^(k - 1) * exp(-2 * k^2 * x^2)))
