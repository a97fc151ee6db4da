# The code that makes a table of counts from one or two columns.

include("readers/htest")

# xtabs(weights ~ x + y, data). `...` are further arguments of xtabs, and `as` wraps each column.
table_call <- function(names, weights = NULL, ..., as = identity) {
  terms <- Reduce(function(a, b) call("+", a, b), lapply(lapply(names, as.name), as))
  # xtabs would let a missing weight make its cell NA.
  r_call(xtabs, as.call(c(quote(`~`), lapply(weights, as.name), terms)), quote(data), ...,
         na.action = if (!is.null(weights)) quote(na.omit))
}

# Two ratings on one scale: both sides of the table have the categories of either, or `levels`.
square_table_call <- function(data, x, y, weights = NULL, levels = NULL) {
  own <- lapply(data[c(x, y)], function(column) base::levels(as.factor(column)))
  if (is.null(levels)) {
    levels <- union(own[[1]], own[[2]])
    whole <- Find(function(each) setequal(each, levels), own)
    numeric <- is.numeric(data[[x]]) && is.numeric(data[[y]])
    sorted <- levels[order(if (numeric) as.numeric(levels) else levels)]
    levels <- if (is.null(whole)) sorted else whole
  }
  levels <- as.character(unique(unlist(levels)))
  square <- all(vapply(own, identical, NA, levels)) && !anyNA(data[c(x, y, weights)])
  if (square) return(table_call(c(x, y), weights))
  table_call(c(x, y), weights, as = function(column) call("factor", column, levels))
}
