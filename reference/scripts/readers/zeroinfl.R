include("readers/object")

quantities.zeroinfl <- function(object, ...) {
  c(two_part_quantities(object),
    if (object$dist == "negbin") theta_quantities(object$theta, object$SE.logtheta))
}

question.zeroinfl <- function(object) {
  list(method = "zeroinfl", formula = formula_text(object), dist = object$dist, link = object$link)
}

# What pscl's zeroinfl and hurdle objects have in common.
two_part_quantities <- function(object) {
  tables <- stats::coef(suppressWarnings(summary(object)))
  for (part in names(tables)) rownames(tables[[part]]) <- paste0(part, "_", rownames(tables[[part]]))
  c(list(n = object$n), coefficient_quantities(stats::coef(object), do.call(rbind, tables)),
    likelihood_quantities(object), list(fitted = as.vector(stats::fitted(object))))
}

# pscl estimates log(theta). The delta method gives theta's own error.
theta_quantities <- function(theta, se_log) {
  list(theta = theta[[1]], se_theta = theta[[1]] * se_log[[1]], se_log_theta = se_log[[1]])
}
