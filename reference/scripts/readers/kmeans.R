include("readers/object")

quantities.kmeans <- function(object, ...) {
  by_cluster <- function(x) stats::setNames(x, rownames(object$centers))
  centres <- object$centers
  centres[object$size == 0, ] <- NA
  list(n = length(object$cluster), cluster = unname(object$cluster), centers = centres,
       size = by_cluster(object$size), withinss = by_cluster(object$withinss),
       tot_withinss = object$tot.withinss, betweenss = object$betweenss, totss = object$totss,
       iter = object$iter, ifault = max(object$ifault, 0))
}

question.kmeans <- function(object) list(method = "kmeans")
