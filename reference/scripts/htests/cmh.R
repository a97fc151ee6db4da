include("htests/tables")

run_cmh <- function(data, x, y, strata, alternative = NULL, correct = NULL, conf_level = NULL,
                    weights = NULL) {
  made <- run_code(data, counts = table_call(c(x, y, strata), weights))
  # Products of whole counts overflow in a large table.
  if (sum(made$counts) > 400) run_code(made, quote(storage.mode(counts) <- "double"))
  lone <- sum(apply(made$counts, 3, sum) < 2)
  if (lone) run_code(made, counts = quote(counts[, , apply(counts, 3, sum) > 1, drop = FALSE]))
  run_code(made, test = with_options(quote(mantelhaen.test(counts)), alternative = alternative,
                                     correct = correct, conf_level = conf_level), .may_fail = TRUE)
  values <- read_cmh(made)
  open <- if (!is.finite(values$statistic)) {
    wholly_undetermined("Too few strata have each category of both variables.", setdiff(names(values), "n"))
  } else if (anyNA(values$odds_ratio_ci)) {
    undetermined("The common odds ratio is 0 or infinite, and so has no interval.", odds_ratio_ci = TRUE)
  }
  answer(values, made, undetermined = list(open), notes = if (lone) {
    sprintf("Strata of fewer than two subjects tell nothing, and %d were left out.", lone)
  })
}

read_cmh <- function(made) {
  test <- if (is.null(made[["test"]])) list(statistic = NA_real_, p = NA_real_) else quantities(made$test)
  c(list(n = sum(made$counts)), test[intersect(c("statistic", "df", "p", "odds_ratio", "odds_ratio_ci"), names(test))])
}
