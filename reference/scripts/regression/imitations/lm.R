include("regression/imitations/pseudo_inverse")

# `centre` says whether the total sum of squares is taken about the mean. lm goes by the formula.
imitate_lm <- function(data, ..., centre = NULL, pseudo_inverse = FALSE) {
  result <- run_lm(data, ...)
  if (pseudo_inverse) result <- with_shortest_coef(result)
  if (is.null(centre)) return(result)
  model <- result$model
  y <- model$fitted.values + model$residuals
  w <- if (is.null(model$weights)) rep(1, length(y)) else model$weights
  left <- stats::deviance(model) / sum(w * (y - centre * stats::weighted.mean(y, w))^2)
  df <- c(model$rank - centre, model$df.residual)
  values <- list(r_squared = 1 - left, adj_r_squared = 1 - left * sum(df) / df[2])
  if (df[1] > 0 && is.null(list(...)$vcov)) {
    f <- (1 / left - 1) * df[2] / df[1]
    values[F_TEST] <- list(f, stats::pf(f, df[1], df[2], lower.tail = FALSE))
  }
  with_formulas(result, values)
}
