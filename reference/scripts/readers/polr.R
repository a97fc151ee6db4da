include("readers/object")

# MASS gives no p-values: these, and the intervals, are Wald's.
by_formula.polr <- function(object) c("p", "conf_int", "odds_ratio_ci")

# Without a Hessian vcov refits, and looks for the data where it is called.
polr_errors <- function(object) {
  if (is.null(object$Hessian)) {
    again <- stats::update(object, Hess = TRUE, evaluate = FALSE)
    again[[1]] <- quote(MASS::polr)
    again <- eval(again, environment(object$terms))
    if (!isTRUE(all.equal(again$model, object$model))) {
      stop("polr's data have changed since it was fitted. Call it with Hess = TRUE.", call. = FALSE)
    }
    object <- again
  }
  sqrt(diag(stats::vcov(object)))
}

quantities.polr <- function(object, se = polr_errors(object), ...) {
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
