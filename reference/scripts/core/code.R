# The code that a report shows, which is the code that ran.

# Builds a call, as in r_call(pscl::hurdle, formula, data = quote(data), dist = dist). An argument
# that is NULL is left out, so R's own default stands.
r_call <- function(.function, ...) {
  as.call(c(substitute(.function), Filter(Negate(is.null), list(...))))
}

# Adds options to a call under R's names: conf_level becomes conf.level.
with_options <- function(.call, ...) {
  options <- Filter(Negate(is.null), list(...))
  names(options) <- chartr("_", ".", names(options))
  as.call(c(as.list(.call), options))
}

# A column enters code as a name, so it is never run.
column_call <- function(name) if (!is.null(name)) call("$", quote(data), as.name(name))

# A formula as code. It takes its environment from where it is run.
formula_call <- function(formula) if (is.character(formula)) str2lang(formula) else with_subset(formula, NULL)

# Runs statements, and returns the environment that holds what they made. `.from` is the data, or
# such an environment to go on in. A named statement is assigned to that name and is a result, which
# an exported script prints; the others prepare. With `.may_fail`, an error leaves no result.
run_code <- function(.from, ..., .may_fail = FALSE) {
  made <- if (is.environment(.from)) .from else list2env(list(data = .from), parent = globalenv())
  statements <- Filter(Negate(is.null), list(...))
  for (i in seq_along(statements)) {
    name <- c(names(statements)[i], "")[[1]]
    statement <- if (nzchar(name)) call("<-", as.name(name), statements[[i]]) else statements[[i]]
    text <- code_text(statement)
    attempt <- if (.may_fail) function(work) try(work, silent = TRUE) else identity
    failed <- inherits(attempt(eval(str2lang(text), made)), "try-error")
    made$.statements <- c(made$.statements, statement)
    made$.code <- c(made$.code, if (failed) code_text(call("try", statement)) else text)
    if (nzchar(name) && !failed) made$.results <- union(made$.results, name)
  }
  made
}

# Takes into `made` what was run in `other`, as target <- local({data <- <data>; <code>; <result>}).
# Code after the last assignment to something that `result` uses is left out.
nest_code <- function(made, target, other, result, data = NULL) {
  assigns <- function(line) is.call(line) && identical(line[[1]], quote(`<-`)) && any(all.vars(line[[2]]) %in% all.vars(result))
  needed <- seq_len(Position(assigns, other$.statements, right = TRUE, nomatch = length(other$.code)))
  body <- c(if (!is.null(data)) call("<-", quote(data), data), lapply(other$.code[needed], str2lang), result)
  statement <- call("<-", target, call("local", as.call(c(quote(`{`), body))))
  eval(call("<-", target, call("quote", eval(result, other))), made)
  made$.statements <- c(made$.statements, statement)
  made$.code <- c(made$.code, code_text(statement))
  made
}

code_text <- function(code) {
  written <- function(...) {
    control <- c("keepNA", "niceNames", "showAttributes", ...)
    paste(sub(" +$", "", deparse(code, width.cutoff = 500L, backtick = TRUE, control = control)), collapse = "\n")
  }
  exact <- written("digits17")
  # 0.9 need not be 0.90000000000000002.
  if (identical(short <- written(), exact) || !identical(str2lang(short), str2lang(exact))) exact else short
}

# All that was run, after the definitions of any of our functions that it uses.
shown_code <- function(made) {
  needed <- character()
  waiting <- unlist(lapply(made$.statements, free_names))
  while (length(waiting <- setdiff(intersect(waiting, names(globalenv())), needed))) {
    needed <- c(waiting, needed)
    waiting <- unlist(lapply(mget(waiting, globalenv()), free_names))
  }
  definitions <- vapply(needed, function(name) paste(name, "<-", code_text(get(name))), "")
  unname(c(definitions, made$.code))
}

# The names that code takes from outside itself. Those in a formula or after $ are columns.
free_names <- function(code) {
  if (is.function(code)) code <- call("function", formals(code), body(code))
  if (is.name(code)) return(as.character(code))
  if (is.null(code) || (!is.call(code) && !is.pairlist(code))) return(NULL)
  head <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
  if (head %in% c("~", "::")) return(NULL)
  parts <- as.list(code)[if (head %in% c("$", "<-")) 2 + (head == "<-") else TRUE]
  used <- unique(unlist(lapply(parts, free_names)))
  if (head == "function") setdiff(used, names(code[[2]])) else used
}

# The statements that print each result as R's users see it: a model by its summary.
printing_code <- function(made) {
  # getS3method would load the package tools, which takes longer than most fits.
  registered <- baseenv()[[".__S3MethodsTable__."]]
  has_summary <- function(kind) exists(paste0("summary.", kind), registered)
  lapply(made$.results, function(name) {
    object <- made[[name]]
    if (isS4(object)) {
      return(sprintf('print(methods::getGeneric("summary")(%s))', name))
    }
    if (inherits(object, "survfit")) {  # Its summary leaves out the medians.
      return(sprintf("print(list(steps = summary(%1$s), medians = %1$s))", name))
    }
    # The summaries of these leave out the estimates.
    is_model <- is.list(object) && !inherits(object, c("data.frame", "psych", "prcomp")) &&
      any(vapply(class(object), has_summary, NA))
    sprintf(if (is_model) "print(summary(%s))" else "print(%s)", name)
  })
}
