include("core/columns_matrix")

# clusterCrit's time grows with the square of the rows: 20,000 take about 10 s. Above `most_rows`,
# the first index comes from fpc and the second from its definition.
run_cluster_indices <- function(data, cluster, columns = NULL, most_rows = 20000) {
  named <- is.character(cluster) && length(cluster) == 1
  if (named && is.null(columns)) columns <- setdiff(names(data), cluster)
  x <- columns_matrix(data, columns)
  labels <- as.integer(factor(if (named) data[[cluster]] else cluster))
  large <- nrow(x) > most_rows
  indices <- if (large) {
    list(calinski_harabasz = fpc::calinhara(x, labels), davies_bouldin = davies_bouldin(x, labels))
  } else {
    clusterCrit::intCriteria(x, labels, c("Calinski_Harabasz", "Davies_Bouldin"))
  }
  answer(
    c(list(n = length(labels), k = max(labels)), indices),
    c(columns_text(columns),
      sprintf("cluster <- as.integer(factor(%s))",
              if (named) sprintf("data[[%s]]", deparse1(cluster)) else "labels"),
      'clusterCrit::intCriteria(x + 0, cluster, c("Calinski_Harabasz", "Davies_Bouldin"))'),
    notes = if (large) paste(
      "clusterCrit is too slow for this many rows. Calinski-Harabasz is from fpc::calinhara, and",
      "Davies-Bouldin is the published formula, written in R."
    )
  )
}

davies_bouldin <- function(x, labels) {
  centres <- rowsum(x, labels) / tabulate(labels)
  radii <- tapply(sqrt(rowSums((x - centres[labels, , drop = FALSE])^2)), labels, mean)
  ratios <- outer(radii, radii, "+") / as.matrix(dist(centres))
  diag(ratios) <- 0
  mean(apply(ratios, 1, max))
}
