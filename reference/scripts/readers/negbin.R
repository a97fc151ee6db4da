include("readers/glm")

quantities.negbin <- function(object, ...) {
  c(NextMethod(), list(theta = object$theta, se_theta = object$SE.theta))
}

question.negbin <- function(object) {
  list(method = "negbin", formula = formula_text(object), weights = named_column(object$call$weights))
}
