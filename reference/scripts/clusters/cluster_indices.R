include("core/columns_matrix")

run_cluster_indices <- function(data, cluster, columns = NULL) {
  named <- is.character(cluster) && length(cluster) == 1
  if (named && is.null(columns)) columns <- setdiff(names(data), cluster)
  labels <- as.integer(factor(if (named) data[[cluster]] else cluster))
  indices <- clusterCrit::intCriteria(columns_matrix(data, columns), labels,
                                      c("Calinski_Harabasz", "Davies_Bouldin"))
  answer(c(list(n = length(labels), k = max(labels)), indices),
         'clusterCrit::intCriteria(x, cluster, c("Calinski_Harabasz", "Davies_Bouldin"))')
}
