include("regression/hosmer_lemeshow")
include("regression/logistic")
include("roc/roc_test")
include("workflows/selection/screening")
include("regression/step")
include("workflows/selection/subsets")
include("regression/vif")

# `ranked` and `ranked_size` come from Python: its best subsets, and the size to which it searched.
run_select_by_roc <- function(data, formula, screen = 0.2, nested = TRUE, normality = 0.05,
                              var_equal = FALSE, k = 2, max_size = NULL, top = 10, ranked = NULL,
                              ranked_size = NULL) {
  call <- regression_call(quote(glm), formula, family = quote(binomial))
  rows <- rows_used(suppressWarnings(eval(call, list(data = data)))$model, data)
  data <- data[rows, , drop = FALSE]
  full <- suppressWarnings(eval(call, list(data = data)))
  labels <- attr(stats::terms(full), "term.labels")
  y <- unname(full$y)
  candidates <- stats::setNames(lapply(labels, function(label) {
    drop(full$model[[which(attr(stats::terms(full), "factors")[, label] > 0)]])
  }), labels)
  select <- selection_procedure(candidates, y, model_offset(full), screen, normality, var_equal, k)
  selection <- select(seq_along(y))

  fit <- suppressWarnings(run_logistic(data, formula_with(full, labels[selection$selected])))
  score <- linear_predictor(fit$model$converged_fit$parts[[1]])
  curve <- score_curve(y, score)
  point <- best_point(curve)
  if (fit$model$converged_fit$separated) point$threshold <- NA_real_

  rivals <- list(selected = selection$selected, significant = passing(selection$comparisons, 0.05),
                 full = seq_along(labels))
  models <- lapply(rivals, function(terms) classifier(y, predict_rows(full, terms, seq_along(y))))
  if (nested) models$nested <- nested_classifier(full, select)
  performance <- t(vapply(models, function(model) {
    counts <- confusion_counts(y, model$called)
    c(auc = held_out_area(y, model$eta), counts, confusion_rates(counts))
  }, numeric(10)))

  calibration <- calibration_test(full, 10)
  inflation <- if (length(labels) > 1) inflation_factors(full)
  largest <- min(length(labels), if (is.null(max_size)) ranked_size else max_size)
  subsets <- rank_subsets(full, labels, largest, top, ranked)
  estimates <- c("coef", "se", "p", "odds_ratio", "odds_ratio_ci")
  values <- c(fit$values[estimates], point, list(
    n = length(y), univariate = univariate_table(candidates, y, selection$comparisons),
    screened = labels[selection$screened], selected = labels[selection$selected], score = score,
    auc = area(curve), auc_ci = interval_ends(pROC::ci.auc(curve, method = "delong")),
    loocv_auc = performance[["selected", "auc"]], full_loocv_auc = performance[["full", "auc"]],
    nested_auc = if (nested) performance[["nested", "auc"]], performance = performance,
    comparison = compare_classifiers(y, models$selected, models$full),
    selection_frequency = if (nested) stats::setNames(models$nested$frequency, labels),
    hosmer_lemeshow = unlist(calibration$values), vif = inflation$vif, max_size = largest,
    subsets_considered = subsets$considered, best_subsets = subsets$best, subset_auc = subsets$auc
  ))
  empty <- regression_call(quote(glm), formula_with(full, NULL), family = quote(binomial))
  scope <- formula_with(full, labels[selection$screened])
  answer(
    values,
    call_text(call("step", empty, scope, direction = "forward", k = k)),
    fit$default[intersect(estimates, names(fit$default))], rows,
    c(lapply(fit$undetermined, function(each) {
      list(reason = each$reason, cells = each$cells[intersect(estimates, names(each$cells))])
    }), open_in_workflow(performance, calibration, inflation)),
    notes = c(calibration$notes, subsets$note), approximations = fit$approximations,
    objectives = c(fit$default$loglik, fit$values$loglik)
  )
}

