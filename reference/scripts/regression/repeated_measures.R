# Repeated measures by aov, with one row for each subject and cell.

repeated_measures <- function(data, formula, subject) {
  model <- formula_call(formula)
  columns <- intersect(c(all.vars(stats::terms(eval(model, globalenv()), data = data)), subject), names(data))
  subset <- subset_of(formula)
  made <- run_code(data, if (is.null(subset)) bquote(data <- na.omit(data[.(columns)])))
  # A condition on the subjects must see them before they become a factor.
  if (!is.null(subset) && (anyNA(data[columns]) || subject %in% all.vars(subset))) {
    subset <- subset_for_frame(made, frame_call(formula, subject = as.name(subject)))
  }
  run_code(made, bquote(.(column_call(subject)) <- factor(.(column_call(subject)))))
  frame <- eval(frame_call(with_subset(formula, subset), drop.unused.levels = TRUE), made)
  rows <- rows_used(frame, data)
  who <- factor(data[[subject]][rows])
  varies <- vapply(frame[-1], function(x) any(x != x[match(who, who)]), NA)
  within <- as.list(attr(attr(frame, "terms"), "variables"))[-(1:2)][varies]
  strata <- call("/", as.name(subject), Reduce(function(a, b) call("*", a, b), within))
  model[[3]] <- call("+", model[[3]], call("Error", strata))
  run_code(made, table = r_call(summary, r_call(aov, model, data = quote(data), subset = subset)))
  default <- read_anova(made)
  errors <- sum(vapply(made$table, function(stratum) utils::tail(stratum[[1]][["Sum Sq"]], 1), 0))
  values <- c(default, effect_sizes(default),
              list(n = length(rows), generalised_eta_squared = default$sum_sq / (default$sum_sq + errors)))
  if (all(varies)) {
    values$epsilon <- epsilon <- greenhouse_geisser(frame, who)[names(default$p)]
    values$p_corrected <- stats::pf(default$statistic, epsilon * default$df, epsilon * default$df_residual,
                                    lower.tail = FALSE)
  }
  exact <- if (any(default$residual_sum_sq <= 1e-24 * sum(frame[[1]]^2))) no_residual(values)
  answer(values, made, default, rows, list(exact))
}

# Greenhouse and Geisser (1959), from each subject's orthonormal contrasts of a term.
greenhouse_geisser <- function(frame, who) {
  terms <- attr(frame, "terms")
  x <- stats::model.matrix(terms, frame, lapply(frame[-1], function(x) "contr.helmert"))
  scores <- rowsum(sweep(x, 2, sqrt(colSums(x^2)), "/") * frame[[1]], who)
  labels <- attr(terms, "term.labels")
  vapply(stats::setNames(seq_along(labels), labels), function(term) {
    covariance <- stats::cov(scores[, attr(x, "assign") == term, drop = FALSE])
    sum(diag(covariance))^2 / (ncol(covariance) * sum(covariance^2))
  }, 0)
}
