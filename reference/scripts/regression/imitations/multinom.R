# scikit-learn's penalty: on a row for every class, or on a single row where there are two.
imitate_multinom <- function(data, ..., ridge) {
  multinom_answer(data, ..., penalty = function(x, classes) {
    spread <- if (classes == 2) diag(1) else diag(classes - 1) - 1 / classes
    ridge * kronecker(spread, diag(as.numeric(colnames(x) != "(Intercept)"), ncol(x)))
  })
}
