# Runs a top-level program as Rscript would, and gives what it leaves in the order it was made.
# All state is local, since programs often begin by clearing the workspace.
# `only` is the names that a recording keeps, and so is part of what it answers.
local(envir = new.env(parent = baseenv()), function(file, only) {
  made <- counters <- character()
  line <- failure <- NULL
  leave <- function(save = "default", status = 0, ...) {
    if (status != 0) stop("the program quit with status ", status, call. = FALSE)
    invokeRestart("leave_program")
  }
  attach(list(q = leave, quit = leave), name = "program", warn.conflicts = FALSE)

  run <- function() {
    lines <- sub("^\ufeff", "", readLines(file, encoding = "UTF-8", warn = FALSE))
    code <- parse(text = lines, srcfile = srcfilecopy(basename(file), lines), encoding = "UTF-8")
    starts <- vapply(attr(code, "srcref"), `[[`, 0L, 1L)
    for (i in seq_along(code)) {
      line <<- starts[[i]]
      statement <- code[[i]]
      if (is.call(statement) && identical(statement[[1]], quote(`for`))) {
        counters <<- c(counters, as.character(statement[[2]]))
      }
      result <- withVisible(eval(statement, globalenv()))
      if (result$visible) eval(quote(print(x)), list(x = result$value), globalenv())
      made <<- union(made, ls(globalenv()))
    }
  }
  tryCatch(withRestarts(run(), leave_program = function() NULL), error = function(condition) {
    place <- paste0(basename(file), if (length(line)) paste0(", line ", line))
    failure <<- paste0("R failed (", place, "): ", trimws(conditionMessage(condition)))
    # The host installs the package, if it can, and runs the program again.
    if (inherits(condition, "packageNotFoundError")) stop(condition)
  })
  names <- setdiff(intersect(c(made, ls(globalenv())), ls(globalenv())), counters)
  structure(list(items = mget(names, globalenv()), failure = failure), class = "workspace")
})
