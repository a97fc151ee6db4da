# Kaiser's rule, the optimal coordinates of Raiche et al. (2013), and Horn's parallel analysis.
include("multivariate/loadings")

run_retention <- function(data, columns = NULL, iterations = 100, quantile = 0.95,
                          use = "pairwise", seed = 1) {
  x <- factor_sample(data, columns, use)$x
  eigenvalues <- function(r) eigen(r, symmetric = TRUE, only.values = TRUE)$values
  values <- eigenvalues(cor(x, use = "pairwise"))
  p <- length(values)

  set.seed(seed)
  null <- replicate(iterations, eigenvalues(cov2cor(bartlett_wishart(nrow(x) - 1, p))))
  simulated <- apply(null, 1, stats::quantile, quantile, names = FALSE)

  # The line through the next eigenvalue and the last, at each position.
  predicted <- vapply(seq_len(p), function(i) {
    if (i > p - 2) return(NA_real_)
    slope <- (values[p] - values[i + 1]) / (p - (i + 1))
    values[i + 1] - slope
  }, 0)
  leading <- function(passes) match(FALSE, c(passes %in% TRUE, FALSE)) - 1
  tie <- 1e-10
  answer(
    list(n = nrow(x), values = values, predicted = predicted, simulated = simulated,
         simulated_mean = rowMeans(null), kaiser = leading(values > 1 + tie),
         optimal_coordinates = leading(values > 1 + tie & values >= predicted - tie),
         parallel = leading(values > simulated + tie)),
    c(columns_text(columns, use == "complete"), 'eigen(cor(x, use = "pairwise"))$values')
  )
}

# The cross-products of p independent standard normal variables, by Bartlett's decomposition.
bartlett_wishart <- function(df, p) {
  rank <- min(df, p)
  root <- matrix(rnorm(p * rank), p, rank)
  root[upper.tri(root)] <- 0
  diag(root) <- sqrt(qchisq(runif(rank), df + 1 - seq_len(rank)))
  tcrossprod(root)
}
