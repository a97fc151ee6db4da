include("htests/tables")

run_mcnemar <- function(data, x, y, correct = TRUE, exact = FALSE, weights = NULL) {
  counts <- plain_counts(square_table(data, x, y, weights))
  used <- rowSums(counts) + colSums(counts) > 0
  counts <- counts[used, used]
  discordant <- (counts + t(counts))[upper.tri(counts)]
  call <- call_with(quote(mcnemar.test), table_call(c(x, y), weights),
                    list(correct = correct), TRUE)
  if (!exact) {
    test <- stats::mcnemar.test(counts, correct = correct)
  } else if (discordant) {
    fewer <- min(counts[1, 2], counts[2, 1])
    test <- stats::binom.test(fewer, discordant)
    call <- sprintf("binom.test(%.0f, %.0f)", fewer, discordant)
  } else {
    test <- list(statistic = NA_real_, p.value = NA_real_)
  }
  answer(
    list(n = sum(counts), statistic = unname(test$statistic),
         df = if (!exact) unname(test$parameter), p = test$p.value, observed = counts),
    call,
    undetermined = list(if (any(discordant == 0)) {
      undetermined("Two categories have no discordant pair.", statistic = TRUE, p = TRUE)
    })
  )
}
