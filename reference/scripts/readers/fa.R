include("readers/principal")

quantities.fa <- function(object, ...) {
  c(list(n = if (!anyNA(object$n.obs)) object$n.obs, dof = object$dof), psych_solution(object),
    if (object$dof > 0 && !anyNA(object$n.obs)) list(statistic = object$STATISTIC, p = object$PVAL))
}

question.fa <- function(object) {
  list(method = "efa", nfactors = ncol(object$loadings), rotate = object$rotation, fm = object$fm)
}
