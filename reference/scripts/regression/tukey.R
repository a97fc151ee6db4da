# Tukey's honest significant differences, by TukeyHSD.

include("readers/TukeyHSD")
include("regression/lm")

run_tukey <- function(data, formula, which = NULL, conf_level = 0.95) {
  # TukeyHSD cannot find a column whose name needs backticks.
  plain <- stats::setNames(lapply(make.names(names(data), unique = TRUE), as.name), names(data))
  renamed <- function(code) do.call(substitute, list(if (is.character(code)) str2lang(code) else code, plain))
  needs_names <- !identical(make.names(names(data)), names(data))
  if (!is.null(which)) which <- deparse1(renamed(which))
  made <- run_code(
    data, if (needs_names) quote(names(data) <- make.names(names(data), unique = TRUE)),
    call("<-", quote(fit), r_call(aov, renamed(formula), data = quote(data), subset = renamed(subset_of(formula)))),
    differences = r_call(TukeyHSD, quote(fit), which = which, conf.level = if (conf_level != 0.95) conf_level)
  )
  default <- read_tukey(made)
  df <- made$fit$df.residual
  if (df < 2 || !is.null(exact_fit(made$fit, "p"))) {
    reason <- "The model leaves too little residual variation for the studentised range."
    return(answer(default, made, rows = fitted_rows(made$fit),
                  undetermined = list(wholly_undetermined(reason, c("p", "conf_int")))))
  }
  pairs <- vapply(made$differences, nrow, 0L)
  means <- (1 + sqrt(1 + 8 * pairs)) / 2
  rough <- stats::qtukey(conf_level, means, df)
  unit <- (default$conf_int[, "upper"] - default$estimate) / rep(rough, pairs)
  solved <- mapply(range_quantile, rough, means, MoreArgs = list(df = df, tail = 1 - conf_level))
  values <- default
  values$se <- stats::setNames(unit * sqrt(2), names(default$estimate))
  values$statistic <- default$estimate / values$se
  values$conf_int[] <- default$estimate + outer(unit * rep(solved, pairs), c(-1, 1))
  if (!ptukey_is_accurate(df)) values$p[] <- mapply(range_tail, abs(default$estimate) / unit, rep(means, pairs), df)
  answer(values, made, default, fitted_rows(made$fit), formulas = c("conf_int", if (!ptukey_is_accurate(df)) "p"),
         approximations = list(
           approximation("TukeyHSD's quantile of the studentised range has about four decimals.", "conf_int", 0.1),
           if (!ptukey_is_accurate(df)) approximation("With these degrees of freedom, ptukey has about four decimals.", "p")
         ))
}

read_tukey <- function(made) c(quantities(made$differences), n = stats::nobs(made$fit))

# Against quadrature, its error is under 1e-8 in this range, and up to 2e-4 outside.
ptukey_is_accurate <- function(df) df >= 20 && df <= 25000

# The upper tail: that of the normal range, averaged over the estimate of the standard deviation.
range_tail <- function(q, means, df) {
  if (ptukey_is_accurate(df)) return(stats::ptukey(q, means, df, lower.tail = FALSE))
  spread <- 1 / sqrt(2 * df)
  given <- function(s) stats::ptukey(q * s, means, Inf, lower.tail = FALSE) * stats::dchisq(df * s^2, df) * 2 * df * s
  ends <- c(max(0, 1 - 12 * spread), min(1 + 12 * spread, 15 / q))
  if (ends[2] <= ends[1]) return(0)
  stats::integrate(given, ends[1], ends[2], rel.tol = 1e-10, abs.tol = 1e-13, stop.on.error = FALSE)$value
}

range_quantile <- function(near, means, df, tail) {
  stats::uniroot(function(q) range_tail(q, means, df) - tail, near * c(0.999, 1.001), extendInt = "downX",
                 tol = 1e-10)$root
}
