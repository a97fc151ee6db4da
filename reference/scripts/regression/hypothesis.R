# Each restriction gives a multiplier for some coefficients, by name. a:b is b:a.
hypothesis_code <- function(hypothesis, labels) {
  key <- function(x) vapply(strsplit(gsub("[` ]", "", x), ":"), function(parts) paste(sort(parts), collapse = ":"), "")
  rows <- lapply(hypothesis, function(row) {
    at <- match(key(names(row)), key(labels))
    if (anyNA(at)) {
      stop("The hypothesis names ", toString(names(row)[is.na(at)]), ", but the coefficients are ",
           toString(labels), ".", call. = FALSE)
    }
    replace(numeric(length(labels)), at, unlist(row))
  })
  as.call(c(quote(rbind), unname(rows)))
}
