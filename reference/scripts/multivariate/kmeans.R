include("core/columns_matrix")

run_kmeans <- function(data, centers, columns = NULL, nstart = 1, iter_max = 10,
                       algorithm = "Hartigan-Wong", seed = 1) {
  x <- columns_matrix(data, columns)
  counted <- is.integer(centers) && length(centers) == 1
  start <- if (counted) centers else starting_centres(centers, colnames(x))
  set.seed(seed)
  fit <- kmeans(x, start, iter.max = iter_max, nstart = nstart, algorithm = algorithm)
  answer(
    c(kmeans_quantities(fit), list(iter = fit$iter, ifault = max(fit$ifault, 0))),
    c(columns_text(columns),
      if (counted) sprintf("set.seed(%d)", seed),
      sprintf('kmeans(x, centers = %s, iter.max = %d, nstart = %d, algorithm = "%s")',
              if (counted) centers else sprintf("matrix(%s, %d)", deparse1(c(start)), nrow(start)),
              iter_max, nstart, algorithm)),
    model = fit
  )
}

starting_centres <- function(centers, variables) {
  if (is.data.frame(centers)) {
    return(columns_matrix(centers, if (all(variables %in% names(centers))) variables))
  }
  if (is.list(centers)) do.call(rbind, lapply(centers, unlist)) else as.matrix(centers)
}

kmeans_quantities <- function(fit) {
  by_cluster <- function(x) setNames(x, rownames(fit$centers))
  centres <- fit$centers
  centres[fit$size == 0, ] <- NA
  list(n = length(fit$cluster), cluster = unname(fit$cluster), centers = centres,
       size = by_cluster(fit$size), withinss = by_cluster(fit$withinss),
       tot_withinss = fit$tot.withinss, betweenss = fit$betweenss, totss = fit$totss)
}
