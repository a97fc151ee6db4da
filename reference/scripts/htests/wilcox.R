include("htests/samples")
include("htests/ties")

# By default wilcox.test ranks 3.5 - 3.4 above 2.3 - 2.2. Unless `digits_rank` says how to round,
# it is given values in which such ties are restored, and its plain call is the `default`.
run_wilcox <- function(data, formula = NULL, x = NULL, y = NULL, paired = FALSE,
                       alternative = "two.sided", mu = 0, exact = NULL, correct = TRUE,
                       conf_int = FALSE, conf_level = 0.95, digits_rank = NULL) {
  samples <- read_samples(data, formula, x, y, paired)
  given <- unname(samples$values)
  options <- list(alternative = alternative, exact = exact, correct = correct)
  test <- function(values, ...) {
    do.call(stats::wilcox.test, c(values, utils::modifyList(options, list(...))))
  }
  digits <- if (is.null(digits_rank)) Inf else digits_rank
  plain <- test(given, paired = paired, mu = mu, digits.rank = digits)
  shifted <- shifted_samples(given, paired, mu, digits_rank)
  right <- if (is.null(digits_rank)) suppressWarnings(test(shifted)) else plain
  read <- function(test) list(statistic = unname(test$statistic), p = test$p.value)
  described <- t(vapply(samples$values, function(each) {
    c(median = stats::median(each), sd = stats::sd(each))
  }, numeric(2)))
  values <- c(list(n = sample_size(given, paired), samples = described), read(right))
  default <- read(plain)

  all_tied <- length(unique(c(unlist(shifted), if (length(shifted) == 1) 0))) == 1
  open <- list(if (all_tied) {
    undetermined("All ranks are tied.", p = TRUE, estimate = TRUE, conf_int = TRUE)
  })
  if (conf_int && all_tied) {
    values[c("estimate", "conf_int")] <- list(NA_real_, interval_ends(c(NA_real_, NA_real_)))
  } else if (conf_int) {
    shift <- wilcox_shift(test, shifted, grepl("exact", right$method), conf_level)
    values[c("estimate", "conf_int")] <- list(shift$estimate + mu, shift$conf_int + mu)
    open <- list(shift$open)
    rough <- try(suppressWarnings(test(given, paired = paired, mu = mu, digits.rank = digits,
                                       conf.int = TRUE, conf.level = conf_level)), silent = TRUE)
    if (is.list(rough)) {
      default <- c(default, list(estimate = unname(rough$estimate),
                                 conf_int = interval_ends(rough$conf.int)))
    }
  }
  shown <- c(options, mu = mu, conf.int = conf_int, conf.level = conf_level, digits.rank = digits)
  answer(
    values,
    call_with(quote(wilcox.test), samples$arguments, shown,
              list("two.sided", NULL, TRUE, 0, FALSE, 0.95, Inf)),
    default, undetermined = open,
    approximations = list(approximation(
      "wilcox.test finds its estimate and interval by a rough search. The values shown are exact.",
      c("estimate", "conf_int")
    )),
    findings = list(if (!identical(read(right), read(plain))) finding("ties", sprintf(paste(
      "R's default call lets rounding error split values that are tied, and gives %s = %s and",
      "p = %.4g. With the ties kept, R gives %s and %.4g. In R, round the values first."
    ), names(plain$statistic), plain$statistic, plain$p.value, right$statistic, right$p.value)))
  )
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
  tight <- try(suppressWarnings(test(shifted, conf.int = TRUE, conf.level = conf_level,
                                     tol.root = 1e-15 * reach)), silent = TRUE)
  # The strongest evidence there can be: every value on the same side.
  kept <- if (length(shifted) == 2) shifted else list(first[first != 0])
  farthest <- min(vapply(c(-3, 3) * reach, function(mu) {
    suppressWarnings(test(kept, mu = mu, exact = exact))$p.value
  }, 0))
  ends <- interval_ends(if (is.list(tight)) tight$conf.int else c(NA_real_, NA_real_))
  list(estimate = stats::median(shifts), conf_int = ends,
       open = if (anyNA(ends) || farthest > 1 - conf_level) {
         undetermined("There are too few distinct values for an interval at this level.",
                      conf_int = TRUE)
       })
}
