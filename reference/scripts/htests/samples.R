# The samples of a t or Wilcoxon test, from a formula or from columns.

# `values` holds one or two named samples without missing values, and `arguments` is how a user
# would pass them.
read_samples <- function(data, formula, x, y, paired) {
  if (!is.null(formula)) {
    formula <- stats::as.formula(formula, env = globalenv())
    frame <- stats::model.frame(formula, data)
    response <- as.numeric(frame[[1]])
    values <- if (ncol(frame) > 1) split(response, factor(frame[[2]])) else list(response)
    if (ncol(frame) == 1) names(values) <- names(frame)
    return(list(values = values, arguments = list(formula, data = quote(data))))
  }
  columns <- data[c(x, y)]
  if (paired) columns <- stats::na.omit(columns)
  values <- lapply(columns, function(column) as.numeric(stats::na.omit(column)))
  arguments <- lapply(c(x, y), function(name) call("$", quote(data), as.name(name)))
  list(values = values, arguments = c(arguments, if (paired) list(paired = TRUE)))
}

sample_size <- function(values, paired) sum(lengths(values)) / (1 + paired)

interval_ends <- function(ends) c(lower = ends[[1]], upper = ends[[length(ends)]])

# The call as a user would write it, leaving out the options that are at their defaults.
call_with <- function(name, arguments, options, defaults) {
  changed <- !mapply(function(a, b) isTRUE(all.equal(a, b)), options, defaults)
  paste(trimws(deparse(as.call(c(name, arguments, options[changed])), 500)), collapse = " ")
}
