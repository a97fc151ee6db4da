# R's side of the worker. prepare() runs in the warm process, and answer() in a fork of it or, where
# there is none, in that process itself.

folder <- getwd()
scripts <- new.env()
uses <- new.env()
versions <- new.env()

# Only a call's own code is compiled as it runs. A fork would compile these functions every time.
jit <- compiler::enableJIT
jit(0)
options(device = function(...) grDevices::pdf(NULL), keep.source = FALSE)

# A package may fail, or take another route, when an optional one is absent. The host is told which
# were asked for, so that an answer does not depend on what happens to be installed already.
optional <- character()
require_namespace <- base::requireNamespace
unlockBinding("requireNamespace", baseenv())
assign("requireNamespace", envir = baseenv(), function(package, ...) {
  found <- require_namespace(package, ...)
  if (!found) optional <<- union(optional, as.character(package)[[1]])
  invisible(found)
})
lockBinding("requireNamespace", baseenv())

# The files that a user's code reads are part of the question, so the host is told of them. R's own
# readers all open one of these connections, and those of packages resolve the path first.
files_read <- files_written <- files_sought <- character()
read_in_forks <- file.path(folder, "forked")  # What a worker of mclapply notes in memory ends with it.
watch_files <- function() {
  unlink(read_in_forks)
  process <- Sys.getpid()
  slashed <- function(paths) if (.Platform$OS.type == "windows") chartr("\\", "/", paths) else paths
  not_the_users <- paste0(slashed(c(R.home(), .libPaths(), tempdir(), "/etc", "/proc", "/sys")), "/")
  note <- function(paths, mode) {
    if (!is.character(paths)) return()
    paths <- slashed(path.expand(sub("^file://", "", paths[!is.na(paths)])))
    paths <- ifelse(grepl("^([A-Za-z]:)?/", paths), paths, file.path(getwd(), paths))
    if (any(grepl("^[wa]", mode))) return(files_written <<- c(files_written, paths))
    paths <- Filter(function(path) !any(startsWith(path, not_the_users)), paths)
    if (identical(mode, "sought")) return(files_sought <<- union(files_sought, paths))
    paths <- setdiff(paths, files_written)
    if (Sys.getpid() != process) cat(sprintf("%s\n", paths), file = read_in_forks, sep = "", append = TRUE)
    files_read <<- union(files_read, paths)
  }
  for (name in c("file", "gzfile", "bzfile", "xzfile", "unz", "normalizePath", "file.exists")) {
    watched <- baseenv()[[name]]
    arguments <- names(formals(watched))
    noting <- as.call(list(note, as.name(arguments[1]), if ("open" %in% arguments) quote(open) else ""))
    if (name == "file.exists") noting <- as.call(list(note, quote(c(...)), "sought"))
    body(watched) <- call("{", noting, body(watched))
    unlockBinding(name, baseenv())
    assign(name, watched, envir = baseenv())
  }
}

read_code <- function() {
  lines <- readLines(file.path(folder, "code"), encoding = "UTF-8", warn = FALSE)
  as.call(c(as.name("{"), as.list(parse(text = lines, keep.source = FALSE, encoding = "UTF-8"))))
}

count_use <- function(name) uses[[name]] <- if (is.null(uses[[name]])) 1 else uses[[name]] + 1

version_of <- function(package) {
  if (!is.null(versions[[package]])) return(versions[[package]])
  description <- system.file("DESCRIPTION", package = package)
  if (nzchar(description)) read.dcf(description, "Version")[[1]]
}

# R reads a package's functions from disk when they are first called, which each fork would repeat.
read_functions <- function(package) {
  namespace <- asNamespace(package)
  for (place in list(namespace, namespace[[".__S3MethodsTable__."]])) {
    if (!is.null(place)) eapply(place, is.null, all.names = TRUE)
  }
}

# Loads packages and compiles code for the forks to inherit, and is NULL if there was nothing to do.
# The code itself never runs here, and a fault is left for the fork to meet again. Work that pays
# only over several calls waits until there have been several.
prepare <- function(key, ...) {
  changed <- NULL
  in_steady_use <- FALSE
  attempt <- function(work) {
    changed <<- TRUE
    try(suppressWarnings(suppressMessages(work)), silent = TRUE)
  }
  for (package in c("base", "compiler", "stats", ...)) {
    used <- count_use(package)
    if (used == 1) attempt({
      loadNamespace(package)
      versions[[package]] <- version_of(package)
    })
    if (used == 30) attempt(read_functions(package))
    if (used >= 30) in_steady_use <- TRUE
  }
  if (nzchar(key) && count_use(key) == 3) {
    attempt(scripts[[key]] <- compiler::compile(read_code(), options = list(suppressAll = TRUE)))
  }
  # Loading and compiling leave as much garbage as R holds, and a fork's cost grows with its size.
  if (in_steady_use && !is.null(changed)) gc()
  changed
}

refuse_bare_code <- function() {
  refuse("The R code must end with a function, such as function(data) list(m = mean(data$x)).")
}

