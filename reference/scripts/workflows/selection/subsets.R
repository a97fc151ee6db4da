# The leave-one-out area of subsets of the candidates.

include("roc/held_out")

# How many fits R can afford. Past it, R checks Python's best subsets and a random sample.
affordable_fits <- 3000

# `ranked` labels Python's best subsets. Returns the subsets' areas by label, and the best of them.
rank_subsets <- function(model, labels, max_size, top, ranked) {
  y <- unname(model$y)
  sizes <- seq_len(max_size)
  total <- sum(choose(length(labels), sizes))
  if (!total) return(list(considered = 0))
  room <- max(affordable_fits %/% length(y), length(ranked) + 5)
  if (total <= room) {
    subsets <- unlist(lapply(sizes, utils::combn, x = length(labels), simplify = FALSE), FALSE)
  } else {
    set.seed(1)
    drawn <- sample.int(max_size, room - length(ranked), TRUE, choose(length(labels), sizes))
    subsets <- unique(c(lapply(ranked, subset_members, labels),
                        lapply(drawn, function(size) sort(sample.int(length(labels), size)))))
    subsets <- Filter(function(members) length(members) %in% sizes, subsets)
    subsets <- subsets[order(lengths(subsets), vapply(subsets, function(members) {
      paste(sprintf("%05d", members), collapse = "")
    }, ""), method = "radix")]
  }
  auc <- vapply(subsets, function(members) {
    columns <- term_columns(model, members)
    whole <- binomial_fit(spanning_columns(columns), y, model_offset(model), model$family)
    if (any(whole$separated)) return(NA_real_)
    held_out_area(y, held_out(columns, y, model_offset(model), model$family))
  }, 0)
  names(auc) <- vapply(subsets, function(members) paste(labels[members], collapse = " + "), "")
  best <- utils::head(order(-round(auc, 12), na.last = NA), top)
  list(
    considered = total, auc = auc,
    best = if (length(best)) {
      data.frame(terms = names(auc)[best], size = lengths(subsets)[best], auc = unname(auc[best]))
    },
    note = if (length(subsets) < total) sprintf(paste(
      "R validated %d of the %.0f subsets: Python's best, and a seeded sample of the others.",
      "It did not search the rest for a better one."
    ), length(subsets), total)
  )
}

# The positions of the terms in a label such as "a + c".
subset_members <- function(label, labels) {
  rest <- paste0(label, " + ")
  members <- integer()
  for (term in seq_along(labels)) {
    if (!startsWith(rest, paste0(labels[term], " + "))) next
    members <- c(members, term)
    rest <- substring(rest, nchar(labels[term]) + 4)
  }
  members
}
