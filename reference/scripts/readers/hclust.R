include("readers/object")

quantities.hclust <- function(object, ...) {
  list(n = length(object$height) + 1L, height = stats::setNames(object$height, seq_along(object$height)))
}

question.hclust <- function(object) if (identical(object$method, "ward.D2")) list(method = "ward")
