include("readers/object")

# lmtest's table of coefficients.
quantities.coeftest <- function(object, ...) {
  column <- function(j) stats::setNames(unclass(object)[, j], rownames(object))
  list(coef = column(1), se = column(2), statistic = column(3), p = column(4),
       conf_int = stats::confint(object))
}
