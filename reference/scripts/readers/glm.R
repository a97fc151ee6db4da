include("readers/object")

quantities.glm <- function(object, ...) {
  c(list(n = stats::nobs(object)),
    coefficient_quantities(stats::coef(object), stats::coef(summary(object))),
    if (!is.na(object$aic)) likelihood_quantities(object),
    list(fitted = as.vector(stats::fitted(object)), deviance = stats::deviance(object),
         wald_ci = stats::confint.default(object)))
}

question.glm <- function(object) {
  family <- stats::family(object)
  asked <- list(formula = formula_text(object), weights = named_column(object$call$weights), link = family$link)
  if (family$family == "binomial") return(c(method = "logistic", asked))
  if (family$family == "poisson" && family$link == "log") return(c(method = "poisson", asked[-3]))
  if (family$family %in% c("gaussian", "Gamma", "inverse.gaussian", "poisson", "quasipoisson", "quasibinomial")) {
    c(method = "glm", asked, family = family$family)
  }
}
