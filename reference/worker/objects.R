# Reads the objects that a user's function returns, alone or in a list, with scripts/readers/.

# What the readers see: R's standard packages, and nothing that a call defines or attaches.
standard_packages <- parent.env(globalenv())

# Classes that only say how to print a list or a value.
VALUE_CLASSES <- c("data.frame", "POSIXlt", "numeric_version", "AsIs", "by", "listof", "simple.list")

is_model <- function(x) {
  inherits(x, c("coeftest", "summary.aov")) || is.object(x) && (isS4(x) || !is.atomic(x)) && !inherits(x, VALUE_CLASSES)
}

# Gives the plain values that are left, and for each object its name, quantities and question.
read_objects <- function(result, readers_code) {
  if (inherits(result, "workspace")) return(read_workspace(result, readers_code))
  alone <- is_model(result) || (is.data.frame(result) && class(result)[1] != "data.frame")
  items <- if (alone) list(result) else if (is.list(result)) result
  found <- which(alone | vapply(items, is_model, NA))
  if (!length(found)) return(list(value = result))
  readers <- new.env(parent = standard_packages)
  eval(parse(text = readers_code, keep.source = FALSE, encoding = "UTF-8"), readers)
  labels <- if (is.null(names(items))) character(length(items)) else names(items)
  if (length(found) > 1 && (anyDuplicated(labels) || !all(nzchar(labels)))) {
    refuse("The R function returned several objects. Give each a name of its own, as in ",
           "list(null = fit0, full = fit1).")
  }
  objects <- lapply(unname(found), function(i) {
    read_object(items[[i]], labels[i], if (alone) "result" else sprintf("result[[%d]]", i), readers)
  })
  if (is.null(objects[[1]])) return(list(value = result))
  if (length(items) > length(found)) {
    others <- sprintf("print(result[-c(%s)])", paste(found, collapse = ", "))
    objects[[1]]$printing <- paste(others, objects[[1]]$printing, sep = "\n")
  }
  list(value = items[-found], objects = plain(objects, "an object's reading"))
}

# `place` is the code that picks the object from the result.
read_object <- function(object, name, place, readers) {
  known <- sub("^quantities[.]", "", ls(readers, pattern = "^quantities[.]"))
  if (!any(.class2(object) %in% known)) {
    if (!is_model(object)) return(NULL)
    refuse("R returned an object of class '", class(object)[1], "'",
           if (nzchar(name)) paste0(" as '", name, "'"), ", which rparity cannot read. Return the ",
           "numbers that you want in a named list, such as list(coef = coef(fit)), or one of these ",
           "classes: ", paste(known, collapse = ", "), ".")
  }
  # Called from there, so that dispatch finds the readers and no method of the user's.
  ask <- function(generic) eval(call(generic, quote(object)), list(object = object), readers)
  present <- function(items) Filter(Negate(is.null), items)
  made <- structure(list(place, object), names = c(".results", place))
  list(name = name, kind = class(object)[[1]], values = present(ask("quantities")),
       question = present(ask("question")), formulas = as.list(ask("by_formula")),
       printing = readers$printing_code(made)[[1]])
}

# Reads all that a program left. What cannot be read is named with its class, and stops nothing.
read_workspace <- function(workspace, readers_code) {
  readers <- new.env(parent = standard_packages)
  eval(parse(text = readers_code, keep.source = FALSE, encoding = "UTF-8"), readers)
  values <- objects <- unreadable <- list()
  is_vector <- function(x) {
    all(vapply(x, function(cell) is.atomic(cell) && length(cell) == 1, NA)) &&
      length(unique(vapply(x, function(cell) is.numeric(cell) || is.logical(cell), NA))) < 2
  }
  read <- function(x, name) {
    if (is.null(x) || is.function(x) || is.environment(x) || is.language(x)) return()
    if (is_model(x)) {
      objects[[length(objects) + 1]] <<- plain(read_object(x, name, name, readers), name)
    } else if (is.list(x) && !is.object(x) && !is_vector(x)) {
      labels <- if (is.null(names(x))) seq_along(x) else names(x)
      for (i in seq_along(x)) attempt(x[[i]], paste0(name, ".", labels[[i]]))
    } else {
      if (is.data.frame(x)) {
        x <- as.data.frame(x)
        # The numbers that a filter leaves on the rows mean nothing, but a summary's may be labels.
        is_summary <- nrow(x) <= 20 && all(vapply(x, is.double, NA))
        if (!is.character(attr(x, "row.names")) && !is_summary) row.names(x) <- NULL
      }
      plain(x, name)
      values[[name]] <<- x
    }
    order <<- c(order, name)
  }
  attempt <- function(x, name) {
    tryCatch(read(x, name), error = function(condition) unreadable[[name]] <<- class(x)[[1]])
  }
  order <- character()
  for (name in names(workspace$items)) attempt(workspace$items[[name]], name)
  list(objects = objects, value = list(values = values, order = as.list(order),
                                       loops = as.list(workspace$loops),
                                       unreadable = unreadable, failure = workspace$failure))
}
