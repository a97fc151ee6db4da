include("regression/binomial")
include("htests/ties")

# `df` is not an option of the method: it imitates code that counts degrees of freedom otherwise.
run_hosmer_lemeshow <- function(data, formula, bins = 10, link = "logit", df = NULL) {
  call <- regression_call(quote(glm), formula, family = family_call("binomial", link))
  model <- eval(call, list(data = data))
  result <- calibration_test(model, bins)
  if (!is.null(df)) {
    result$values$df <- df
    result$values$p <- stats::pchisq(result$values$statistic, df, lower.tail = FALSE)
  }
  answer(
    c(list(n = length(model$y), groups = result$groups), result$values),
    sprintf("performance::performance_hosmer(%s, n_bins = %d)", call_text(call), as.integer(bins)),
    package_hosmer(model, bins),
    undetermined = list(if (!is.null(result$reason)) {
      undetermined(result$reason, statistic = TRUE, df = TRUE, p = TRUE)
    }),
    notes = result$notes
  )
}

package_hosmer <- function(model, bins) {
  test <- try(performance::performance_hosmer(model, bins), silent = TRUE)
  if (is.list(test)) list(statistic = test$chisq, df = test$df, p = test$p.value)
}

# The test on converged risks, in which rounding error has split no tie.
calibration_test <- function(model, bins) {
  fit <- binomial_fit(spanning_columns(stats::model.matrix(model)), model$y, model_offset(model),
                      model$family)
  eta <- merge_ties(fit$eta)
  risk <- ifelse(is.finite(eta), model$family$linkinv(eta), eta > 0)
  cuts <- sort(eta)[1 + ((length(eta) - 1) * seq_len(bins - 1)) %/% bins]
  group <- as.integer(factor(findInterval(eta, cuts, left.open = TRUE)))
  groups <- rowsum(cbind(n = 1, observed = model$y, expected = risk), group)
  result <- list(groups = groups, values = list(statistic = NA_real_, df = NA_real_, p = NA_real_))
  if (any(fit$separated)) return(c(result, reason = "Separation: some risks are exactly 0 or 1."))
  if (nrow(groups) < 3) return(c(result, reason = "There are fewer than three risk groups."))

  breaks <- stats::quantile(risk, seq(0, 1, 1 / bins))
  if (nrow(groups) == bins && !anyDuplicated(breaks) &&
        identical(as.integer(cut(risk, breaks, include.lowest = TRUE)), group)) {
    model$fitted.values[] <- risk
    result$values <- package_hosmer(model, bins)
    return(result)
  }
  expected <- rowsum(cbind(risk, 1 - risk), group)
  statistic <- sum((rowsum(cbind(model$y, 1 - model$y), group) - expected)^2 / expected)
  result$values <- list(statistic = statistic, df = nrow(groups) - 2,
                        p = stats::pchisq(statistic, nrow(groups) - 2, lower.tail = FALSE))
  c(result, notes = paste(
    "performance_hosmer cannot form these risk groups, because risks are tied with a quantile.",
    "R applied the published formula to the groups that are not empty."
  ))
}
