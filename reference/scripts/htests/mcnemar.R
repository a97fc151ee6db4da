include("htests/tables")

run_mcnemar <- function(data, x, y, correct = NULL, exact = FALSE, weights = NULL) {
  made <- run_code(data, counts = square_table_call(data, x, y, weights))
  if (any(rowSums(made$counts) + colSums(made$counts) == 0)) {
    run_code(made, quote(used <- rowSums(counts) + colSums(counts) > 0), counts = quote(counts[used, used]))
  }
  discordant <- (made$counts + t(made$counts))[upper.tri(made$counts)]
  run_code(made, test = if (!exact) {
    r_call(mcnemar.test, quote(counts), correct = correct)
  } else if (discordant) {
    quote(binom.test(sort(c(counts[1, 2], counts[2, 1]))))
  })
  answer(read_mcnemar(made), made, undetermined = list(if (any(discordant == 0)) {
    undetermined("Two categories have no discordant pair.", statistic = TRUE, p = TRUE)
  }))
}

read_mcnemar <- function(made) {
  test <- made[["test"]]
  c(list(n = sum(made$counts), observed = plain_counts(made$counts)),
    if (is.null(test)) list(statistic = NA_real_, p = NA_real_)
    else quantities(test)[c("statistic", "p", if (grepl("McNemar", test$method)) "df")])
}
