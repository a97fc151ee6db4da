include("htests/samples")
include("htests/ties")

# By default wilcox.test ranks 3.5 - 3.4 above 2.3 - 2.2. Unless `digits_rank` says how to round,
# it is given values in which such ties are restored, and its plain call is the `default`.
run_wilcox <- function(data, formula = NULL, x = NULL, y = NULL, paired = FALSE, alternative = NULL,
                       mu = NULL, exact = NULL, correct = NULL, conf_int = FALSE,
                       conf_level = NULL, digits_rank = NULL) {
  conf_int <- conf_int && is_wanted("wilcox", c("estimate", "conf_int"))
  options <- list(alternative = alternative, exact = exact, correct = correct)
  call <- samples_call(quote(wilcox.test), numeric_formula(data, formula), x, y, paired,
                       alternative = alternative, mu = mu, exact = exact, correct = correct,
                       digits_rank = digits_rank)
  made <- run_code(
    data, numbers_code(data, c(x, y)), test = call,
    call("<-", quote(samples), samples_code(formula, x, y, paired)),
    described = quote(t(sapply(samples, function(x) c(median = median(x), sd = sd(x)))))
  )
  if (conf_int) suppressWarnings(run_code(
    made, shift = with_options(call, conf_int = TRUE, conf_level = conf_level), .may_fail = TRUE
  ))
  default <- values <- read_wilcox(made)

  test <- function(values, ...) {
    suppressWarnings(do.call(stats::wilcox.test, c(values, utils::modifyList(
      Filter(Negate(is.null), options), list(...)
    ))))
  }
  mu <- c(mu, 0)[[1]]
  shifted <- shifted_samples(unname(lapply(made$samples, as.numeric)), paired || is_pair(formula), mu, digits_rank)
  right <- if (is.null(digits_rank)) test(shifted) else made$test
  ranked <- c("statistic", "p")
  values[ranked] <- quantities(right)[ranked]

  all_tied <- length(unique(c(unlist(shifted), if (length(shifted) == 1) 0))) == 1
  open <- if (all_tied) undetermined("All ranks are tied.", p = TRUE, estimate = TRUE, conf_int = TRUE)
  if (conf_int && all_tied) {
    values[c("estimate", "conf_int")] <- list(NA_real_, interval_ends(NA_real_))
  } else if (conf_int) {
    shift <- wilcox_shift(test, shifted, grepl("exact", right$method), c(conf_level, 0.95)[[1]])
    values[c("estimate", "conf_int")] <- list(shift$estimate + mu, shift$conf_int + mu)
    open <- shift$open
  }
  answer(
    values, made, default, undetermined = list(open), converged = "conf_int",
    formulas = if (!identical(values[["estimate"]], default[["estimate"]])) "estimate",
    approximations = list(approximation(
      "wilcox.test finds its estimate and interval by a rough search. The values shown are exact.",
      c("estimate", "conf_int")
    )),
    findings = list(if (!identical(values[ranked], default[ranked])) finding("ties", sprintf(paste(
      "R's default call lets rounding error split values that are tied, and gives %s = %s and",
      "p = %.4g. With the ties kept, R gives %s and %.4g. In R, round the values first."
    ), names(right$statistic), default$statistic, default$p, values$statistic, values$p)))
  )
}

read_wilcox <- function(made) {
  c(list(n = sample_size(made$samples, made$test), samples = made$described),
    quantities(made$test)[c("statistic", "p")],
    if (!is.null(made[["shift"]])) quantities(made$shift)[c("estimate", "conf_int")])
}

# The one or two samples to rank, less mu, and either rounded or with their ties restored.
shifted_samples <- function(given, paired, mu, digits) {
  two <- length(given) == 2 && !paired
  first <- (if (paired) given[[1]] - given[[2]] else given[[1]]) - mu
  values <- c(first, if (two) given[[2]])
  operands <- abs(mu) + if (two) abs(values) + abs(mu) else Reduce(`+`, lapply(given, abs))
  noise <- 2 * .Machine$double.eps * operands + 1e-12 * pmin(abs(values), diff(range(values)))
  values <- if (!is.null(digits)) {
    signif(values, digits)
  } else if (two) {
    merge_ties(values, noise)
  } else {
    sign(values) * merge_ties(c(0, abs(values)), c(0, noise))[-1]
  }
  unname(split(values, seq_along(values) > length(first)))
}

# R finds the approximate interval to four decimals, and any estimate between the two middle shifts.
wilcox_shift <- function(test, shifted, exact, conf_level) {
  first <- shifted[[1]]
  if (length(shifted) == 2) {
    shifts <- outer(first, shifted[[2]], "-")
  } else {
    sums <- outer(first[first != 0], first[first != 0], "+")
    shifts <- sums[!lower.tri(sums)] / 2
  }
  reach <- max(abs(unlist(shifted)))
  tight <- try(test(shifted, conf.int = TRUE, conf.level = conf_level, tol.root = 1e-15 * reach),
               silent = TRUE)
  # The strongest evidence there can be: every value on the same side.
  kept <- if (length(shifted) == 2) shifted else list(first[first != 0])
  farthest <- min(vapply(c(-3, 3) * reach, function(mu) {
    test(kept, mu = mu, exact = exact)$p.value
  }, 0))
  ends <- interval_ends(if (is.list(tight)) tight$conf.int else c(NA_real_, NA_real_))
  list(estimate = stats::median(shifts), conf_int = ends,
       open = if (anyNA(ends) || farthest > 1 - conf_level) {
         undetermined("There are too few distinct values for an interval at this level.",
                      conf_int = TRUE)
       })
}
