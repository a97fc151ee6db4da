# Each subject's mean within windows of time. No package does this, so it is written out.

run_window_means <- function(data, id, time, values, windows, increments = NULL, periods = NULL,
                             min_periods = length(periods)) {
  made <- run_code(
    data, bquote(subject <- subject_factor(.(column_call(id)))), bquote(time <- .(column_call(time))),
    bquote(values <- data[.(as.character(values))]),
    bquote(eligible <- periods_covered(subject, time, values, .(periods)) >= .(min_periods)),
    means = bquote(means_in_windows(subject, time, values, .(windows), .(increments))[eligible, , drop = FALSE])
  )
  answer(read_window_means(made), made, formulas = c("n", "excluded", "means"))
}

read_window_means <- function(made) {
  list(n = sum(made$eligible), excluded = sum(!made$eligible), means = made$means)
}

means_in_windows <- function(subject, time, values, windows, increments) {
  means <- lapply(windows, function(span) {
    vapply(values, function(value) {
      rows <- in_span(time, span) & !is.na(value)
      as.numeric(tapply(value[rows], subject[rows], mean))
    }, numeric(nlevels(subject)))
  })
  means <- c(means, lapply(increments, function(pair) means[[pair[[2]]]] - means[[pair[[1]]]]))
  labels <- paste(names(values), rep(names(means), each = length(values)), sep = "_")
  matrix(unlist(means), nlevels(subject), dimnames = list(levels(subject), labels))
}

periods_covered <- function(subject, time, values, periods) {
  measured <- rowSums(!is.na(values)) > 0
  covered <- numeric(nlevels(subject))
  for (span in periods) covered <- covered + (table(subject[measured & in_span(time, span)]) > 0)
  as.vector(covered)
}

in_span <- function(time, span) !is.na(time) & time >= span[[1]] & time <= span[[2]]

# Subjects in order of appearance. as.character would write the id 100000 as 1e+05.
subject_factor <- function(id) {
  text <- if (is.numeric(id)) ifelse(is.na(id), NA, sprintf("%.15g", id)) else as.character(id)
  factor(text, unique(text[!is.na(text)]))
}
