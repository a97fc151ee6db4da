include("readers/object")

quantities.glm <- function(object, ...) {
  c(list(n = stats::nobs(object)),
    coefficient_quantities(stats::coef(object), stats::coef(summary(object))),
    likelihood_quantities(object),
    list(fitted = as.vector(stats::fitted(object)), deviance = stats::deviance(object),
         wald_ci = stats::confint.default(object)))
}

question.glm <- function(object) {
  family <- stats::family(object)
  switch(family$family,
    binomial = list(method = "logistic", formula = formula_text(object), link = family$link),
    poisson = list(method = "poisson", formula = formula_text(object))
  )
}
