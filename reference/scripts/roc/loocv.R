include("roc/held_out")

# `held` and `ridge` are not options of the method. They imitate code that predicts the rows it was
# fitted to, and code that penalises the slopes, so that a difference from either can be explained.
run_loocv <- function(data, formula, link = "logit", threshold = 0.5, held = TRUE, ridge = NULL) {
  call <- regression_call(quote(glm), formula, family = family_call("binomial", link))
  model <- eval(call, list(data = data))
  x <- stats::model.matrix(model)
  y <- unname(model$y)
  offset <- model_offset(model)
  apparent <- binomial_fit(spanning_columns(x), y, offset, model$family)$eta
  eta <- if (held) held_out(x, y, offset, model$family) else apparent
  if (!is.null(ridge)) eta <- vapply(seq_along(y), function(row) {
    model$prior.weights[row] <- 0
    penalised_fit(model, c(0, ridge))$eta[[row]]
  }, 0)
  eta <- without_noise(eta)
  predictions <- ifelse(is.finite(eta), model$family$linkinv(eta), as.numeric(eta > 0))
  # A balanced cell predicts the threshold itself, and rounding must not decide its class.
  counts <- confusion_counts(y, predictions > threshold + 1e-9)
  summaries <- c(
    list(auc = held_out_area(y, eta), brier = mean((predictions - y)^2),
         confusion = matrix(counts[c("tn", "fp", "fn", "tp")], 2, dimnames = list(0:1, 0:1))),
    confusion_rates(counts)
  )
  fold <- call
  fold$data <- quote(data[-i, ])
  answer(
    c(list(n = length(y), predictions = predictions, apparent_auc = held_out_area(y, apparent)),
      summaries),
    sprintf('sapply(seq_len(nrow(data)), function(i) predict(%s, data[i, ], type = "response"))',
            call_text(fold)),
    rows = rows_used(model$model, data),
    undetermined = list(if (anyNA(eta)) do.call(undetermined, c(
      list("Separation: without some rows, the others can put them on either side.",
           predictions = is.na(eta)),
      lapply(summaries, function(value) TRUE)
    )))
  )
}
