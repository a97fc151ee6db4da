# The arguments that give a test one or two samples, from a formula or from columns.

include("readers/htest")

# A call such as t.test(y ~ g, data = data) or t.test(data$x, data$y, paired = TRUE), with the
# options in `...` under R's names. `.function` is a name, as in quote(t.test).
samples_call <- function(.function, formula = NULL, x = NULL, y = NULL, paired = NULL, ...) {
  samples <- if (is.null(formula)) {
    lapply(c(x, y), column_call)
  } else {
    c(formula_call(formula), data = quote(data), subset = subset_of(formula))
  }
  with_options(as.call(c(.function, samples)), paired = if (isTRUE(paired)) TRUE, ...)
}

# Code for the list of the samples that such a call uses: named, and without missing values.
samples_code <- function(formula = NULL, x = NULL, y = NULL, paired = NULL) {
  if (is.null(formula)) {
    columns <- bquote(data[.(c(x, y))])
    return(if (isTRUE(paired)) bquote(na.omit(.(columns))) else bquote(lapply(.(columns), na.omit)))
  }
  frame <- frame_call(formula)
  if (is_pair(formula)) return(bquote(as.data.frame(unclass(.(frame)[[1]]))))
  if (identical(frame[[2]][[3]], 1)) return(frame)
  bquote(with(list(frame = .(frame)), split(frame[[1]], frame[[2]], drop = TRUE)))
}

is_pair <- function(formula) !is.null(formula) && identical(as.list(formula_call(formula)[[2]])[[1]], quote(Pair))

# Most tests refuse logical values. This code makes numbers of such columns.
numbers_code <- function(data, columns) {
  columns <- Filter(function(name) !is.numeric(data[[name]]), columns)
  if (length(columns)) bquote(data[.(columns)] <- lapply(data[.(columns)], as.numeric))
}

# Likewise for a formula's response.
numeric_formula <- function(data, formula) {
  code <- formula_call(formula)
  if (!is.null(code) && !is.numeric(eval(code[[2]], data, globalenv()))) {
    code[[2]] <- call("as.numeric", code[[2]])
  }
  with_subset(code, subset_of(formula))
}

# Pairs count once. `samples` is what samples_code() made, and `test` is the htest.
sample_size <- function(samples, test) {
  paired <- grepl("Paired|signed rank", test$method)
  if (paired) length(samples[[1]]) else sum(lengths(samples))
}

open_statistic <- function(values, reason) {
  if (!is.finite(values$statistic)) wholly_undetermined(reason, setdiff(names(values), c("n", "df")))
}
