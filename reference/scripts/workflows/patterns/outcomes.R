include("survival/coxph")
include("workflows/patterns/matching")

# A Cox model for the quartiles of each score, and one for each cluster solution.
hazard_ratios <- function(data, time, event, covariates, scores, clusters, reference) {
  adjusters <- sprintf("z%d", seq_along(covariates))
  plain <- setNames(data[c(time, event, covariates)], c("time", "event", adjusters))
  followed <- complete.cases(plain)
  plain <- droplevels(plain[followed, ])

  contrast <- function(group, labels, base) {
    others <- seq_along(labels)[-base]
    terms <- paste0("g", others)
    named <- function(x) setNames(unname(x), labels[others])
    if (!base %in% group) {
      return(list(coef = named(NA_real_ * others), se = named(NA_real_ * others), open = others < 0))
    }
    plain[terms] <- lapply(others, function(j) as.numeric(group == j))
    formula <- paste("Surv(time, event) ~", paste(c(terms, adjusters), collapse = " + "))
    fit <- run_coxph(plain, formula = formula, extras = FALSE)
    list(coef = named(fit$values$coef[terms]), se = named(fit$values$se[terms]),
         open = undetermined_in(fit, "coef")[terms])
  }
  by_quartile <- lapply(colnames(scores), function(name) {
    score <- scores[followed, name]
    quartile <- findInterval(score, quantile(score, 1:3 / 4), left.open = TRUE) + 1
    contrast(quartile, paste0(name, " Q", 1:4), 1)
  })
  by_cluster <- lapply(unname(clusters), function(solution) {
    base <- if (is.null(reference)) 1 else which.max(solution$means[reference, ])
    contrast(solution$membership[followed], paste("cluster", colnames(solution$means)), base)
  })

  gathered <- function(name) unlist(lapply(c(by_quartile, by_cluster), `[[`, name))
  coef <- gathered("coef")
  se <- gathered("se")
  open <- names(coef)[gathered("open")]
  known <- function(x) replace(x, is.na(x), NA)
  list(
    values = list(
      n_followed = nrow(plain), n_events = sum(survival::Surv(plain$time, plain$event)[, "status"]),
      coef = coef, se = se, p = known(2 * pnorm(-abs(coef / se))), hazard_ratio = known(exp(coef)),
      hazard_ratio_ci = known(exp(coef + outer(se, c("2.5 %" = -1, "97.5 %" = 1) * qnorm(0.975))))
    ),
    undetermined = if (length(open)) {
      undetermined("A group has no events, or the likelihood is otherwise monotone.", coef = open,
                   se = open, p = open, hazard_ratio = open, hazard_ratio_ci = open)
    }
  )
}
