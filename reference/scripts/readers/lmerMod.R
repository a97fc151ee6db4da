include("readers/object")

# Only lmerTest's fits have p-values.
quantities.lmerMod <- function(object, ...) {
  coef <- lme4::fixef(object, add.dropped = TRUE)
  table <- stats::coef(summary(object))
  estimates <- coefficient_quantities(coef, table)
  if (ncol(table) == 3) estimates$p <- NULL
  ends <- stats::confint(object, "beta_", method = "Wald")
  c(list(n = stats::nobs(object)), estimates, likelihood_quantities(object),
    list(conf_int = `rownames<-`(ends[match(names(coef), rownames(ends)), , drop = FALSE], names(coef)),
         variance = stats::setNames(lower_triangles(lme4::VarCorr(object)), variance_labels(object)),
         residual_variance = stats::sigma(object)^2, fitted = as.vector(stats::fitted(object))))
}

question.lmerMod <- function(object) {
  list(method = "lmer", formula = formula_text(object), reml = lme4::isREML(object))
}

lower_triangles <- function(blocks) {
  unlist(lapply(blocks, function(block) block[lower.tri(block, diag = TRUE)]), use.names = FALSE)
}

# "time | subject" for a variance, and "(Intercept), time | subject" for a covariance.
variance_labels <- function(object) {
  effects <- lme4::getME(object, "cnms")
  written <- all.vars(stats::formula(object)[[3]])
  lower_triangles(Map(function(names, grouping) {
    columns <- if (grouping %in% written) grouping else all.vars(str2lang(grouping))
    pairs <- outer(names, names, function(row, column) {
      ifelse(row == column, row, paste(column, row, sep = ", "))
    })
    array(paste(pairs, "|", paste(intersect(written, columns), collapse = ":")), dim(pairs))
  }, effects, names(effects)))
}
