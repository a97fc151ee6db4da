# lavaan differences its gradient with a fixed step, and inverts and optimises without scaling.
# With standard deviations far from 1 its errors and its baseline model lose digits, or fail. So
# whatever depends on them is read from the same solution, in units near each standard deviation.

include("sem/cfa_polish")

# A power of two near each variable's standard deviation, or NULL if all are near enough to 1.
cfa_better_units <- function(fit) {
  variances <- lapply(lavaan::lavInspect(fit, "cov.all", drop.list.single.group = FALSE), diag)
  sd <- sqrt(Reduce(`+`, lapply(variances, abs)) / length(variances))
  sd[sd == 0 | names(sd) %in% lavaan::lavNames(fit, "ov.ord")] <- 1
  if (any(sd < 0.2 | sd > 10)) 2^round(log2(sd))
}

cfa_in_plain_units <- function(values, fit, optimum, data, refit) {
  unit <- cfa_better_units(fit)
  if (is.null(unit)) return(NULL)
  observed <- setdiff(lavaan::lavNames(fit, "ov"), lavaan::lavNames(fit, "ov.ord"))
  rows <- if (fit@Data@data.type == "moment") replace(unit[names(data)], !names(data) %in% observed, 1)
  data[observed] <- Map(`/`, data[observed], unit[observed])
  if (length(rows)) data <- data / rows
  table <- optimum$table
  left <- unit[table$lhs]
  right <- ifelse(table$op %in% c("~1", "|"), 1, unit[table$rhs])
  factor <- unname(ifelse(table$op == "=~", left, 1 / left) * ifelse(table$op == "~", right, 1 / right))
  table$est <- table$est * factor
  defined <- lavaan::parTable(fit)
  defined <- defined[defined$op == ":=", ]
  model <- cfa_constrained(table, optimum$linear, factor, defined)
  plain <- cfa_at(list(converged = TRUE, table = table), function(...) {
    refit(..., model = model, group.equal = "", .data = data)
  })
  again <- quantities(plain)
  if (length(again[["se"]])) {
    again$se <- again$se / factor[table$free > 0]
    again$se_std_all <- again$se_std_all[names(values$se_std_all)]
    for (name in intersect(c("se_defined", "p_defined"), names(again))) {
      again[[name]] <- stats::setNames(again[[name]][paste0(defined$lhs, ".raw")], defined$lhs)
    }
  }
  with_units <- intersect(c("logl", "unrestricted.logl", "aic", "bic", "bic2", "rmr"), names(values$fit))
  again$fit[with_units] <- values$fit[with_units]
  replaced <- intersect(CFA_FROM_INFORMATION, names(values))
  values[replaced] <- again[replaced]
  list(values = values, fit = plain)
}

CFA_FROM_INFORMATION <- c("se", "p", "se_defined", "p_defined", "se_std_all", "fit")

# The table as a model, whose constraints hold once each `factor` is undone. Each definition is
# there as written, for its standardised value, and as <name>.raw in the data's units.
cfa_constrained <- function(table, linear, factor, defined) {
  model <- table[c("lhs", "op", "rhs", "user", "block", "group", "free", "exo", "plabel", "label")]
  model$label[duplicated(model$label) | model$label %in% model$plabel] <- ""
  model$ustart <- table$est
  free <- table$free > 0
  raw <- sprintf("%s*%.17g", table$plabel, 1 / factor)[free]
  solved <- setdiff(seq_along(raw), linear$own)
  sums <- vapply(solved, function(i) {
    terms <- sprintf("%.17g*%s", linear$basis[i, ], raw[linear$own])[linear$basis[i, ] != 0]
    sprintf("%.17g*(%s)", factor[free][i], paste(c(sprintf("%.17g", linear$offset[i]), terms), collapse = "+"))
  }, "")
  named <- nzchar(model$label)
  meanings <- c(stats::setNames(Map(call, "/", lapply(model$label[named], as.name), factor[named]), model$label[named]),
                sapply(defined$lhs, function(name) as.name(paste0(name, ".raw")), simplify = FALSE))
  in_raw <- vapply(defined$rhs, function(text) {
    code_text(do.call(substitute, list(str2lang(text), meanings)))
  }, "")
  names <- c(defined$lhs, sprintf("%s.raw", defined$lhs))
  if (length(c(names, sums))) model <- rbind(model, data.frame(
    lhs = c(names, table$plabel[free][solved]), op = rep(c(":=", "=="), c(length(names), length(sums))),
    rhs = c(defined$rhs, in_raw, sums), user = 1L, block = 0L, group = 0L, free = 0L, exo = 0L,
    plabel = "", label = c(names, character(length(sums))), ustart = NA
  ))
  cbind(id = seq_len(nrow(model)), model)
}
