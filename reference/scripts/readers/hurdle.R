include("readers/zeroinfl")

quantities.hurdle <- function(object, ...) {
  theta <- object$theta
  se_log <- object$SE.logtheta
  c(two_part_quantities(object),
    if (object$dist$count == "negbin") theta_quantities(theta["count"], se_log["count"]),
    if (object$dist$zero == "negbin") {
      list(theta_zero = theta[["zero"]], se_log_theta_zero = se_log[["zero"]])
    })
}

question.hurdle <- function(object) {
  list(method = "hurdle", formula = formula_text(object), dist = object$dist$count,
       zero_dist = object$dist$zero, link = object$link)
}
