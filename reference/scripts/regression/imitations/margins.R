include("regression/imitations/observed")

imitate_margins <- function(data, ..., information = "expected") {
  observed <- function(result, dispersion = NULL, ...) {
    model <- result$model
    if (identical(dispersion, "deviance")) dispersion <- model$deviance / model$df.residual
    observed_covariance(result, summary(model, dispersion = dispersion)$dispersion, ...)
  }
  run_margins(data, ..., .covariance = if (information == "observed") observed)
}
