include("readers/object")

# summary() rounds the proportions to 5 decimals, so they are taken from the SDs.
quantities.prcomp <- function(object, ...) {
  components <- colnames(object$rotation)
  kept <- function(x) stats::setNames(x[seq_along(components)], components)
  scores <- object$x
  if (!is.null(scores)) rownames(scores) <- NULL
  list(n = nrow(scores), sdev = kept(object$sdev), variance = kept(object$sdev^2),
       proportion = kept(object$sdev^2 / sum(object$sdev^2)), rotation = object$rotation, scores = scores)
}

question.prcomp <- function(object) {
  list(method = "prcomp", center = !isFALSE(object$center), scale = !isFALSE(object$scale),
       rank = ncol(object$rotation))
}
