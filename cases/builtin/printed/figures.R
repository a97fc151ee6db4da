# The R side of the papers' printed figures that need no raw data.

aic <- function(data, intercepts) {
  values <- mapply(function(deviance, slopes) {
    AIC(structure(-deviance / 2, df = slopes + intercepts, class = "logLik"))
  }, data$deviance, data$slopes)
  names(values) <- data$model
  list(aic = values, delta = values - min(values))
}

model_count <- function(data, risk_factors) {
  subsets <- sum(choose(risk_factors, 0:risk_factors))
  list(by_type = nrow(data) * subsets, by_zero_part = sum(data$zero_parts) * subsets)
}

observed_counts <- function(data, loglik) {
  dmft <- rep(data$dmft, data$children)
  list(n = length(dmft), zeros = mean(dmft == 0), logs = -loglik / length(dmft))
}

confusion <- function(data) {
  counts <- xtabs(patients ~ diseased + predicted, data)
  by_truth <- proportions(counts, "diseased")
  by_prediction <- proportions(counts, "predicted")
  list(cases = sum(counts["1", ]), controls = sum(counts["0", ]), correct = sum(diag(counts)),
       sensitivity = by_truth["1", "1"], specificity = by_truth["0", "0"],
       ppv = by_prediction["1", "1"], npv = by_prediction["0", "0"])
}

chi_square <- function(data) list(p = pchisq(data$statistic, data$df, lower.tail = FALSE))

exclusions <- function(data) {
  people <- tapply(data$people, data$step, sum)
  analysed <- people[["recruited"]] - people[["diet"]]
  list(analysed = analysed, followed = analysed - people[["heart"]], itemised = people[["reason"]])
}
