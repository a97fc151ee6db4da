include("readers/object")

quantities.principal <- function(object, ...) {
  c(list(n = if (!anyNA(object$n.obs)) object$n.obs, values = object$values), psych_solution(object))
}

question.principal <- function(object) {
  list(method = "pca", nfactors = ncol(object$loadings), rotate = object$rotation)
}

# What psych's components and common factors have alike.
psych_solution <- function(object) {
  factors <- colnames(object$loadings)
  by_factor <- function(x, rows = rownames(object$loadings)) {
    if (is.null(x)) return(NULL)
    matrix(replace(x, is.na(x), NA), ncol = length(factors), dimnames = list(rows, factors))
  }
  list(loadings = by_factor(object$loadings), communality = object$communality,
       uniquenesses = object$uniquenesses,
       ss_loadings = stats::setNames(object$Vaccounted["SS loadings", ], factors),
       phi = by_factor(object$Phi, factors),
       structure = if (!is.null(object$Phi)) by_factor(object$Structure),
       weights = by_factor(object$weights), scores = by_factor(object[["scores"]], NULL))
}
