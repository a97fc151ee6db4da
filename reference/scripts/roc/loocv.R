include("roc/held_out")

RATES <- ROC_POINT[-1]

run_loocv <- function(data, formula, link = NULL, threshold = 0.5) {
  made <- run_code(
    data, call("<-", quote(fit), glm_call(formula, family_call("binomial", link))),
    quote(y <- unname(fit$y)), quote(x <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]),
    quote(apparent <- unname(predict(fit)))
  )
  fit <- made$fit
  offset <- model_offset(fit)
  suppressWarnings(run_code(
    made, bquote(offset <- .(if (is.null(fit$offset)) quote(numeric(length(y))) else quote(fit$offset))),
    quote(folds <- sapply(seq_along(y), function(i) {
      fold <- glm.fit(x[-i, , drop = FALSE], y[-i], start = na.omit(coef(fit)), offset = offset[-i],
                      family = family(fit), control = list(epsilon = 1e-13))
      c(eta = sum(x[i, ] * coef(fold), offset[[i]], na.rm = TRUE), steps = fold$iter, deviance = fold$deviance)
    })),
    quote(eta <- folds["eta", ]), .may_fail = TRUE
  ))
  default <- if (is.null(made$folds)) list() else read_loocv(run_summary_code(made, threshold))

  whole <- binomial_fit(spanning_columns(made$x), made$y, offset, fit$family)
  # As in binomial_fit(), a few of Newton's steps are exact, if the columns cost no digits.
  exact <- logical(length(made$y))
  if (length(default) && fit$family$link == "logit" && !any(whole$separated) && ncol(made$x) &&
        kappa(sweep(made$x, 2, sqrt(colSums(made$x^2)), "/")) < 1e4) {
    exact <- made$folds["steps", ] <= 12 & made$folds["deviance", ] <= whole$deviance + 1e-9
  }
  eta <- if (any(exact)) made$eta else numeric(length(exact))
  if (!all(exact)) eta[!exact] <- held_out(made$x, made$y, offset, fit$family, which(!exact))

  values <- loocv_quantities(made, eta, whole$eta, threshold)
  both <- c(eta, whole$eta)
  near <- length(default) && all(abs(both - c(made$eta, made$apparent))[is.finite(both)] < 1e-3)
  summaries <- setdiff(names(values), c("n", "predictions", "apparent_auc"))
  answer(
    values, made, default, fitted_rows(fit), model = fit, converged = names(values),
    formulas = if (all(is.finite(both))) "brier" else setdiff(names(values), "n"),
    approximations = list(if (near) approximation(
      "glm.fit stops short of some fits' optimum or limit. The values shown reach it.", setdiff(names(values), "n")
    )),
    undetermined = list(if (anyNA(eta)) do.call(undetermined, c(
      list("Separation: without some rows, the others can put them on either side.",
           predictions = is.na(eta)),
      lapply(values[summaries], function(value) TRUE)
    )))
  )
}

# A balanced cell predicts the threshold itself, and rounding must decide neither its class nor a rank.
run_summary_code <- function(made, threshold) {
  run_code(
    made, quote(predictions <- family(fit)$linkinv(merge_ties(eta))),
    auc = quote(rank_curve(y, merge_ties(eta))$auc),
    apparent_auc = quote(rank_curve(y, merge_ties(apparent))$auc),
    brier = quote(mean((predictions - y)^2)),
    rates = bquote(pROC::coords(roc_curve(y, predictions), .(threshold) + 1e-9, "threshold",
                                ret = .(c("tn", "fp", "fn", "tp", RATES))))
  )
}

read_loocv <- function(made) {
  rates <- first_point(made$rates)
  c(list(n = length(made$y), predictions = made$predictions, auc = as.numeric(made$auc),
         apparent_auc = as.numeric(made$apparent_auc), brier = made$brier,
         confusion = matrix(round(unlist(rates[1:4])), 2, dimnames = list(0:1, 0:1))),
    rates[RATES])
}

# The same code on other linear predictors, which may be infinite, or NA where nothing is known.
loocv_quantities <- function(made, eta, apparent, threshold) {
  known <- replace(eta, is.na(eta), 0)
  again <- list2env(list(fit = made$fit, y = made$y, eta = known, apparent = apparent), parent = globalenv())
  values <- read_loocv(run_summary_code(again, threshold))
  values$predictions[!is.finite(eta)] <- as.numeric(eta > 0)[!is.finite(eta)]
  if (!all(is.finite(eta))) values$brier <- mean((values$predictions - made$y)^2)
  if (anyNA(eta)) for (name in c("auc", "confusion", RATES)) values[[name]][] <- NA_real_
  values
}
