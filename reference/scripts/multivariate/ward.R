include("core/columns_matrix")
include("readers/hclust")

run_ward <- function(data, columns = NULL, k = NULL) {
  tree_answer(data, columns, k, quote(hclust(dist(x), method = "ward.D2")))
}

read_ward <- function(made) {
  if (is.null(made$size)) return(quantities(made$tree))
  c(quantities(made$tree), list(cluster = unname(made$cluster), size = c(made$size), centers = made$centers))
}

tree_answer <- function(data, columns, k, tree, formulas = NULL) {
  if (nrow(data) > 25000) {
    stop(sprintf("hclust needs %.1f GB for each copy of the distances between %s rows, but the limit",
                 4e-9 * nrow(data)^2, format(nrow(data), big.mark = ",")),
         " is 25,000 rows. Check a sample.", call. = FALSE)
  }
  made <- run_code(data, matrix_statement(data, columns), bquote(tree <- .(tree)),
                   last_heights = quote(tail(tree$height)))
  if (!is.null(k)) {
    run_code(made, bquote(cluster <- cutree(tree, .(k))), size = quote(table(cluster)),
             centers = quote(rowsum(x, cluster) / c(size)))
  }
  answer(read_ward(made), made, formulas = formulas)
}
