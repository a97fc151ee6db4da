include("readers/survfit")

quantities.survdiff <- function(object, ...) {
  by_group <- function(counts) stats::setNames(rowSums(as.matrix(counts)), names(object$n))
  expected <- by_group(object$exp)
  list(n = sum(object$n), statistic = object$chisq, df = sum(expected > 0) - 1, p = object$pvalue,
       observed = by_group(object$obs), expected = expected)
}

question.survdiff <- function(object) {
  rho <- object$call$rho
  list(method = "logrank", formula = written_formula(object$call), rho = if (is.numeric(rho)) rho)
}
