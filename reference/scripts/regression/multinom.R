include("core/regression")

# `ridge` is not an option of the method. It imitates scikit-learn's penalty, so that a difference
# from it can be explained.
run_multinom <- function(data, formula, weights = NULL, start = NULL, ridge = 0, tests = TRUE) {
  call <- regression_call(quote(nnet::multinom), formula, weights, trace = FALSE)
  framing <- regression_call(quote(stats::model.frame), formula, weights, drop.unused.levels = TRUE)
  frame <- eval(framing, list(data = data))
  whole <- stats::model.matrix(attr(frame, "terms"), frame)
  y <- factor(stats::model.response(frame))
  w <- if (is.null(weights)) rep(1, nrow(frame)) else stats::model.weights(frame)
  offset <- stats::model.offset(frame)
  aliased <- aliased_columns(whole, w)
  x <- whole[, !aliased, drop = FALSE]
  rivals <- levels(y)[-1]
  by_class <- function(cells) {
    full <- matrix(NA_real_, length(rivals), length(aliased), dimnames = list(rivals, names(aliased)))
    full[, !aliased] <- matrix(cells, length(rivals), byrow = TRUE)
    full
  }
  quantities <- function(coef, se, loglik, fitted) {
    values <- fit_quantities(by_class(coef), by_class(se), loglik, length(coef), sum(w > 0), NULL, sum(w))
    values$fitted <- matrix(fitted, nrow(x), dimnames = list(NULL, levels(y)))
    with_odds_ratios(values)
  }

  # nnet gives aliased columns arbitrary values, so it gets the matrix without them.
  shift <- if (length(rivals) > 1) as.numeric(offset) %o% c(0, rep(1, length(rivals))) else offset
  # With an offset its Hessian fails, so then R's default has no standard errors.
  model <- nnet::multinom(if (is.null(offset)) y ~ x - 1 else y ~ x - 1 + offset(shift), weights = w,
                          trace = FALSE, Hess = is.null(offset), MaxNWts = 1e5)
  plain <- as.vector(t(stats::coef(model)))
  plain_se <- if (is.null(offset)) suppressWarnings(sqrt(diag(stats::vcov(model)))) else NA * plain
  shares <- if (length(rivals) > 1) model$fitted.values else cbind(1 - model$fitted.values, model$fitted.values)
  default <- quantities(plain, plain_se, stats::logLik(model), shares)
  if (!is.null(offset)) default[c("se", "p", "odds_ratio_ci")] <- NULL

  given <- tryCatch(as.vector(t(as.matrix(start$coef)[rivals, colnames(x), drop = FALSE])), error = function(e) NULL)
  if (!is.numeric(given) || !all(is.finite(given))) given <- NULL
  top <- climb_softmax(x, y, w, offset, if (is.null(given)) plain else given, ridge)
  open <- top$open | !top$converged
  values <- quantities(top$estimate, replace(sqrt(abs(diag(top$covariance))), open, NA), top$loglik, top$fitted)

  assign <- attr(whole, "assign")[!aliased]
  terms <- attr(attr(frame, "terms"), "term.labels")
  tested <- terms[terms %in% stats::drop.scope(attr(frame, "terms")) & seq_along(terms) %in% assign]
  test_terms <- function(statistic) {
    if (!length(tested)) return(NULL)
    t(vapply(tested, function(term) {
      columns <- assign == match(term, terms)
      value <- statistic(columns, rep(columns, length(rivals)))
      df <- sum(columns) * length(rivals)
      c(statistic = value, df = df, p = if (is.na(value)) NA else stats::pchisq(value, df, lower.tail = FALSE))
    }, numeric(3)))
  }
  values$wald <- test_terms(function(columns, cells) {
    if (any(open[cells])) return(NA_real_)
    z <- top$estimate[cells] / sqrt(diag(top$covariance)[cells])
    sum(z * solve(stats::cov2cor(top$covariance[cells, cells, drop = FALSE]), z))
  })
  if (tests) values$lr <- test_terms(function(columns, cells) {
    rest <- x[, !columns, drop = FALSE]
    gain <- 2 * (top$loglik - climb_softmax(rest, y, w, offset, numeric(sum(!cells)))$loglik)
    # A supremum is reached only to about 1e-7, and near zero that moves p in its fourth digit.
    if (gain > if (any(open)) 1e-6 else 0) gain else 0
  })

  dropping <- if (!any(open)) softmax_error_finding(model, plain_se)
  answer(values, call_text(call), default, rows_used(frame, data),
         list(open_softmax_cells(top, by_class(open) %in% 1, values)),
         list(dropping),
         if (any(aliased)) "nnet gives aliased columns arbitrary values, so they were dropped first.",
         objective(top$value, top$converged, if (!is.null(given)) top$at_start), model,
         approximations = list(if (any(open) || length(dropping)) approximation(
           "nnet leaves the weakest directions out of its covariance.", c("se", "p", "odds_ratio_ci")
         )))
}

