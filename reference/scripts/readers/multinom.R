include("readers/object")

# Coefficients are class by term, also with two classes. nnet gives no p-values: these are Wald's.
quantities.multinom <- function(object, ...) {
  classes <- if (length(object$lev)) object$lev else object$lab
  by_class <- function(cells) {
    matrix(cells, length(classes) - 1, byrow = TRUE, dimnames = list(classes[-1], object$vcoefnames))
  }
  coef <- by_class(t(stats::coef(object)))
  fitted <- stats::fitted(object)
  if (ncol(fitted) == 1) fitted <- cbind(1 - fitted, fitted)
  values <- c(list(n = sum(object$weights > 0), coef = coef, odds_ratio = exp(coef),
                   fitted = matrix(fitted, nrow(fitted), dimnames = list(NULL, classes))),
              likelihood_quantities(object))
  # nnet's Hessian fails with an offset.
  if (!is.null(attr(object$terms, "offset"))) return(values)
  se <- by_class(suppressWarnings(sqrt(diag(stats::vcov(object)))))
  ends <- array(suppressWarnings(stats::confint(object)), c(ncol(coef), 2, nrow(coef)))
  ends <- matrix(aperm(ends, c(1, 3, 2)), ncol = 2, dimnames = interval_labels(coef))
  c(values, list(se = se, p = 2 * stats::pnorm(-abs(coef / se)), odds_ratio_ci = exp(ends)))
}

by_formula.multinom <- function(object) "p"

question.multinom <- function(object) list(method = "multinom", formula = formula_text(object))

# A row for each class:term.
interval_labels <- function(coef) {
  list(as.vector(t(outer(rownames(coef), colnames(coef), paste, sep = ":"))), c("2.5 %", "97.5 %"))
}
