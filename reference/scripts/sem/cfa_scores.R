# Regression factor scores: lavPredict()'s, unless they are not the factors' expected values.

include("readers/lavaan")

# lavPredict() takes an observed variable that the model describes to covary with a factor only by
# depending on it. That is wrong for one that predicts a factor, or whose residual covaries with one.
cfa_scores <- function(fit) {
  by_group <- function(what) lavaan::lavInspect(fit, what, drop.list.single.group = FALSE)
  own <- lavaan::lavPredict(fit)
  usual <- lavaan_scores(fit, own)
  table <- lavaan::parTable(fit)
  factors <- lavaan::lavNames(fit, "lv")
  crossing <- table$op %in% c("~", "~~") & (table$lhs %in% factors) != (table$rhs %in% factors)
  if (!any(crossing)) return(list(values = usual))
  means <- lavaan::lavInspect(fit, "options")$meanstructure
  expected <- lavaan_scores(fit, Map(function(x, cov, own, g) {
    x <- sweep(x, 2, if (means) by_group("mean.ov")[[g]][colnames(x)] else colMeans(x))
    scores <- own[, factors, drop = FALSE]
    centre <- if (means) by_group("mean.lv")[[g]][factors] else colMeans(scores)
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
    "lavPredict() is wrong where a modelled observed variable predicts a factor or covaries with it.",
    "The scores were computed from lavaan's fitted covariances."
  ), "scores"))
}
