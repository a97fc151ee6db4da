include("multivariate/kmeans")

run_cluster_stability <- function(data, k, columns = NULL, bootstraps = 100, runs = 1,
                                  nstart = runs, multipleboot = FALSE, seed = 1) {
  # clusterboot clusters the data first, and then each resample.
  calls <- 0
  best_of_runs <- function(x, ...) {
    calls <<- calls + 1
    fpc::kmeansCBI(x, krange = k, runs = if (calls == 1) nstart else runs)
  }
  fit <- fpc::clusterboot(columns_matrix(data, columns), B = bootstraps, distances = FALSE,
                          clustermethod = best_of_runs, multipleboot = multipleboot, seed = seed,
                          count = FALSE)
  by_cluster <- function(x) setNames(x, seq_len(k))
  answer(
    c(list(jaccard = by_cluster(fit$bootmean),
           replicates = matrix(fit$bootresult, k, dimnames = list(seq_len(k), NULL)),
           dissolved = by_cluster(fit$bootbrd), recovered = by_cluster(fit$bootrecover)),
      kmeans_quantities(fit$result$result)[c("n", "cluster", "centers", "size", "totss")]),
    c(columns_text(columns),
      sprintf(paste("fpc::clusterboot(x, B = %d, clustermethod = fpc::kmeansCBI, krange = %d,",
                    "runs = %d, multipleboot = %s, seed = %d)"),
              bootstraps, k, runs, multipleboot, seed)),
    notes = if (nstart != runs) sprintf("The data themselves were clustered with runs = %d.", nstart),
    model = fit
  )
}
