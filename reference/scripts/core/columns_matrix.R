# The chosen columns, by default all, as a numeric matrix without row names.
columns_matrix <- function(data, columns = NULL) {
  chosen <- if (is.null(columns)) data else data[as.character(columns)]
  matrix(as.numeric(unlist(chosen, use.names = FALSE)), nrow(chosen),
         dimnames = list(NULL, names(chosen)))
}

# The line with which a user would make that matrix, `x`.
columns_text <- function(columns = NULL, complete = FALSE) {
  chosen <- if (is.null(columns)) "data" else sprintf("data[%s]", deparse1(as.character(columns)))
  sprintf(if (complete) "x <- na.omit(as.matrix(%s))" else "x <- as.matrix(%s)", chosen)
}
