include("readers/object")

# With several terms, each pair's label begins with its term.
quantities.TukeyHSD <- function(object, ...) {
  table <- do.call(rbind, unname(unclass(object)))
  if (length(object) > 1) rownames(table) <- paste0(rep(names(object), vapply(object, nrow, 0L)), ": ", rownames(table))
  column <- function(name) stats::setNames(table[, name], rownames(table))
  list(estimate = column("diff"), p = column("p adj"),
       conf_int = cbind(lower = column("lwr"), upper = column("upr")))
}

question.TukeyHSD <- function(object) list(method = "tukey", conf_level = attr(object, "conf.level"))
