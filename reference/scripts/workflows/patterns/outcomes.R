include("survival/coxph")
include("workflows/patterns/matching")
include("workflows/patterns/steps")

# A Cox model for the quartiles of each score, and one for each cluster solution.
hazard_ratios <- function(made, time, event, covariates, components, clusters, reference) {
  adjusters <- sprintf("z%d", seq_along(covariates))
  run_code(
    made,
    bquote(outcome <- setNames(data[rows, .(c(time, event, covariates))], .(c("time", "event", adjusters)))),
    quote(followed <- complete.cases(outcome)), quote(outcome <- droplevels(outcome[followed, ]))
  )
  # `code` gives the groups from the packages' default fits, and `group` is from converged ones.
  contrast <- function(name, code, group, labels, base) {
    others <- seq_along(labels)[-base]
    terms <- paste0("g", others)
    fit <- NULL
    if (base %in% group) {
      call <- coxph_call(paste("Surv(time, event) ~", paste(c(terms, adjusters), collapse = " + ")))
      run <- function(data) coxph_answer(data, call, extras = FALSE)
      shown <- tryCatch(eval(code, made), error = function(e) NULL)
      if (length(shown) == length(group)) {
        fit <- run_step(made, step_name("cox", name), bquote(with_indicators(outcome, .(code), .(others))), run)
      }
      if (!isTRUE(all.equal(shown, group))) fit <- run(with_indicators(made$outcome, group, others))
    }
    named <- function(x) setNames(if (is.null(fit)) NA_real_ * others else unname(x[terms]), labels[others])
    limits <- fit$values$hazard_ratio_ci
    c(sapply(c("coef", "se", "p", "hazard_ratio"), function(x) named(fit$values[[x]]), simplify = FALSE),
      list(hazard_ratio_ci = cbind("2.5 %" = named(limits[, 1]), "97.5 %" = named(limits[, 2])),
           open = if (is.null(fit)) others < 0 else undetermined_in(fit, "coef")[terms]))
  }
  scores <- joined(components, "scores", cbind)
  by_quartile <- Map(function(name, code) {
    contrast(name, bquote(quartile(.(code)[followed])), quartile(scores[made$followed, name]),
             paste0(name, " Q", 1:4), 1)
  }, colnames(scores), joined(components, "score_code"))
  by_cluster <- lapply(clusters, function(solution) {
    base <- if (is.null(reference)) 1 else which.max(solution$means[reference, ])
    contrast(step_name("clusters", ncol(solution$means)), bquote(.(solution$membership_code)[followed]),
             solution$membership[made$followed], paste("cluster", colnames(solution$means)), base)
  })

  contrasts <- c(by_quartile, by_cluster)
  values <- sapply(c("coef", "se", "p", "hazard_ratio"), joined, solutions = contrasts, simplify = FALSE)
  values$hazard_ratio_ci <- joined(contrasts, "hazard_ratio_ci", rbind)
  open <- names(values$coef)[joined(contrasts, "open")]
  list(
    values = lapply(values, function(x) replace(x, is.na(x), NA)),
    undetermined = if (length(open)) {
      undetermined("A group has no events, or the likelihood is otherwise monotone.", coef = open,
                   se = open, p = open, hazard_ratio = open, hazard_ratio_ci = open)
    }
  )
}

read_follow_up <- function(made) {
  outcome <- made$outcome
  if (is.null(outcome)) return(NULL)
  list(n_followed = nrow(outcome), n_events = sum(survival::Surv(outcome$time, outcome$event)[, "status"]))
}

quartile <- function(score) findInterval(score, quantile(score, 1:3 / 4), left.open = TRUE) + 1

with_indicators <- function(data, group, levels) {
  data[paste0("g", levels)] <- lapply(levels, function(level) as.numeric(group == level))
  data
}
