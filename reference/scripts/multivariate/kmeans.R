include("core/columns_matrix")
include("readers/kmeans")

run_kmeans <- function(data, centers, columns = NULL, nstart = NULL, iter_max = NULL,
                       algorithm = NULL, seed = 1) {
  made <- run_code(data, matrix_statement(data, columns))
  counted <- is.integer(centers) && length(centers) == 1
  if (!counted) {
    centres <- starting_centres(centers, colnames(made$x))
    centers <- call("matrix", as.numeric(centres), nrow(centres))
  }
  run_code(made, if (counted) call("set.seed", seed),
           fit = r_call(kmeans, quote(x), centers = centers, iter.max = iter_max, nstart = nstart,
                        algorithm = algorithm))
  answer(read_kmeans(made), made)
}

read_kmeans <- function(made) quantities(made$fit)

starting_centres <- function(centers, variables) {
  if (is.data.frame(centers)) {
    return(columns_matrix(centers, if (all(variables %in% names(centers))) variables))
  }
  if (is.list(centers)) do.call(rbind, lapply(centers, unlist)) else as.matrix(centers)
}
