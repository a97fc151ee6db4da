# What a formula needs beside its text: its subset, the package splines, and matrix columns.

# A formula carries its subset, so that whatever builds a call from it can add the argument.
subset_of <- function(formula) attr(formula, "subset")

with_subset <- function(formula, subset) `attr<-`(formula, "subset", subset)

# Moves each subset to its formula, in a method's options and in the models among them.
fold_subsets <- function(options) {
  if (!is.list(options) || is.object(options)) return(options)
  options[] <- lapply(options, fold_subsets)
  if (is.null(options[["subset"]])) return(options)
  options$formula <- with_subset(options[["formula"]], str2lang(options$subset))
  options[names(options) != "subset"]
}

any_subset <- function(models) any(lengths(lapply(models, function(model) subset_of(model[["formula"]]))) > 0)

# The rows that several models share. Of fewer rows, a subset could choose others.
common_rows <- function(used, models) {
  rows <- Reduce(intersect, used)
  if (any_subset(models) && any(lengths(used) > length(rows))) stop("the models' subsets leave different rows")
  rows
}

frame_call <- function(formula, ...) {
  r_call(model.frame, formula_call(formula), quote(data), subset = subset_of(formula), ...)
}

formula_frame <- function(data, formula, ...) eval(frame_call(formula, ...), list(data = data), globalenv())

# The numbers of the data's rows in a model frame.
rows_used <- function(frame, data) match(attr(frame, "row.names"), attr(data, "row.names"))

# The same, for a fit that keeps no frame. Its na.action counts within the subset.
rows_kept <- function(data, subset, omitted = NULL) {
  rows <- seq_len(nrow(data))
  if (!is.null(subset)) rows <- rows[eval(subset, data, globalenv())]
  if (length(omitted)) rows[-omitted] else rows
}

# Returns a subset that chooses the rows of the model frame which the code `frame` gives. Cutting
# the data down instead would move a spline's knots, and the rows that a subset numbers.
subset_for_frame <- function(made, frame) {
  name <- as.name(utils::tail(make.unique(c(names(made$data), "used")), 1))
  run_code(made, bquote(.(name) <- rownames(data) %in% rownames(.(frame))))
  name
}

formulas_in <- function(options) {
  if (!is.list(options) || is.object(options)) return(NULL)
  c(unlist(options[intersect(c("formula", "reduced"), names(options))]), unlist(lapply(options, formulas_in)))
}

# Runs the code that must come before any of these formulas.
prepare_formulas <- function(data, formulas) {
  code <- as.expression(lapply(formulas, str2lang))
  functions <- function(x) if (is.call(x)) c(deparse(x[[1]]), unlist(lapply(as.list(x)[-1], functions)))
  made <- run_code(data, if (any(c("ns", "bs") %in% unlist(lapply(code, functions)))) quote(library(splines)))
  for (name in setdiff(all.vars(code), c(names(data), "T", "F", "pi", "."))) {
    parts <- names(data)[startsWith(as.character(names(data)), paste0(name, "."))]
    if (length(parts) < 2) next
    columns <- stats::setNames(lapply(parts, column_call), substring(parts, nchar(name) + 2))
    run_code(made, bquote(.(column_call(name)) <- cbind(..(columns)), splice = TRUE),
             if ("." %in% all.vars(code)) bquote(data[.(parts)] <- NULL))
  }
  made
}
