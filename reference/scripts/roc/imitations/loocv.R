include("regression/imitations/ridge")

# `held = FALSE` imitates code that predicts the rows it was fitted to, and `ridge` code that
# penalises the slopes.
imitate_loocv <- function(data, ..., threshold = 0.5, held = TRUE, ridge = NULL) {
  result <- run_loocv(data, ..., threshold = threshold)
  model <- result$model
  made <- result$call
  eta <- apparent <- binomial_fit(spanning_columns(made$x), made$y, made$offset, model$family)$eta
  if (!is.null(ridge)) eta <- vapply(seq_along(eta), function(row) {
    model$prior.weights[row] <- 0
    penalised_fit(model, c(0, ridge))$eta[[row]]
  }, 0)
  result$undetermined <- list()
  with_formulas(result, loocv_quantities(made, eta, apparent, threshold))
}
