# Times `benchmark`, warm and with R's just-in-time compiler on, as in a user's session.
time_benchmark <- function(data, options, long_run) {
  compiler::enableJIT(3)
  share <- 1
  once <- function() {
    started <- Sys.time()
    result <- do.call(benchmark, c(list(quote(data)), options))
    seconds <- as.numeric(Sys.time() - started, units = "secs")
    if (is.list(result) && !is.null(result[["share"]])) share <<- result[["share"]]
    seconds
  }
  first <- once()
  if (first >= long_run) return(list(seconds = first, share = share))
  # R compiles a function on its second call.
  if (first < 0.5) once()
  times <- once()
  while (length(times) < 25 && sum(times) < 0.4) times <- c(times, once())
  list(seconds = median(times), share = share)
}
