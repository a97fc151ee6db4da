include("readers/object")

# MASS gives no p-values: these, and the intervals, are Wald's.
quantities.polr <- function(object, se = sqrt(diag(suppressMessages(stats::vcov(object)))), ...) {
  coef <- stats::coef(object)
  slopes <- seq_along(coef)
  errors <- stats::setNames(se[slopes], names(coef))
  ends <- coef + outer(errors, stats::qnorm(c(`2.5 %` = 0.025, `97.5 %` = 0.975)))
  c(list(n = nrow(object$fitted.values), coef = coef, se = errors, statistic = coef / errors,
         p = 2 * stats::pnorm(-abs(coef / errors)), conf_int = ends, thresholds = object$zeta,
         se_thresholds = stats::setNames(se[-slopes], names(object$zeta)),
         fitted = `rownames<-`(object$fitted.values, NULL)),
    if (object$method == "logistic") list(odds_ratio = exp(coef), odds_ratio_ci = exp(ends)),
    likelihood_quantities(object))
}

question.polr <- function(object) {
  list(method = "ordinal", formula = formula_text(object), link = sub("logistic", "logit", object$method))
}
