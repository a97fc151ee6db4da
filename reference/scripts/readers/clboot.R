include("readers/kmeans")

quantities.clboot <- function(object, ...) {
  by_cluster <- function(x) stats::setNames(x, seq_len(object$nc))
  partition <- object$result$result
  c(list(jaccard = by_cluster(object$bootmean),
         replicates = matrix(object$bootresult, object$nc, dimnames = list(seq_len(object$nc), NULL)),
         dissolved = by_cluster(object$bootbrd), recovered = by_cluster(object$bootrecover)),
    if (inherits(partition, "kmeans")) quantities(partition)[c("n", "cluster", "centers", "size", "totss")])
}

question.clboot <- function(object) {
  if (!inherits(object$result$result, "kmeans")) return(NULL)
  list(method = "cluster_stability", k = object$nc, bootstraps = object$B)
}
