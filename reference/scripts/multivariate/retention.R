# Kaiser's rule, the optimal coordinates of Raiche et al. (2013), and Horn's parallel analysis.
include("core/columns_matrix")

run_retention <- function(data, columns = NULL, iterations = 100, quantile = 0.95,
                          use = "pairwise", seed = 1) {
  made <- run_code(
    data, matrix_statement(data, columns, use == "complete"),
    values = quote(eigen(cor(x, use = "pairwise"), symmetric = TRUE, only.values = TRUE)$values),
    call("set.seed", seed),
    rules = bquote(retention_rules(values, nrow(x), iterations = .(iterations), level = .(quantile)))
  )
  answer(read_retention(made), made, formulas = names(made$rules))
}

read_retention <- function(made) c(list(n = nrow(made$x), values = made$values), made$rules)

retention_rules <- function(values, n, iterations, level) {
  p <- length(values)
  null <- replicate(iterations, {
    eigen(cov2cor(bartlett_wishart(n - 1, p)), symmetric = TRUE, only.values = TRUE)$values
  })
  simulated <- apply(null, 1, stats::quantile, level, names = FALSE)

  # The line through the next eigenvalue and the last, at each position.
  predicted <- vapply(seq_len(p), function(i) {
    if (i > p - 2) return(NA_real_)
    slope <- (values[p] - values[i + 1]) / (p - (i + 1))
    values[i + 1] - slope
  }, 0)
  leading <- function(passes) match(FALSE, c(passes %in% TRUE, FALSE)) - 1
  tie <- 1e-10
  list(predicted = predicted, simulated = simulated, simulated_mean = rowMeans(null),
       kaiser = leading(values > 1 + tie),
       optimal_coordinates = leading(values > 1 + tie & values >= predicted - tie),
       parallel = leading(values > simulated + tie))
}

# The cross-products of p independent standard normal variables, by Bartlett's decomposition.
bartlett_wishart <- function(df, p) {
  rank <- min(df, p)
  root <- matrix(rnorm(p * rank), p, rank)
  root[upper.tri(root)] <- 0
  diag(root) <- sqrt(qchisq(runif(rank), df + 1 - seq_len(rank)))
  tcrossprod(root)
}
