include("core/columns_matrix")
include("readers/prcomp")

run_prcomp <- function(data, columns = NULL, center = NULL, scale = NULL, rank = NULL) {
  made <- run_code(data, matrix_statement(data, columns, complete = anyNA(data)),
                   fit = r_call(prcomp, quote(x), center = center, scale. = scale, rank. = rank))
  answer(read_prcomp(made), made, rows = setdiff(seq_len(nrow(data)), attr(made$x, "na.action")),
         undetermined = list(free_directions(made$fit)))
}

read_prcomp <- function(made) quantities(made$fit)

# A direction's rounding error is that of the first SD, over the gap to the nearest other.
free_directions <- function(fit) {
  sdev <- c(fit$sdev, numeric(nrow(fit$rotation) - length(fit$sdev)))
  close <- -diff(c(Inf, sdev, -Inf)) < 1e-7 * sdev[[1]]
  tied <- (utils::head(close, -1) | close[-1])[seq_len(ncol(fit$rotation))]
  cells <- function(x) matrix(tied, nrow(x), ncol(x), byrow = TRUE)
  if (any(tied)) {
    undetermined("Equal variances leave the directions of their components free.",
                 rotation = cells(fit$rotation), scores = cells(fit$x))
  }
}
