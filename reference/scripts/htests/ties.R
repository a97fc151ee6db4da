# Linear predictors that are this close differ only by rounding error.
predictor_noise <- 1e-8

# Makes neighbouring values equal where they differ by no more than their `noise`.
merge_ties <- function(values, noise = predictor_noise) {
  sorted <- order(values)
  noise <- rep_len(noise, length(values))[sorted]
  gap <- diff(values[sorted])
  starts <- c(TRUE, !is.nan(gap) & gap > pmax(noise[-1], noise[-length(noise)]))
  values[sorted] <- values[sorted][starts][cumsum(starts)]
  values
}
