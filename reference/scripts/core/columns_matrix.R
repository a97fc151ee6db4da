# The chosen columns, by default all, as a numeric matrix without row names.
columns_matrix <- function(data, columns = NULL) {
  chosen <- if (is.null(columns)) data else data[as.character(columns)]
  matrix(as.numeric(unlist(chosen, use.names = FALSE)), nrow(chosen),
         dimnames = list(NULL, names(chosen)))
}

# The statement that makes such a matrix, `x`, perhaps of the complete rows alone.
matrix_statement <- function(data, columns = NULL, complete = FALSE) {
  chosen <- if (is.null(columns)) quote(data) else call("[", quote(data), as.character(columns))
  x <- call("as.matrix", chosen)
  # Sums of integers can overflow, and some packages refuse them.
  if (!any(vapply(eval(chosen), is.double, NA))) x <- call("+", x, 0)
  call("<-", quote(x), if (complete) call("na.omit", x) else x)
}
