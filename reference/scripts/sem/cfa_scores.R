# Regression factor scores: lavPredict()'s, unless they are not the factors' expected values.

include("readers/lavaan")

# lavPredict() takes an observed variable that the model describes to covary with a factor only by
# depending on it. That is wrong for one that predicts a factor, or whose residual covaries with one.
# Without a mean structure, an indicator that is in a regression can also shift all the scores.
cfa_scores <- function(fit) {
  by_group <- function(what) lavaan::lavInspect(fit, what, drop.list.single.group = FALSE)
  own <- lavaan::lavPredict(fit)
  usual <- lavaan_scores(fit, own)
  table <- lavaan::parTable(fit)
  factors <- lavaan::lavNames(fit, "lv")
  crossing <- table$op %in% c("~", "~~") & (table$lhs %in% factors) != (table$rhs %in% factors)
  if (!any(crossing) && !any(table$op == "~" & !table$lhs %in% factors)) return(list(values = usual))
  means <- lavaan::lavInspect(fit, "options")$meanstructure
  expected <- lavaan_scores(fit, Map(function(x, cov, own, g) {
    centre <- if (means) by_group("mean.lv")[[g]][factors] else cfa_factor_means(table[table$group == g, ], factors, colMeans(x))
    x <- sweep(x, 2, if (means) by_group("mean.ov")[[g]][colnames(x)] else colMeans(x))
    scores <- own[, factors, drop = FALSE]
    for (rows in split(seq_len(nrow(x)), do.call(paste0, data.frame(0 + is.na(x))))) {
      seen <- colnames(x)[!is.na(x[rows[1], ])]
      if (!length(seen)) next
      sd <- sqrt(diag(cov)[seen])
      weights <- solve(stats::cov2cor(cov[seen, seen, drop = FALSE]), cov[seen, factors, drop = FALSE] / sd) / sd
      scores[rows, ] <- sweep(x[rows, seen, drop = FALSE] %*% weights, 2, centre, `+`)
    }
    scores
  }, by_group("data"), by_group("cov.all"), if (is.list(own)) own else list(own), seq_along(by_group("nobs"))))
  if (isTRUE(all.equal(usual, expected, tolerance = 1e-9))) return(list(values = usual))
  list(values = expected, formulas = "scores", approximation = approximation(paste(
    "lavPredict() is wrong where a modelled observed variable predicts a factor or covaries with it,",
    "and can be off centre where an indicator is in a regression.",
    "The scores were computed from lavaan's fitted covariances."
  ), "scores"))
}

# A factor with no intercept has the mean that the `observed` means pass on to it.
cfa_factor_means <- function(table, factors, observed) {
  names <- c(factors, names(observed))
  paths <- matrix(0, length(names), length(names), dimnames = list(names, names))
  regressions <- table[table$op == "~", ]
  loadings <- table[table$op == "=~", ]
  paths[cbind(c(regressions$lhs, loadings$rhs), c(regressions$rhs, loadings$lhs))] <- c(regressions$est, loadings$est)
  drop(solve(diag(length(factors)) - paths[factors, factors, drop = FALSE],
             paths[factors, names(observed), drop = FALSE] %*% observed, tol = 0))
}
