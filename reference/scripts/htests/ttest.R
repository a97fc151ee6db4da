include("htests/samples")

run_ttest <- function(data, formula = NULL, x = NULL, y = NULL, paired = FALSE,
                      alternative = "two.sided", mu = 0, var_equal = FALSE, conf_level = 0.95) {
  samples <- read_samples(data, formula, x, y, paired)
  options <- list(alternative = alternative, mu = mu, var.equal = var_equal,
                  conf.level = conf_level)
  test <- do.call(stats::t.test, c(unname(samples$values), paired = paired, options))
  means <- test$estimate
  answer(
    list(n = sample_size(samples$values, paired), statistic = unname(test$statistic),
         df = unname(test$parameter), p = test$p.value,
         estimate = unname(if (length(means) == 2) means[1] - means[2] else means),
         se = test$stderr, conf_int = interval_ends(test$conf.int),
         means = vapply(samples$values, mean, 0)),
    call_with(quote(t.test), samples$arguments, options, list("two.sided", 0, FALSE, 0.95))
  )
}
