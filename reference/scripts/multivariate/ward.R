include("core/columns_matrix")

# `linkage` and `ties` are not options of the method. They imitate other libraries, so that a
# difference from one can be explained.
run_ward <- function(data, columns = NULL, k = NULL, linkage = "ward.D2", ties = "first") {
  x <- columns_matrix(data, columns)
  if (nrow(x) > 25000) {
    stop(sprintf("hclust needs %.1f GB for each copy of the distances between %s rows, but the limit",
                 4e-9 * nrow(x)^2, format(nrow(x), big.mark = ",")),
         " is 25,000 rows. Check a sample.", call. = FALSE)
  }
  tree <- if (ties == "chain") chained_tree(stats::dist(x)) else stats::hclust(stats::dist(x), linkage)
  values <- list(n = nrow(x), height = stats::setNames(tree$height, seq_along(tree$height)))
  if (!is.null(k)) {
    values$cluster <- as.vector(stats::cutree(tree, k))
    values$size <- stats::setNames(tabulate(values$cluster), seq_len(k))
    values$centers <- rowsum(x, values$cluster) / values$size
  }
  call <- c(columns_text(columns), 'tree <- hclust(dist(x), method = "ward.D2")',
            if (is.null(k)) "tree$height" else sprintf("list(tree$height, cutree(tree, %d))", k))
  answer(values, call)
}

# Ward's tree by chains of nearest neighbours (Muellner 2011), which meets ties in another order.
chained_tree <- function(distances) {
  d <- unname(as.matrix(distances))
  diag(d) <- Inf
  n <- nrow(d)
  size <- rep(1, n)
  pairs <- matrix(0, n - 1, 2)
  height <- numeric(n - 1)
  chain <- integer()
  for (step in seq_len(n - 1)) {
    if (!length(chain)) chain <- which(size > 0)[1]
    repeat {
      nearest <- which.min(d[, chain[1]])
      if (length(chain) > 1 && d[chain[2], chain[1]] <= d[nearest, chain[1]]) break
      chain <- c(nearest, chain)
    }
    a <- min(chain[1:2])
    b <- max(chain[1:2])
    chain <- chain[-(1:2)]
    pairs[step, ] <- c(a, b)
    height[step] <- h <- d[a, b]
    share <- 1 / (size[a] + size[b] + size)
    d[, b] <- d[b, ] <- sqrt((size + size[a]) * share * d[, a] * d[, a] +
                               (size + size[b]) * share * d[, b] * d[, b] - size * share * h * h)
    d[, a] <- d[a, ] <- Inf
    size[c(a, b)] <- c(0, size[a] + size[b])
  }
  node <- -seq_len(n)
  merge <- pairs[order(height), , drop = FALSE]
  for (step in seq_len(n - 1)) {
    merge[step, ] <- joined <- node[merge[step, ]]
    node[node %in% joined] <- step
  }
  list(merge = merge, height = sort(height))
}
