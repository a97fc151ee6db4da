# Tables of counts from one or two columns.

include("htests/samples")

count_table <- function(data, names, weights, factors = lapply(data[names], as.factor)) {
  counts <- if (is.null(weights)) rep(1, nrow(data)) else data[[weights]]
  as.table(tapply(counts, unname(factors), sum, na.rm = TRUE, default = 0))
}

# Two ratings on one scale: both sides of the table have the categories of either.
square_table <- function(data, x, y, weights, levels = NULL) {
  own <- lapply(data[c(x, y)], function(column) base::levels(as.factor(column)))
  if (is.null(levels)) {
    levels <- union(own[[1]], own[[2]])
    whole <- Find(function(each) setequal(each, levels), own)
    numeric <- is.numeric(data[[x]]) && is.numeric(data[[y]])
    sorted <- levels[order(if (numeric) as.numeric(levels) else levels)]
    levels <- if (is.null(whole)) sorted else whole
  }
  count_table(data, c(x, y), weights, lapply(data[c(x, y)], factor, unique(unlist(levels))))
}

# The call that makes the table.
table_call <- function(names, weights) {
  terms <- Reduce(function(a, b) call("+", a, b), lapply(names, as.name))
  call("xtabs", as.call(c(quote(`~`), lapply(weights, as.name), terms)), quote(data))
}

plain_counts <- function(counts) {
  if (length(dim(counts)) < 2) return(stats::setNames(as.vector(counts), names(counts)))
  matrix(counts, nrow(counts), dimnames = unname(dimnames(counts)))
}
