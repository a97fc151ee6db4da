include("core/columns_matrix")
include("readers/clboot")

run_cluster_stability <- function(data, k, columns = NULL, bootstraps = NULL, runs = 1,
                                  nstart = runs, multipleboot = NULL, seed = 1) {
  method <- if (nstart == runs) quote(fpc::kmeansCBI) else call("kmeans_with_first_runs", nstart)
  made <- run_code(data, matrix_statement(data, columns), fit = r_call(
    fpc::clusterboot, quote(x), B = bootstraps, clustermethod = method, krange = k, runs = runs,
    multipleboot = multipleboot, seed = seed, count = FALSE
  ))
  answer(read_cluster_stability(made), made)
}

read_cluster_stability <- function(made) quantities(made$fit)

# clusterboot clusters the data first, and then each resample.
kmeans_with_first_runs <- function(first_runs) {
  calls <- 0
  function(x, krange, runs, ...) {
    calls <<- calls + 1
    fpc::kmeansCBI(x, krange = krange, runs = if (calls == 1) first_runs else runs)
  }
}
