# lavaan's polychoric correlations: taken to convergence, and judged by their tables.

# lavaan finds each correlation by nlminb, which leaves five to seven digits and takes no controls. While
# `work` runs, each such search ends with Newton's steps on lavaan's own gradient.
cfa_with_exact_correlations <- function(work) {
  imports <- parent.env(asNamespace("lavaan"))
  usual <- imports$nlminb
  polished <- function(start, objective, gradient = NULL, hessian = NULL, ..., scale = 1,
                       control = list(), lower = -Inf, upper = Inf) {
    found <- usual(start, objective, gradient, hessian, ..., scale = scale, control = control,
                   lower = lower, upper = upper)
    if (length(start) > 1 || is.null(gradient) || abs(found$par) > 0.998) return(found)
    slope <- function(x) {
      objective(x, ...)
      as.numeric(gradient(x, ...))
    }
    for (again in 1:2) {
      beside <- slope(found$par + 1e-7)
      here <- slope(found$par)
      step <- -here * 1e-7 / (beside - here)
      if (isTRUE(abs(step) < 1e-3)) found$par <- found$par + step
      if (!isTRUE(abs(step) > 1e-6)) break
    }
    found
  }
  unlockBinding("nlminb", imports)
  on.exit({
    imports$nlminb <- usual
    lockBinding("nlminb", imports)
  })
  imports$nlminb <- polished
  work
}

# Why some correlation, and so every estimate, is not determined; or NULL.
cfa_unsound_correlation <- function(fit) {
  by_group <- function(what) lavaan::lavInspect(fit, what, drop.list.single.group = FALSE)
  ordinal <- lavaan::lavNames(fit, "ov.ord")
  unlist(Map(function(x, seen) {
    cuts <- function(name) c(-40, seen$th[startsWith(names(seen$th), paste0(name, "|"))], 40)
    correlation <- stats::cov2cor(seen$cov)
    for (one in ordinal) for (other in setdiff(colnames(correlation), head(ordinal, match(one, ordinal)))) {
      rho <- correlation[one, other]
      pair <- paste(one, "with", other)
      if (other %in% ordinal) {
        counts <- table(x[, one, drop = TRUE], x[, other, drop = TRUE])
        if (cfa_is_perfect(counts, length(c(cuts(one), cuts(other))) == 6)) {
          return(paste("The table of", pair, "is that of a perfect correlation, where lavaan stops",
                       "at an arbitrary value with an arbitrary weight."))
        }
        below <- outer(cuts(one), cuts(other), get("pbivnorm", asNamespace("lavaan")), rho)
        chances <- t(diff(t(diff(below))))[x[, c(one, other)]]
      } else {
        shift <- rho * (x[, other] - seen$mean[[other]]) / sqrt(seen$cov[other, other])
        below <- function(category) stats::pnorm(cuts(one)[category + 1], shift, sqrt(1 - rho^2))
        chances <- below(x[, one]) - below(x[, one] - 1)
      }
      # These are differences of numbers near 1, so at 1e-9 they have seven digits.
      if (any(chances < 1e-9, na.rm = TRUE)) {
        return(paste("A row's answers to", pair, "have a probability under 1e-9, which lavaan",
                     "computes to too few digits for their correlation and its weight."))
      }
    }
  }, by_group("data"), by_group("sampstat")))[1]
}

# No two rows are ranked oppositely, or none alike. lavaan fills a binary table's one empty cell.
cfa_is_perfect <- function(counts, binary) {
  if (binary && sum(counts > 0) == 3) return(FALSE)
  cells <- which(counts > 0, arr.ind = TRUE)
  agreement <- outer(cells[, 1], cells[, 1], `-`) * outer(cells[, 2], cells[, 2], `-`)
  all(agreement >= 0) || all(agreement <= 0)
}

# lavaan's robust indices for ordinal data are Savalei's (2021) for one group with free thresholds.
# Otherwise they divide by one count of degrees of freedom and multiply by another, and the
# baseline's scaling factor grows with the number of groups.
cfa_has_unsound_indices <- function(fit, optimum) {
  if (!lavaan::lavInspect(fit, "categorical")) return(FALSE)
  table <- optimum$table
  moves <- optimum$linear$basis != 0
  alone <- rowSums(moves[, colSums(moves) == 1, drop = FALSE]) > 0
  lavaan::lavInspect(fit, "ngroups") > 1 || sum(alone[table$op[table$free > 0] == "|"]) < sum(table$op == "|")
}
