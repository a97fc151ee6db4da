include("regression/hosmer_lemeshow")
include("regression/logistic")
include("roc/roc_test")
include("workflows/selection/screening")
include("regression/step")
include("workflows/selection/subsets")
include("regression/vif")

ESTIMATES <- c("coef", "se", "p", "odds_ratio", "odds_ratio_ci")

# `ranked` and `ranked_size` come from Python: its best subsets, and the size to which it searched.
run_select_by_roc <- function(data, formula, screen = 0.2, nested = TRUE, normality = 0.05,
                              var_equal = FALSE, k = 2, max_size = NULL, top = 10, ranked = NULL,
                              ranked_size = NULL) {
  made <- suppressWarnings(run_code(data, call("<-", quote(full), glm_call(formula, quote(binomial)))))
  rows <- fitted_rows(made$full)
  suppressWarnings(run_code(made, complete_rows_code(made$full), if (length(made$full$na.action)) {
    quote(full <- update(full))
  }))
  full <- made$full
  labels <- attr(stats::terms(full), "term.labels")
  run_code(
    made, quote(y <- unname(full$y)),
    quote(candidates <- apply(attr(terms(full), "factors") > 0, 2, function(used) drop(full$model[[which(used)]]), simplify = FALSE)),
    bquote(comparisons <- lapply(candidates, function(values) compare_classes(values, y, is_categorical(values), .(normality), .(var_equal)))),
    univariate = quote(univariate_table(candidates, y, comparisons)),
    screened = bquote(names(candidates)[passing(comparisons, .(screen))])
  )
  y <- made$y
  begin <- glm_call(formula_with(full, NULL), quote(binomial))
  run_step_code(made, begin, NULL, made$screened, "forward", k)
  select <- selection_procedure(made$candidates, y, model_offset(full), screen, normality, var_equal, k)
  selection <- select(seq_along(y), made$comparisons)
  path <- data.frame(step = c("start", sprintf("+ %s", labels[selection$selected])), aic = selection$aic)

  fit <- suppressWarnings(run_logistic(made, formula_with(full, labels[selection$selected])))
  separated <- fit$model$converged_fit$separated
  score <- linear_predictor(fit$model$converged_fit$parts[[1]])
  curve <- score_curve(y, score)
  point <- best_point(curve)
  if (separated) point$threshold <- NA_real_
  # Where glm's scores are not in the order of the exact ones, their curve is rounding error's.
  if (!separated && identical(rank(unname(stats::predict(made$fit))), rank(merge_ties(score)))) {
    run_code(made, quote(score <- unname(predict(fit))), curve = quote(roc_curve(y, score)),
             interval = quote(pROC::ci.auc(curve)), best = bquote(pROC::coords(curve, "best", ret = .(ROC_POINT))))
  }

  rivals <- list(selected = selection$selected, significant = passing(made$comparisons, 0.05),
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
  values <- c(fit$values[ESTIMATES], point, list(
    n = length(y), univariate = made$univariate,
    screened = made$screened, selected = labels[selection$selected], score = score,
    auc = area(curve), auc_ci = interval_ends(pROC::ci.auc(curve, method = "delong")),
    loocv_auc = performance[["selected", "auc"]], full_loocv_auc = performance[["full", "auc"]],
    nested_auc = if (nested) performance[["nested", "auc"]], performance = performance,
    comparison = compare_classifiers(y, models$selected, models$full),
    selection_frequency = if (nested) stats::setNames(models$nested$frequency, labels),
    hosmer_lemeshow = unlist(calibration$values), vif = inflation$vif, max_size = largest,
    subsets_considered = subsets$considered, best_subsets = subsets$best, subset_auc = subsets$auc
  ))
  held <- c("loocv_auc", "full_loocv_auc", "nested_auc", "comparison", "best_subsets", "subset_auc")
  of_score <- c("score", "auc", "auc_ci", ROC_POINT)
  formulas <- c(
    "univariate", "max_size", names(which(fit$sources[ESTIMATES] == "formula")), if (separated) of_score,
    if (!all(is.finite(unlist(lapply(models, `[[`, "eta"))))) held,
    if (calibration$by_formula) "hosmer_lemeshow", if (isTRUE(inflation$by_formula)) "vif"
  )
  answer(
    values, made, read_select_by_roc(made), rows,
    c(lapply(fit$undetermined, function(each) {
      list(reason = each$reason, cells = each$cells[intersect(ESTIMATES, names(each$cells))])
    }), open_in_workflow(performance, calibration, inflation)),
    list(tied_move(step_choices(made)$path, path)),
    converged = c(held, of_score, "hosmer_lemeshow", "vif"), formulas = formulas,
    notes = c(calibration$notes, subsets$note), approximations = fit$approximations,
    objectives = c(fit$default$loglik, fit$values$loglik)
  )
}

read_select_by_roc <- function(made) {
  fit <- read_logistic(made)
  c(fit[intersect(ESTIMATES, names(fit))],
    list(n = length(made$y), univariate = made$univariate, screened = made$screened,
         selected = step_choices(made)$selected),
    if (!is.null(made$best)) c(
      list(score = made$score, auc = area(made$curve), auc_ci = interval_ends(made$interval)),
      first_point(made$best)
    ))
}

# Returns a function that screens, and selects forward, on some rows.
selection_procedure <- function(candidates, y, offset, screen, normality, var_equal, k) {
  categorical <- vapply(candidates, is_categorical, NA)
  plain <- paste0("x", seq_along(candidates))
  frame <- data.frame(stats::setNames(candidates, plain), y = y, known = offset)
  compare <- function(rows) Map(function(values, categorical) {
    compare_classes(values[rows], y[rows], categorical, normality, var_equal)
  }, candidates, categorical)
  function(rows, comparisons = compare(rows)) {
    screened <- passing(comparisons, screen)
    scope <- lapply(list(lower = NULL, upper = plain[screened]), function(terms) {
      stats::reformulate(c(terms, "offset(known)"), "y", env = globalenv())
    })
    begin <- glm_call(quote(y ~ offset(known)), quote(binomial))
    path <- step_path(begin, frame[rows, ], scope, "forward", k)
    list(selected = match(substring(path$changes, 3), plain), aic = vapply(path$models, stats::AIC, 0, k = k))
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
  }, 0), delong_quantities(if (min(table(y)) > 1) {
    pROC::roc.test(rank_curve(y, first$eta), rank_curve(y, second$eta), method = "delong", paired = TRUE)
  })$p)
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
