# Other libraries' default linkages, and their order of ties.

imitate_ward <- function(data, columns = NULL, k = NULL, method = "ward.D2", linkage = method,
                         ties = "first", as_points = FALSE) {
  if (ties != "chain" || method != "ward.D2") {
    return(tree_answer(data, columns, k, function(d) bquote(hclust(.(d), method = .(linkage))), NULL, as_points))
  }
  tree_answer(data, columns, k, function(d) call("chained_tree", d), c("height", "cluster", "size", "centers"))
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
    weight <- 1 / (size[a] + size[b] + size)
    d[, b] <- d[b, ] <- sqrt((size + size[a]) * weight * d[, a] * d[, a] +
                               (size + size[b]) * weight * d[, b] * d[, b] - size * weight * h * h)
    d[, a] <- d[a, ] <- Inf
    size[c(a, b)] <- c(0, size[a] + size[b])
  }
  node <- -seq_len(n)
  merge <- pairs[order(height), , drop = FALSE]
  for (step in seq_len(n - 1)) {
    merge[step, ] <- joined <- node[merge[step, ]]
    node[node %in% joined] <- step
  }
  structure(list(merge = merge, height = sort(height)), class = "hclust")
}
