include("multivariate/cluster_stability")
include("multivariate/cluster_indices")
include("workflows/patterns/matching")

cluster_solution <- function(k, samples, bootstraps, nstart, runs, seed) {
  stable <- run_cluster_stability(samples$derivation, k, bootstraps = bootstraps, runs = runs,
                                  nstart = nstart, seed = seed)$values
  by_size <- order(-stable$size)
  means <- stable$centers[by_size, ]
  rownames(means) <- pattern_names(k)
  others <- lapply(samples[c("replication", "whole")], function(sample) {
    fit <- run_kmeans(sample, k, nstart = nstart, iter_max = 100, seed = seed)$values
    order <- best_pairing(as.matrix(dist(rbind(means, fit$centers)))[1:k, k + 1:k]^2)
    relative <- replace(abs((means - fit$centers[order, ]) / means), means == 0, NA)
    deviation <- 100 * rowMeans(relative, na.rm = TRUE)
    list(deviation = replace(deviation, is.na(deviation), NA), cluster = match(fit$cluster, order))
  })
  indices <- run_cluster_indices(samples$derivation, stable$cluster, most_rows = 5000)
  list(means = t(means), size = setNames(stable$size[by_size], pattern_names(k)),
       jaccard = setNames(stable$jaccard[by_size], pattern_names(k)),
       deviation = sapply(others, `[[`, "deviation"), membership = others$whole$cluster,
       indices = indices$values, notes = unlist(indices$notes))
}
