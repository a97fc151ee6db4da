include("regression/binomial")
include("htests/ties")

run_hosmer_lemeshow <- function(data, formula, bins = NULL, link = NULL) {
  made <- run_code(data, call("<-", quote(fit), glm_call(formula, family_call("binomial", link))))
  run_code(made, test = r_call(performance::performance_hosmer, quote(fit), n_bins = bins), .may_fail = TRUE)
  if (is.null(bins)) bins <- 10
  result <- calibration_test(made$fit, bins)
  plain <- quantile_groups(stats::fitted(made$fit), bins)
  split <- !is.null(made$test) && !is.null(plain) && is.null(result$reason) &&
    !identical(as.integer(factor(plain)), exact_groups(merge_ties(made$fit$linear.predictors), bins))
  answer(
    c(list(n = stats::nobs(made$fit), groups = result$groups), result$values), made,
    read_hosmer_lemeshow(made), objectives = -c(stats::deviance(made$fit), result$deviance) / 2,
    converged = names(result$values), formulas = if (result$by_formula) names(result$values),
    undetermined = list(if (!is.null(result$reason)) {
      wholly_undetermined(result$reason, names(result$values))
    }),
    findings = list(if (split) finding(
      "ties", "R's default call lets rounding error decide the group of a risk that equals a quantile."
    )),
    notes = result$notes
  )
}

read_hosmer_lemeshow <- function(made) c(list(n = stats::nobs(made$fit)), hosmer_quantities(made$test))

hosmer_quantities <- function(test) {
  if (!is.null(test)) list(statistic = test$chisq, df = test$df, p = test$p.value)
}

quantile_groups <- function(risk, bins) {
  breaks <- stats::quantile(risk, seq(0, 1, 1 / bins))
  if (!anyDuplicated(breaks)) as.integer(cut(risk, breaks, include.lowest = TRUE))
}

# The same groups, with the quantiles' positions in whole numbers, which do not round.
exact_groups <- function(eta, bins) {
  cuts <- sort(eta)[1 + ((length(eta) - 1) * seq_len(bins - 1)) %/% bins]
  as.integer(factor(findInterval(eta, cuts, left.open = TRUE)))
}

# The test on converged risks, in which rounding error has split no tie.
calibration_test <- function(model, bins) {
  fit <- binomial_fit(spanning_columns(stats::model.matrix(model)), model$y, model_offset(model),
                      model$family)
  eta <- merge_ties(fit$eta)
  risk <- ifelse(is.finite(eta), model$family$linkinv(eta), eta > 0)
  group <- exact_groups(eta, bins)
  groups <- rowsum(cbind(n = 1, observed = model$y, expected = risk), group)
  result <- list(groups = groups, deviance = fit$deviance, by_formula = TRUE,
                 values = list(statistic = NA_real_, df = NA_real_, p = NA_real_))
  if (any(fit$separated)) return(c(result, reason = "Separation: some risks are exactly 0 or 1."))
  if (nrow(groups) < 3) return(c(result, reason = "There are fewer than three risk groups."))

  if (nrow(groups) == bins && identical(quantile_groups(risk, bins), group)) {
    model$fitted.values[] <- risk
    result$values <- hosmer_quantities(performance::performance_hosmer(model, bins))
    result$by_formula <- FALSE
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
