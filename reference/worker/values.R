# Reduces a result to vectors and lists with the few attributes that transfer/incoming.py reads:
# names, dim, dimnames, levels, ordered, time (a zone, "date" or "span"); size and rows for frames.

refuse <- function(...) stop(errorCondition(paste0(...), class = "refusal"))

unsupported <- function(where, what) {
  refuse("R returned ", what, " as ", where, ". Return numbers, text, logicals, vectors, ",
         "matrices, data frames, or lists of those.")
}

plain <- function(x, where) {
  if (is.null(x)) return(NULL)
  if (is.object(x)) {
    if (is.data.frame(x)) return(plain_frame(x, where))
    if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
    if (inherits(x, "numeric_version")) x <- as.character(x)
    # Its doubles hold the bits of integers.
    if (inherits(x, "integer64")) unsupported(where, "a 64-bit integer")
  }
  if (length(attr(x, "dim")) > 2) {
    unsupported(where, paste("an array of", length(attr(x, "dim")), "dimensions"))
  }
  switch(typeof(x),
    logical = , integer = , double = , character = plain_vector(x),
    list = , pairlist = plain_list(x, where),
    closure = , builtin = , special = unsupported(where, "a function"),
    S4 = unsupported(where, paste0("an S4 object (", class(x)[1], ")")),
    unsupported(where, paste0("a value of class '", class(x)[1], "'"))
  )
}

plain_vector <- function(x) {
  if (is.null(attributes(x))) return(x)
  kept <- if (is.matrix(x)) {
    list(dim = as.vector(attr(x, "dim")), dimnames = unname(attr(x, "dimnames")))
  } else {
    list(names = attr(x, "names"))
  }
  if (is.factor(x)) {
    kept <- c(kept, list(levels = as.character(attr(x, "levels")), ordered = is.ordered(x)))
  } else if (inherits(x, "Date")) {
    kept$time <- "date"
  } else if (inherits(x, "POSIXct")) {
    kept$time <- c(attr(x, "tzone"), "")[[1]]
  } else if (inherits(x, "difftime")) {
    x <- as.double(x, units = "secs")
    kept$time <- "span"
  }
  attributes(x) <- kept
  x
}

plain_list <- function(x, where) {
  if (is.matrix(x)) unsupported(where, "a matrix of lists")
  x <- as.list(unclass(x))
  labels <- names(x)
  if (!any(nzchar(labels))) {
    return(lapply(seq_along(x), function(i) plain(x[[i]], paste0(where, "[[", i, "]]"))))
  }
  blank <- is.na(labels) | !nzchar(labels)
  labels[blank] <- which(blank)
  labels <- make.unique(as.vector(labels))
  items <- lapply(seq_along(x), function(i) plain(x[[i]], paste0(where, "$", labels[i])))
  names(items) <- labels
  items
}

plain_frame <- function(x, where) {
  rows <- attr(x, "row.names")
  columns <- plain_columns(x, where)
  attr(columns, "size") <- length(rows)
  if (!identical(rows, seq_along(rows))) attr(columns, "rows") <- as.character(rows)
  columns
}

# A column that is itself a matrix or a data frame gives several, named as R prints them.
plain_columns <- function(x, where) {
  labels <- if (is.null(names(x))) as.character(seq_along(x)) else names(x)
  pieces <- lapply(seq_along(labels), function(j) {
    column <- .subset2(x, j)
    place <- paste0(where, "$", labels[j])
    if (is.matrix(column)) column <- as.data.frame(unclass(column))
    if (is.data.frame(column)) {
      inner <- plain_columns(column, place)
      joined <- sprintf("%s.%s", labels[j], names(inner))
      names(inner) <- if (length(inner) == 1) labels[j] else joined
      return(inner)
    }
    column <- plain(column, place)
    if (is.list(column)) unsupported(place, "a column of lists")
    structure(list(unname(column)), names = labels[j])
  })
  do.call(c, c(list(list()), pieces))
}
