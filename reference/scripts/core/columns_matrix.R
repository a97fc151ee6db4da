# The chosen columns, by default all, as a numeric matrix without row names.
columns_matrix <- function(data, columns = NULL) {
  chosen <- if (is.null(columns)) data else data[as.character(columns)]
  matrix(as.numeric(unlist(chosen, use.names = FALSE)), nrow(chosen),
         dimnames = list(NULL, names(chosen)))
}
