pattern_names <- function(k) paste0(k, LETTERS[seq_len(k)])

# A different column for each row of a square matrix, at the least total cost. For every set of
# columns, `least` is the cheapest way to give them to the first rows.
best_pairing <- function(cost) {
  k <- nrow(cost)
  bits <- 2^(seq_len(k) - 1)
  least <- numeric(2^k)
  chosen <- vector("list", 2^k)
  for (set in seq_len(2^k - 1)) {
    members <- which(bitwAnd(set, bits) > 0)
    totals <- least[set - bits[members] + 1] + cost[length(members), members]
    last <- members[which.min(totals)]
    least[set + 1] <- min(totals)
    chosen[[set + 1]] <- c(chosen[[set - bits[last] + 1]], last)
  }
  chosen[[2^k]]
}

# Which cells of a vector an answer() marks as undetermined.
undetermined_in <- function(result, name) {
  labels <- names(result$values[[name]])
  open <- setNames(logical(length(labels)), labels)
  for (each in result$undetermined) {
    cells <- each$cells[[name]]
    if (length(cells)) open <- open | (if (is.logical(cells)) unname(cells) else labels %in% cells)
  }
  open
}
