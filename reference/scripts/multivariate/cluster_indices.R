include("core/columns_matrix")

# clusterCrit's time grows with the square of the rows: 20,000 take about 10 s.
CLUSTERCRIT_ROWS <- 20000

run_cluster_indices <- function(data, cluster, columns = NULL) {
  named <- is.character(cluster) && length(cluster) == 1
  if (named && is.null(columns)) columns <- setdiff(names(data), cluster)
  labels <- bquote(as.integer(factor(.(if (named) column_call(cluster) else as.integer(factor(cluster))))))
  large <- nrow(data) > CLUSTERCRIT_ROWS
  made <- run_code(data, matrix_statement(data, columns), bquote(cluster <- .(labels)),
                   indices = indices_call(quote(x), quote(cluster), large))
  answer(read_cluster_indices(made), made, formulas = if (large) "davies_bouldin",
         notes = if (large) WITHOUT_CLUSTERCRIT)
}

read_cluster_indices <- function(made) {
  c(list(n = length(made$cluster), k = max(made$cluster)), made$indices)
}

indices_call <- function(x, cluster, large) {
  if (!large) return(bquote(clusterCrit::intCriteria(.(x), .(cluster), c("Calinski_Harabasz", "Davies_Bouldin"))))
  bquote(list(calinski_harabasz = fpc::calinhara(.(x), .(cluster)),
              davies_bouldin = davies_bouldin(.(x), .(cluster))))
}

WITHOUT_CLUSTERCRIT <- paste(
  "clusterCrit is too slow for this many rows. Calinski-Harabasz is from fpc::calinhara, and",
  "Davies-Bouldin is the published formula, written in R."
)

davies_bouldin <- function(x, labels) {
  centres <- rowsum(x, labels) / tabulate(labels)
  radii <- tapply(sqrt(rowSums((x - centres[labels, , drop = FALSE])^2)), labels, mean)
  ratios <- outer(radii, radii, "+") / as.matrix(dist(centres))
  diag(ratios) <- 0
  mean(apply(ratios, 1, max))
}
