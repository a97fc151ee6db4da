include("readers/object")

quantities.geeglm <- function(object, ...) {
  summary <- summary(object)
  alpha <- object$geese$alpha
  values <- c(list(n = length(object$y), n_clusters = length(object$geese$clusz)),
              coefficient_quantities(stats::coef(object), as.matrix(summary$coefficients)),
              list(conf_int = stats::confint.default(object), scale = unname(object$geese$gamma),
                   correlation = if (length(alpha) == 1) unname(alpha) else if (length(alpha)) alpha,
                   fitted = as.vector(stats::fitted(object))))
  with_gee_ratios(values, object$family)
}

with_gee_ratios <- function(values, family) {
  name <- switch(paste(family$family, family$link),
                 "binomial logit" = "odds_ratio", "poisson log" = "rate_ratio")
  if (is.null(name)) return(values)
  replace(values, paste0(name, c("", "_ci")), list(exp(values$coef), exp(values$conf_int)))
}

question.geeglm <- function(object) {
  id <- all.vars(object$call$id)
  list(method = "gee", formula = formula_text(object), id = if (length(id)) id[[length(id)]],
       family = object$family$family, link = object$family$link, corstr = object$corstr)
}
