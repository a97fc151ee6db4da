include("multivariate/cluster_stability")
include("multivariate/cluster_indices")
include("multivariate/kmeans")
include("workflows/patterns/matching")
include("workflows/patterns/steps")

# The indices are found for every k, so clusterCrit is given fewer rows than it is alone.
WORKFLOW_CLUSTERCRIT_ROWS <- 5000

run_partitions <- function(k, made, bootstraps, nstart, runs, seed) {
  stable <- step_name("stability", k)
  run_step(made, stable, quote(top_coded$derivation), function(data) {
    run_cluster_stability(data, k, bootstraps = bootstraps, runs = runs, nstart = nstart, seed = seed)
  })
  for (sample in c("replication", "whole")) {
    run_step(made, step_name("kmeans", k, sample), call("$", quote(top_coded), as.name(sample)),
             function(data) run_kmeans(data, k, nstart = nstart, iter_max = 100, seed = seed))
  }
  indices <- indices_call(quote(as.matrix(top_coded$derivation)),
                          bquote(.(as.name(stable))$partition),
                          sum(made$derivation) > WORKFLOW_CLUSTERCRIT_ROWS)
  do.call(run_code, c(list(made), stats::setNames(list(indices), step_name("indices", k))), quote = TRUE)
}

read_partitions <- function(k, made) {
  stable <- quantities(made[[step_name("stability", k)]])
  by_size <- order(-stable$size)
  means <- stable$centers[by_size, ]
  rownames(means) <- pattern_names(k)
  others <- sapply(c("replication", "whole"), simplify = FALSE, function(sample) {
    fit <- quantities(made[[step_name("kmeans", k, sample)]])
    order <- best_pairing(as.matrix(dist(rbind(means, fit$centers)))[1:k, k + 1:k]^2)
    relative <- replace(abs((means - fit$centers[order, ]) / means), means == 0, NA)
    deviation <- 100 * rowMeans(relative, na.rm = TRUE)
    list(deviation = replace(deviation, is.na(deviation), NA), order = order,
         cluster = match(fit$cluster, order))
  })
  list(means = t(means), size = setNames(stable$size[by_size], pattern_names(k)),
       jaccard = setNames(stable$jaccard[by_size], pattern_names(k)),
       deviation = sapply(others, `[[`, "deviation"), membership = others$whole$cluster,
       indices = made[[step_name("indices", k)]],
       membership_code = bquote(match(.(as.name(step_name("kmeans", k, "whole")))$cluster,
                                      .(as.integer(others$whole$order)))))
}

cluster_quantities <- function(clusters) {
  each <- function(f) vapply(clusters, f, 0)
  list(cluster_means = joined(clusters, "means", cbind), cluster_size = joined(clusters, "size"),
       jaccard = joined(clusters, "jaccard"), cluster_deviation = joined(clusters, "deviation", rbind),
       mean_cluster_deviation = each(function(s) mean(s$deviation[, "replication"])),
       calinski_harabasz = each(function(s) s$indices$calinski_harabasz),
       davies_bouldin = each(function(s) s$indices$davies_bouldin),
       cluster = sapply(clusters, `[[`, "membership"))
}
