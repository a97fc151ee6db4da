include("readers/object")

quantities.coxph <- function(object, ...) {
  or_na <- function(x) replace(x, is.nan(x), NA)
  none <- stats::setNames(numeric(), character())
  values <- c(
    list(n = object$n, n_events = object$nevent, coef = none, se = none, p = none,
         loglik_null = object$loglik[1], fitted = as.vector(object$linear.predictors),
         residuals = as.vector(object$residuals),
         concordance = or_na(object$concordance[["concordance"]]),
         se_concordance = or_na(object$concordance[["std"]])),
    likelihood_quantities(object)
  )
  coef <- stats::coef(object)
  if (!length(coef)) return(values)
  summarised <- summary(object)
  table <- summarised$coefficients
  # summary() gives an aliased column an error of 0.
  column <- function(j) replace(stats::setNames(table[, j], names(coef)), is.na(coef), NA)
  robust <- "robust se" %in% colnames(table)
  utils::modifyList(values, list(
    coef = coef, se = column(if (robust) "robust se" else "se(coef)"), p = column(ncol(table)),
    se_naive = if (robust) column("se(coef)"), hazard_ratio = column("exp(coef)"),
    hazard_ratio_ci = exp(stats::confint(object)),
    tests = if (!all(is.na(coef))) coxph_tests(summarised, object$wald.test)
  ))
}

# summary() rounds the Wald statistic, though not for its p-value.
coxph_tests <- function(summarised, wald) {
  tests <- rbind("likelihood ratio" = summarised$logtest, wald = replace(summarised$waldtest, 1, wald),
                 score = summarised$sctest, "robust score" = summarised$robscore)
  `colnames<-`(tests, c("chisq", "df", "p"))
}

question.coxph <- function(object) {
  list(method = "coxph", formula = formula_text(object), ties = object$method,
       weights = named_column(object$call$weights), cluster = named_column(object$call$cluster))
}