# Returns a function that screens, and selects forward, on some rows.
selection_procedure <- function(candidates, y, offset, screen, normality, var_equal, k) {
  categorical <- vapply(candidates, is_categorical, NA)
  plain <- paste0("x", seq_along(candidates))
  frame <- data.frame(stats::setNames(candidates, plain), y = y, known = offset)
  function(rows) {
    comparisons <- Map(function(values, categorical) {
      compare_classes(values[rows], y[rows], categorical, normality, var_equal)
    }, candidates, categorical)
    screened <- passing(comparisons, screen)
    scope <- lapply(list(lower = NULL, upper = plain[screened]), function(terms) {
      stats::reformulate(c(terms, "offset(known)"), "y", env = globalenv())
    })
    begin <- regression_call(quote(glm), scope$lower, family = quote(binomial))
    changes <- if (length(screened)) step_path(begin, frame[rows, ], scope, "forward", k)$changes
    list(comparisons = comparisons, screened = screened,
         selected = match(substring(changes, 3), plain))
  }
}

predict_rows <- function(model, terms, rows) {
  held_out(term_columns(model, terms), unname(model$y), model_offset(model), model$family, rows)
}

# pROC needs finite scores to put thresholds between.
finite_score <- function(eta) pmin(pmax(eta, -1e6), 1e6)

score_curve <- function(y, eta) roc_curve(y, merge_ties(finite_score(eta)))

# Calls the rows above the best threshold of their own held-out predictions.
classifier <- function(y, eta) {
  if (anyNA(eta)) return(list(eta = eta, called = rep(NA, length(y))))
  ranks <- rank(merge_ties(eta))
  list(eta = merge_ties(eta), called = ranks > best_point(roc_curve(y, ranks))$threshold)
}

# Repeats the screen, the selection, the fit and the choice of threshold without each row.
nested_classifier <- function(full, select) {
  y <- unname(full$y)
  folds <- lapply(seq_along(y), function(row) {
    terms <- select(-row)$selected
    x <- spanning_columns(term_columns(full, terms)[-row, , drop = FALSE])
    training <- binomial_fit(x, y[-row], model_offset(full)[-row], full$family)
    threshold <- best_point(score_curve(y[-row], training$eta))$threshold
    eta <- predict_rows(full, terms, row)
    list(terms = terms, eta = eta, called = finite_score(eta) > threshold + predictor_noise)
  })
  chosen <- unlist(lapply(folds, `[[`, "terms"))
  list(eta = without_noise(vapply(folds, `[[`, 0, "eta")),
       called = vapply(folds, `[[`, NA, "called"),
       frequency = tabulate(chosen, length(attr(stats::terms(full), "term.labels"))) / length(y))
}

compare_classifiers <- function(y, first, second) {
  p <- c(sensitivity = NA_real_, specificity = NA_real_, auc = NA_real_)
  if (anyNA(c(first$eta, second$eta))) return(p)
  p[] <- c(vapply(1:0, function(class) {
    calls <- lapply(list(first, second), function(model) {
      factor(model$called[y == class], c(FALSE, TRUE))
    })
    stats::mcnemar.test(table(calls))$p.value
  }, 0), delong_test(y, list(first$eta, second$eta))$p)
  replace(p, is.nan(p), NA)
}

open_in_workflow <- function(performance, calibration, inflation) {
  open <- rownames(performance)[is.na(performance[, "auc"])]
  list(
    if (length(open)) undetermined(
      "Separation: without some rows, the others can put them on either side.",
      performance = open, loocv_auc = "selected" %in% open, full_loocv_auc = "full" %in% open,
      nested_auc = "nested" %in% open, comparison = any(c("selected", "full") %in% open)
    ),
    if (!is.null(calibration$reason)) undetermined(calibration$reason, hosmer_lemeshow = TRUE),
    if (!is.null(inflation$reason)) undetermined(inflation$reason, vif = inflation$open)
  )
}