# Polishes on nnet's own likelihood: a network with no hidden layer, evaluated without iterating.
climb_softmax <- function(x, y, w, offset, start, ridge = 0) {
  classes <- nlevels(y)
  observed <- diag(classes)[as.integer(y), , drop = FALSE]
  # The climb is on orthogonal columns, since nearly collinear ones would blur the gradient.
  basis <- design_basis(x[w > 0, , drop = FALSE])
  back <- kronecker(diag(classes - 1), basis)
  columns <- in_basis(x, basis)
  inputs <- cbind(columns, if (is.null(offset)) 0 else offset)
  network <- function(coef) {
    links <- cbind(0, rbind(0, matrix(coef, ncol(x), classes - 1), 1))
    nnet::nnet(inputs, observed, w, size = 0, skip = TRUE, softmax = TRUE, Wts = as.vector(links),
               maxit = 0, trace = FALSE, MaxNWts = 1e5)
  }
  # scikit-learn penalises a row for every class, or a single row where there are two.
  spread <- if (classes == 2) diag(1) else diag(classes - 1) - 1 / classes
  penalty <- ridge * kronecker(spread, diag(as.numeric(colnames(x) != "(Intercept)"), ncol(x)))
  penalty <- crossprod(back, penalty %*% back)
  top <- polish(
    if (ncol(x)) backsolve(back, start) else start,
    function(coef) -network(coef)$value - sum(coef * penalty %*% coef) / 2,
    function(coef) as.vector(crossprod(columns, w * network(coef)$residuals[, -1])) - penalty %*% coef,
    diag(length(start))
  )
  end <- network(top$estimate)
  top$estimate <- drop(back %*% top$estimate)
  top$covariance <- back %*% top$covariance %*% t(back)
  top$open <- rowSums((back %*% top$flat)^2) > 1e-10 * rowSums(back^2)
  c(top, list(loglik = -end$value, fitted = end$fitted.values))
}

with_odds_ratios <- function(values) {
  ends <- as.vector(t(values$coef)) + outer(as.vector(t(values$se)), stats::qnorm(c(0.025, 0.975)))
  labels <- t(outer(rownames(values$coef), colnames(values$coef), paste, sep = ":"))
  dimnames(ends) <- list(as.vector(labels), c("2.5 %", "97.5 %"))
  c(values, list(odds_ratio = exp(values$coef), odds_ratio_ci = exp(ends)))
}

open_softmax_cells <- function(top, open, values) {
  if (!any(open)) return(NULL)
  open <- matrix(open, nrow(values$coef))
  cells <- list(coef = open, se = open, p = open, odds_ratio = open, odds_ratio_ci = as.vector(t(open)))
  if (!is.null(values$wald)) cells$wald <- unname(is.na(values$wald))
  reason <- paste("Separation: R's likelihood goes on rising as some class is ruled out for some",
                  "rows, so the data do not fix every coefficient.")
  if (!top$converged) {
    reason <- NO_MAXIMUM
    cells[c("loglik", "aic", "bic", "fitted", "lr")] <- TRUE
  }
  do.call(undetermined, c(list(reason), cells))
}

# vcov takes a pseudo-inverse, which drops the directions of least curvature.
softmax_error_finding <- function(model, reported) {
  exact <- try(sqrt(diag(solve(model$Hessian, tol = 0))), silent = TRUE)
  if (!is.numeric(exact) || !isTRUE(max(exact / reported) > 1.01)) return(NULL)
  finding("r-standard-errors", sprintf(
    paste("nnet's default standard errors are up to %.3g times too small. It inverts its Hessian with",
          "a pseudo-inverse, which fails when a predictor is far from zero or on another scale."),
    max(exact / reported)
  ))
}
