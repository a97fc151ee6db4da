# Analysis of variance: F tests of a linear model's terms, of nested models, or of a hypothesis.

include("readers/anova")
include("readers/htest")
include("regression/hypothesis")
include("regression/lm")
include("regression/repeated_measures")

run_anova <- function(data, formula, type = 1, contrasts = "treatment", keep_order = FALSE,
                      weights = NULL, white_adjust = NULL, reduced = NULL, hypothesis = NULL,
                      rhs = NULL, var_equal = TRUE, subject = NULL) {
  if (!is.null(subject)) return(repeated_measures(data, formula, subject))
  if (!var_equal) return(welch_anova(data, formula))
  model <- lm_call(formula, weights)
  if (keep_order) model[[2]] <- r_call(terms, model[[2]], keep.order = TRUE)
  if (contrasts == "sum") model$contrasts <- sum_contrasts(data, formula)
  made <- run_code(data, bquote(fit <- .(model)))
  run_code(made, table = if (length(hypothesis)) {
    r_call(car::linearHypothesis, quote(fit), hypothesis_code(hypothesis, names(stats::coef(made$fit))),
           rhs = unlist(rhs), white.adjust = white_adjust)
  } else if (length(reduced)) {
    nested_code(made, reduced, weights)
  } else if (type == 1) {
    quote(anova(fit))
  } else {
    r_call(car::Anova, quote(fit), type = as.numeric(type), white.adjust = white_adjust)
  })
  default <- read_anova(made)
  by_term <- !length(reduced) && !length(hypothesis)
  values <- c(default, if (by_term) effect_sizes(default))
  exact <- if (!is.null(exact_fit(made$fit, "p"))) no_residual(values)
  answer(values, made, default, fitted_rows(made$fit), list(exact),
         notes = design_notes(made$fit, by_term && type == 3), model = made$fit)
}

read_anova <- function(made) {
  values <- Filter(Negate(is.null), quantities(made$table))
  if (!is.null(made$fit)) values$n <- stats::nobs(made$fit)
  # car's table of a hypothesis has a row for a restricted model that nobody wrote.
  restricted <- any(grepl("Model 1: restricted model", attr(made$table, "heading"), fixed = TRUE))
  if (restricted) lapply(values, function(column) column[[length(column)]]) else values
}

sum_contrasts <- function(data, formula) {
  factors <- Filter(function(x) !is.numeric(x), formula_frame(data, formula)[-1])
  if (length(factors)) lapply(factors, function(x) "contr.sum")
}

# All the models are fitted to the rows of the largest, or their sums of squares could not be compared.
nested_code <- function(made, reduced, weights) {
  subset <- made$fit$call$subset
  if (!is.null(made$fit$na.action)) {
    if (is.null(subset)) run_code(made, quote(data <- data[-fit$na.action, , drop = FALSE]))
    if (!is.null(subset)) subset <- subset_for_frame(made, quote(model.frame(fit)))
  }
  smaller <- lapply(unname(reduced), function(formula) lm_call(with_subset(formula, subset), weights))
  as.call(c(quote(anova), smaller, quote(fit)))
}

effect_sizes <- function(values) {
  sums <- values[["sum_sq"]]
  if (is.null(sums)) return(NULL)
  c(if (is.null(values$mean_sq)) list(mean_sq = sums / values[["df"]]),
    list(partial_eta_squared = sums / (sums + values$residual_sum_sq)))
}

no_residual <- function(values) {
  wholly_undetermined("The model leaves no residual variation, so its F tests are only rounding error.",
                      setdiff(names(values), c("n", "df", "df_residual")))
}

design_notes <- function(fit, is_type_3) {
  aliased <- names(which(is.na(stats::coef(fit))))
  treated <- any(attr(fit$terms, "order") > 1) && "contr.treatment" %in% fit$contrasts
  c(if (length(aliased)) paste0("An empty cell or a redundant column leaves ", toString(aliased, width = 200),
                                " with no estimate, so R's terms have fewer degrees of freedom."),
    if (is_type_3 && treated) paste("With treatment contrasts, type 3 tests a main effect at the other factor's",
                                    "reference level. The usual type 3 table needs sum contrasts."))
}

welch_anova <- function(data, formula) {
  made <- run_code(data, table = r_call(oneway.test, formula_call(formula), data = quote(data), subset = subset_of(formula)))
  default <- read_anova(made)
  frame <- formula_frame(data, formula)
  between <- sum((stats::ave(frame[[1]], frame[[2]]) - mean(frame[[1]]))^2)
  values <- c(default, n = nrow(frame), partial_eta_squared = between / sum((frame[[1]] - mean(frame[[1]]))^2))
  answer(values, made, default, rows_used(frame, data))
}