call_function <- function(request, data, key) {
  setwd(if (is.null(request$directory)) file.path(folder, "work") else request$directory)
  if (request$watch_files) watch_files()
  set.seed(request$seed, "Mersenne-Twister", "Inversion", "Rejection")
  if (request$compile) jit(3)
  on.exit(jit(0))
  code <- if (nzchar(key)) scripts[[key]]
  last <- withCallingHandlers(
    eval(if (is.null(code)) read_code() else code, globalenv()),
    error = function(condition) {
      # Outside a function, `data` is R's own function of that name.
      if (!is.null(data) && grepl("'closure' is not subsettable", conditionMessage(condition))) {
        refuse_bare_code()
      }
    }
  )
  options <- as.list(request$options)
  if (!is.null(request$name)) {
    last <- get0(request$name, globalenv(), mode = "function", inherits = FALSE)
    if (is.null(last)) refuse("The R code defines no function '", request$name, "'.")
  }
  if (!is.function(last)) {
    if (is.null(data) && !length(options)) return(last)
    refuse_bare_code()
  }
  first <- names(formals(args(last)))[1]
  takes_data <- !is.null(data) || (length(first) && !first %in% names(options))
  # By name, so that a model's record of its call does not hold the function and all the data.
  scope <- list2env(list(analysis = last, data = data), parent = globalenv())
  do.call("analysis", c(if (takes_data) list(quote(data)), options), envir = scope)
}

describe <- function(condition) {
  text <- iconv(enc2utf8(conditionMessage(condition)), "UTF-8", "UTF-8", sub = "byte")
  text <- trimws(gsub("\\s+", " ", paste(text, collapse = " ")))
  if (inherits(condition, "refusal")) return(text)
  call <- conditionCall(condition)
  name <- if (is.call(call)) deparse(call[[1]], nlines = 1)
  if (is.null(name) || name %in% c("analysis", "eval", "doTryCatch") || startsWith(name, "(")) {
    paste("R error:", text)
  } else {
    paste0("R error in ", name, "(): ", text)
  }
}

answer <- function(key) {
  connection <- file(file.path(folder, "request"), "rb", raw = TRUE)
  request <- unserialize(connection)
  data <- unserialize(connection)
  close(connection)
  optional <<- warnings <- character()
  keep_warning <- function(condition) {
    # Code that sets options(warn = 2) wants R to turn the warning into an error.
    if (isTRUE(getOption("warn") >= 2)) return()
    if (length(warnings) < 50) warnings <<- unique(c(warnings, conditionMessage(condition)))
    tryInvokeRestart("muffleWarning")
  }
  reply <- tryCatch({
    started <- unclass(Sys.time())
    value <- withCallingHandlers(call_function(request, data, key), warning = keep_warning)
    seconds <- unclass(Sys.time()) - started
    read <- list(value = value)
    if (!is.null(request$readers)) {
      read <- withCallingHandlers(read_objects(value, request$readers), warning = keep_warning)
    }
    packages <- as.list(unlist(sapply(request$packages, version_of, simplify = FALSE)))
    list(value = plain(read$value, "result"), objects = as.list(read$objects), seconds = seconds,
         packages = packages, r_version = paste(R.version$major, R.version$minor, sep = "."))
  }, error = function(condition) {
    absent <- inherits(condition, "packageNotFoundError")
    c(list(error = describe(condition)), if (absent) list(missing = condition$package[[1]]))
  })
  reply$warnings <- as.list(warnings)
  reply$optional <- as.list(optional)
  files <- union(files_read, setdiff(files_sought, files_written))
  if (request$watch_files && file.exists(read_in_forks)) files <- union(files, readLines(read_in_forks))
  reply$files <- as.list(files[!startsWith(files, paste0(folder, "/"))])
  connection <- file(file.path(folder, "reply"), "wb", raw = TRUE)
  # Version 2 writes every vector out in full, where version 3 has compact forms.
  serialize(reply, connection, xdr = FALSE, version = 2)
  close(connection)
}

# Without fork, a tidy call's R serves the next one too, provided that all of this is as it was.
state <- function() {
  namespaces <- sort(loadedNamespaces())
  methods <- vapply(namespaces, function(name) length(asNamespace(name)$.__S3MethodsTable__.), 0)
  list(methods, search(), options(), Sys.getenv(), Sys.getlocale(), names(getLoadedDLLs()),
       getAllConnections(), sink.number(), grDevices::dev.list())
}

remembered <- attached <- NULL
remember <- function() {
  La_version()  # R loads LAPACK on first use, and that is no trace.
  attached <<- search()
  remembered <<- state()
}

# Undoes what is simple to undo, and is NULL unless that was everything.
restore <- function() {
  setwd(folder)
  unlink(dir(c("work", tempdir()), all.files = TRUE, full.names = TRUE, no.. = TRUE), recursive = TRUE)
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  for (name in setdiff(search(), attached)) try(detach(name, character.only = TRUE), silent = TRUE)
  if (identical(state(), remembered)) TRUE
}

# Every fork needs these, so read them from disk once.
invisible(list(set.seed, tryInvokeRestart, make.unique, list2env, Sys.time, as.POSIXct, file.path,
               is.data.frame, is.factor, inherits, sapply, unlist, formals, serialize, unserialize,
               close.connection, readLines, parse, get0, withCallingHandlers, do.call, unname))
