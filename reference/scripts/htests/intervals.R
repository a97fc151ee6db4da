# The probability that an interval leaves below it, and above it.
interval_tails <- function(alternative, conf_level = NULL) {
  (1 - c(conf_level, 0.95)[[1]]) * switch(alternative, less = 0:1, greater = 1:0, c(0.5, 0.5))
}

normal_interval <- function(estimate, se, tails) {
  ifelse(tails > 0, estimate + c(1, -1) * stats::qnorm(tails) * se, c(-Inf, Inf))
}
