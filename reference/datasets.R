# One table from an installed package. The names are only ever looked up, never evaluated.
function(data, package, name) {
  refuse <- function(...) list(problem = paste0(...))
  find.package(package)
  # An item is "name", or "name (file)" when one file holds several.
  items <- utils::data(package = package)$results[, "Item"]
  objects <- sub(" .*", "", items)
  files <- sub(".*\\((.*)\\)$", "\\1", items)
  if (!name %in% objects) {
    distance <- utils::adist(name, objects, ignore.case = TRUE)
    close <- if (any(distance <= 2)) sprintf(" Did you mean '%s'?", objects[which.min(distance)])
    return(refuse("the R package ", package, " has no data set '", name, "'.", close))
  }
  loaded <- new.env()
  utils::data(list = files[match(name, objects)], package = package, envir = loaded)
  found <- loaded[[name]]
  if (inherits(found, "dist")) found <- as.matrix(found)
  if (!is.data.frame(found) && is.list(found) && is.matrix(found[["cov"]])) found <- found[["cov"]]
  if (!is.data.frame(found) && !is.matrix(found) && !is.table(found)) {
    return(refuse("it is a ", class(found)[1], " in R, not a table."))
  }
  if (!is.data.frame(found)) found <- as.data.frame(found)
  if (identical(rownames(found), as.character(seq_len(nrow(found))))) rownames(found) <- NULL
  coded <- Filter(function(column) is.factor(column) && !is.null(attr(column, "contrasts")),
                  as.list(found))
  list(table = found, contrasts = lapply(coded, function(column) {
    coding <- as.matrix(stats::contrasts(column))
    names <- if (is.null(colnames(coding))) seq_len(ncol(coding)) else colnames(coding)
    list(levels = as.list(levels(column)), names = as.list(as.character(names)),
         columns = lapply(seq_along(names), function(j) as.list(as.double(coding[, j]))))
  }))
}
