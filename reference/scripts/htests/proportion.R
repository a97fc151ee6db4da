include("readers/htest")
include("htests/intervals")

run_proportion <- function(data, x, trials = NULL, group = NULL, p = NULL, alternative = NULL,
                           exact = FALSE, correct = NULL, conf_level = NULL, interval = NULL) {
  total <- function(values) {
    if (is.null(group)) call("sum", values) else bquote(c(tapply(.(values), factor(.(column_call(group))), sum)))
  }
  made <- run_code(
    data, if (anyNA(data[c(x, trials, group)])) bquote(data <- na.omit(data[.(c(x, trials, group))])),
    successes = total(column_call(x)),
    trials = total(if (is.null(trials)) quote(rep(1, nrow(data))) else column_call(trials))
  )
  groups <- length(made$trials)
  call <- if (exact) quote(binom.test(successes, trials)) else quote(prop.test(successes, trials))
  run_code(made, test = with_options(call, p = rep(p, groups), alternative = alternative,
                                     correct = if (!exact) correct, conf_level = conf_level))
  interval_call <- if (!is.null(interval) && groups == 1) switch(interval,
    exact = quote(binom.test(successes, trials)),
    wilson = quote(prop.test(successes, trials, correct = FALSE)),
    # prop.test shrinks its correction when the count is near the null value.
    wilson_corrected = bquote(prop.test(successes, trials, p = .(if (made$successes > made$trials / 2) 0.01 else 0.99)))
  )
  if (!is.null(interval_call)) suppressWarnings(run_code(made, interval = call(
    "$", with_options(interval_call, alternative = alternative, conf_level = conf_level), quote(conf.int)
  )))
  default <- values <- read_proportion(made)
  if (!is.null(interval) && groups == 1 && is.null(interval_call)) {
    tails <- interval_tails(made$test$alternative, conf_level)
    values$conf_int <- interval_ends(proportion_interval(made$successes, made$trials, interval, tails))
    default$conf_int <- NULL
  }
  if (!exact && values$df == 1) {
    difference <- if (groups == 1) values$estimate - c(p, 0.5)[[1]] else -diff(values$estimate)
    values$z <- unname(sign(difference)) * sqrt(values$statistic)
  }
  answer(values, made, default, undetermined = list(if (is.na(values$p)) {
    wholly_undetermined("Every trial has the same outcome, or a group has none.", intersect(c("statistic", "z", "p"), names(values)))
  }))
}

read_proportion <- function(made) {
  values <- Filter(length, quantities(made$test)[c("estimate", "statistic", "df", "p", "conf_int")])
  if (length(values$estimate) > 1) names(values$estimate) <- names(made$trials)
  if (!is.null(made[["interval"]])) values$conf_int <- interval_ends(made$interval)
  c(list(n = sum(made$trials)), values)
}

# The intervals that base R lacks: see Brown, Cai and DasGupta (2001), and Sterne (1954).
proportion_interval <- function(x, n, kind, tails) {
  if (kind == "jeffreys") return(stats::qbeta(c(tails[[1]], 1 - tails[[2]]), x + 0.5, n - x + 0.5))
  if (kind == "sterne") {
    alternative <- if (all(tails > 0)) "two.sided" else if (tails[[1]]) "greater" else "less"
    gap <- function(p) stats::binom.test(x, n, p, alternative)$p.value - sum(tails)
    end <- function(bound) if (gap(bound) >= 0) bound else stats::uniroot(gap, c(bound, x / n), tol = 1e-15)$root
    return(c(end(0), end(1)))
  }
  added <- if (kind == "agresti_coull") stats::qnorm(max(tails))^2 else 0
  centre <- (x + added / 2) / (n + added)
  pmin(pmax(normal_interval(centre, sqrt(centre * (1 - centre) / (n + added)), tails), 0), 1)
}
