include("core/columns_matrix")
include("readers/hclust")

run_ward <- function(data, columns = NULL, k = NULL, method = "ward.D2") {
  tree_answer(data, columns, k, function(d) bquote(hclust(.(d), method = .(method))))
}

read_ward <- function(made) {
  if (is.null(made$size)) return(quantities(made$tree))
  c(quantities(made$tree), list(cluster = unname(made$cluster), size = c(made$size), centers = made$centers))
}

# Distances arrive whole and exactly symmetric, and observations never do.
is_distances <- function(x) nrow(x) == ncol(x) && isTRUE(all(x == t(x), x >= 0, diag(x) == 0) && any(x > 0))

# `tree` makes the call from the code for the distances.
tree_answer <- function(data, columns, k, tree, formulas = NULL, as_points = FALSE) {
  if (nrow(data) > 25000) {
    stop(sprintf("hclust needs %.1f GB for each copy of the distances between %s rows, but the limit",
                 4e-9 * nrow(data)^2, format(nrow(data), big.mark = ",")),
         " is 25,000 rows. Check a sample.", call. = FALSE)
  }
  made <- run_code(data, matrix_statement(data, columns))
  given <- !as_points && is_distances(made$x)
  run_code(made, call("<-", quote(tree), tree(if (given) quote(as.dist(x)) else quote(dist(x)))),
           last_heights = quote(tail(tree$height)))
  if (!is.null(k)) {
    run_code(made, bquote(cluster <- cutree(tree, .(k))), size = quote(table(cluster)),
             centers = if (!given) quote(rowsum(x, cluster) / c(size)))
  }
  answer(read_ward(made), made, formulas = formulas)
}
