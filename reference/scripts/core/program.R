# Runs a top-level program as Rscript would, and gives what it leaves in the order it was made.
# All state is local, since programs often begin by clearing the workspace.
# `only` is the names that a recording keeps, and so is part of what it answers.
local(envir = new.env(parent = baseenv()), function(file, only) {
  made <- character()
  counters <- list()
  held <- function() setdiff(ls(globalenv(), all.names = TRUE), ".Random.seed")
  line <- failure <- NULL
  leave <- function(save = "default", status = 0, ...) {
    if (status != 0) stop("the program quit with status ", status, call. = FALSE)
    invokeRestart("leave_program")
  }
  attach(list(q = leave, quit = leave), name = "program", warn.conflicts = FALSE)

  run <- function() {
    lines <- sub("^\ufeff", "", readLines(file, encoding = "UTF-8", warn = FALSE))
    code <- parse(text = lines, srcfile = srcfilecopy(basename(file), lines), encoding = "UTF-8")
    # Compiled code and commands open files unseen. So each file that a string names is looked for,
    # which tells the host of it, unless the program changes it.
    tokens <- utils::getParseData(code)
    strings <- gsub("^.|.$", "", tokens$text[tokens$token == "STR_CONST"])
    named <- file.path(getwd(), unique(c(strings, unlist(strsplit(strings, "[ '\"<|]+")))))
    stamps <- function() suppressWarnings(file.info(named, extra_cols = FALSE))
    before <- stamps()
    on.exit(file.exists(named[which(!before$isdir & before$mtime == stamps()$mtime)]))
    starts <- vapply(attr(code, "srcref"), `[[`, 0L, 1L)
    for (i in seq_along(code)) {
      line <<- starts[[i]]
      statement <- code[[i]]
      result <- withVisible(eval(statement, globalenv()))
      if (is.call(statement) && identical(statement[[1]], quote(`for`))) {
        name <- as.character(statement[[2]])
        counters[name] <<- list(globalenv()[[name]])
      }
      if (result$visible) eval(quote(print(x)), list(x = result$value), globalenv())
      made <<- union(made, held())
    }
  }
  tryCatch(withRestarts(run(), leave_program = function() NULL), error = function(condition) {
    place <- paste0(basename(file), if (length(line)) paste0(", line ", line))
    failure <<- paste0("R failed (", place, "): ", trimws(conditionMessage(condition)))
    # The host installs the package, if it can, and runs the program again.
    if (inherits(condition, "packageNotFoundError")) stop(condition)
  })
  items <- mget(intersect(c(made, held()), held()), globalenv())
  # A name that was given another value after its loop is a result.
  loops <- Filter(function(name) identical(counters[[name]], items[[name]]), names(counters))
  structure(list(items = items[setdiff(names(items), loops)], loops = loops, failure = failure),
            class = "workspace")
})
