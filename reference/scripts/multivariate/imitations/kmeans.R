# R cannot repeat another library's random starts, so it is started where that library ended. Any
# local optimum would pass that test, so R also searches from starts of its own.

imitate_kmeans <- function(data, ..., own_starts) {
  result <- run_kmeans(data, ...)
  reached <- result$values
  set.seed(1)
  own <- suppressWarnings(kmeans(result$call$x, length(reached$size), iter.max = 100, nstart = own_starts))
  if (own$tot.withinss < reached$tot_withinss - 1e-9 * reached$totss) {
    result$undetermined <- list(undetermined(sprintf(paste(
      "The random start decides these clusters. From Python's centres R reaches a sum of squares",
      "of %.7g, but from %d starts of its own a better one, %.7g. Raise n_init."
    ), reached$tot_withinss, own_starts, own$tot.withinss), tot_withinss = TRUE))
  }
  result
}
