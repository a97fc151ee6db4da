# Each subject's mean within windows of time. No package does this, so it is written out.

run_window_means <- function(data, id, time, values, windows, increments = NULL, periods = NULL,
                             min_periods = length(periods)) {
  subject <- subject_factor(data[[id]])
  during <- function(span) !is.na(data[[time]]) & data[[time]] >= span[[1]] & data[[time]] <= span[[2]]
  means <- lapply(windows, function(span) {
    cells <- vapply(values, function(value) {
      rows <- during(span) & !is.na(data[[value]])
      as.numeric(tapply(data[[value]][rows], subject[rows], mean))
    }, numeric(nlevels(subject)))
    matrix(cells, nlevels(subject))
  })
  means <- c(means, lapply(increments, function(pair) means[[pair[[2]]]] - means[[pair[[1]]]]))
  labels <- paste(values, rep(names(means), each = length(values)), sep = "_")
  means <- matrix(unlist(means), nlevels(subject), dimnames = list(levels(subject), labels))

  returned <- rowSums(!is.na(data[values])) > 0
  covered <- numeric(nlevels(subject))
  for (span in periods) covered <- covered + (table(subject[returned & during(span)]) > 0)
  eligible <- as.vector(covered >= min_periods)
  answer(list(n = sum(eligible), excluded = sum(!eligible), means = means[eligible, , drop = FALSE]),
         "tapply(value[in_window], id[in_window], mean)")
}

# Subjects in order of appearance. as.character would write the id 100000 as 1e+05.
subject_factor <- function(id) {
  text <- if (is.numeric(id)) ifelse(is.na(id), NA, sprintf("%.15g", id)) else as.character(id)
  factor(text, unique(text[!is.na(text)]))
}
