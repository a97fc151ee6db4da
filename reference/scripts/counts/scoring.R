# The scoring rules of Czado, Gneiting and Held (2009), written out from their definitions.

include("counts/optimum")

# The rows, likelihood and frequencies as the package gives them, laid out as score_counts()'s are.
package_frequencies <- function(model, expected = TRUE) {
  y <- model$y
  weights <- stats::weights(model)
  if (is.null(weights)) weights <- rep(1, length(y))
  labels <- c(seq(0L, max(y)), sprintf(">%.0f", max(y)))
  observed <- tapply(weights, factor(match(y, 0:max(y)), seq_along(labels)), sum, default = 0)
  list(n = sum(weights > 0), loglik = as.numeric(stats::logLik(model)),
       observed_counts = stats::setNames(as.vector(observed), labels),
       expected_counts = if (expected && has_probabilities(y)) {
         counts <- colSums(weights * pscl::predprob(model))
         stats::setNames(c(counts, max(sum(weights) - sum(counts), 0)), labels)
       })
}

# pscl::predprob fills a matrix with every row's probability of every count.
has_probabilities <- function(y) length(y) * max(y) < 1e7

# Scores a fit on a problem's rows, under each column of `weightings`. Gives for each column the
# `measures`, and the `observed` and `expected` frequencies of 0 to max(y) and of all counts above.
score_counts <- function(fits, problem, weightings) {
  forecast <- count_forecast(fits, problem)
  y <- problem$y
  # Rows of weight 0 play no part, even where their score is infinite.
  total <- function(rows) {
    apply(weightings, 2, function(w) colSums((w * rows)[w > 0, , drop = FALSE]))
  }
  summable <- !is.na(forecast$reach) & forecast$reach <= 1e7
  labels <- c(seq(0L, max(y)), sprintf(">%.0f", max(y)))
  expected <- matrix(0, length(labels), ncol(weightings), dimnames = list(labels, NULL))
  below <- squares <- ranked <- ifelse(summable, 0, NaN)
  common <- max(y, pmin(forecast$reach[summable], 1000))
  for (k in 0:common) {
    p <- exp(forecast$log_density(k))
    below <- below + p
    squares <- squares + p^2
    ranked <- ranked + (below - (y <= k))^2
    if (k <= max(y)) expected[k + 1, ] <- total(cbind(p))
  }
  # One wild forecast can reach into the millions, so each such tail is summed alone, in blocks.
  # Only a block's first probability is dnbinom's, which takes far longer than a ratio.
  block <- 5000
  for (i in which(summable & forecast$reach > common)) {
    alone <- count_forecast(fits, problem_rows(problem, i))
    for (first in seq(common, forecast$reach[i], by = block)) {
      p <- exp(alone$log_density(first) + cumsum(log(alone$ratio(first + seq_len(block) - 1))))
      ranked[i] <- ranked[i] + sum((below[i] + cumsum(p) - 1)^2)
      below[i] <- below[i] + sum(p)
      squares[i] <- squares[i] + sum(p^2)
    }
  }
  sizes <- colSums(weightings)
  expected[length(labels), ] <- pmax(sizes - colSums(expected), 0)
  observed <- 0 * expected
  observed[sort(unique(y)) + 1, ] <- rowsum(weightings, y)

  log_hit <- forecast$log_density(y)
  error <- (y - forecast$mean)^2
  # A forecast without variance is either infinitely good or infinitely bad.
  dss <- ifelse(forecast$variance > 0, error / forecast$variance + log(forecast$variance),
                ifelse(error < 0.5, -Inf, Inf))
  totals <- total(cbind(logs = -log_hit, qs = squares - 2 * exp(log_hit),
                        sphs = -exp(log_hit) / sqrt(squares), rps = ranked, dss = dss, ses = error))
  rmse <- sqrt(colMeans((observed - expected)^2))
  list(measures = rbind(sweep(totals, 2, sizes, "/"), rmse, loglik = -totals["logs", ]),
       observed = observed, expected = expected)
}

# Marks `quantities` when R cannot take a model that they rest on to its maximum.
unless_converged <- function(converged, quantities) {
  if (converged) list() else list(wholly_undetermined(NO_MAXIMUM, quantities))
}
