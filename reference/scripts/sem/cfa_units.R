# lavaan differences its gradient with a fixed step, and inverts and optimises without scaling.
# With standard deviations far from 1 its errors and its baseline model lose digits, or fail. So
# whatever depends on them is read from the same solution, in units near each standard deviation.

include("sem/cfa_polish")

# A power of two near each variable's standard deviation, or NULL if all are near enough to 1.
cfa_better_units <- function(fit) {
  variances <- lapply(lavaan::lavInspect(fit, "cov.all", drop.list.single.group = FALSE), diag)
  sd <- sqrt(Reduce(`+`, lapply(variances, abs)) / length(variances))
  sd[sd == 0] <- 1
  if (any(sd < 0.2 | sd > 10)) 2^round(log2(sd))
}

cfa_in_plain_units <- function(values, fit, optimum, data, refit) {
  unit <- cfa_better_units(fit)
  if (is.null(unit)) return(NULL)
  observed <- lavaan::lavNames(fit, "ov")
  data[observed] <- Map(`/`, data[observed], unit[observed])
  table <- optimum$table
  factor <- ifelse(table$op == "=~", unit[table$lhs], 1 / unit[table$lhs]) /
    ifelse(table$op == "~1", 1, unit[table$rhs])
  table$est <- table$est * factor
  plain <- cfa_at(list(converged = TRUE, table = table), function(...) {
    refit(..., model = cfa_constrained(table, factor), data = data, group.equal = "")
  })
  again <- quantities(plain)
  again$se <- again$se / factor[table$free > 0]
  with_units <- c("logl", "unrestricted.logl", "aic", "bic", "bic2", "rmr")
  again$fit[with_units] <- values$fit[with_units]
  values[c("se", "p", "se_std_all", "fit")] <- again[c("se", "p", "se_std_all", "fit")]
  list(values = values, fit = plain)
}

# The table as a model. Parameters that were equal are so again once each `factor` is undone.
cfa_constrained <- function(table, factor) {
  model <- table[c("lhs", "op", "rhs", "user", "block", "group", "free", "exo", "plabel")]
  model$ustart <- table$est
  later <- which(table$tie > 0 & duplicated(table$tie))
  if (length(later)) {
    first <- match(table$tie[later], table$tie)
    model <- rbind(model, data.frame(
      lhs = sprintf("%.17g*%s", factor[later] / factor[first], table$plabel[first]), op = "==",
      rhs = table$plabel[later], user = 1L, block = 0L, group = 0L, free = 0L, exo = 0L,
      plabel = "", ustart = NA
    ))
  }
  cbind(id = seq_len(nrow(model)), model, label = "")
}
