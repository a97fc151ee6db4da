include("core/regression")
include("readers/multinom")

run_multinom <- function(data, formula, weights = NULL, start = NULL, maxit = NULL) {
  multinom_answer(data, formula, weights, start, is_wanted("multinom", "lr"), maxit = maxit)
}

# `tests` adds the likelihood-ratio tests. `penalty(x, classes)` is the matrix of a quadratic penalty.
multinom_answer <- function(data, formula, weights = NULL, start = NULL, tests = TRUE, penalty = NULL,
                            maxit = NULL) {
  framing <- frame_call(formula, weights = if (!is.null(weights)) as.name(weights), drop.unused.levels = TRUE)
  frame <- eval(framing, list(data = data), globalenv())
  whole <- stats::model.matrix(attr(frame, "terms"), frame)
  y <- factor(stats::model.response(frame))
  w <- if (is.null(weights)) rep(1, nrow(frame)) else stats::model.weights(frame)
  offset <- stats::model.offset(frame)
  aliased <- aliased_columns(whole, w)
  x <- whole[, !aliased, drop = FALSE]
  rivals <- levels(y)[-1]

  made <- run_multinom_code(data, framing, frame, aliased, length(rivals), maxit)
  model <- made$fit
  default <- read_multinom(made)
  plain <- as.vector(t(stats::coef(model)))
  given <- tryCatch(as.vector(t(as.matrix(start$coef)[rivals, colnames(x), drop = FALSE])), error = function(e) NULL)
  if (!is.numeric(given) || !all(is.finite(given))) given <- NULL
  optimum <- maximise_softmax(x, y, w, offset, if (is.null(given)) plain else given, penalty)
  open <- optimum$open | !optimum$converged

  by_class <- function(cells) by_class_and_term(cells, rivals, aliased)
  coef <- by_class(optimum$estimate)
  se <- by_class(replace(sqrt(abs(diag(optimum$covariance))), open, NA))
  loglik <- structure(optimum$loglik, df = length(plain), nobs = sum(w), class = "logLik")
  ends <- wald_intervals(as.vector(t(coef)), as.vector(t(se)))
  values <- c(likelihood_quantities(loglik), list(
    n = default$n, coef = coef, se = se, p = wald_p(coef, se), odds_ratio = exp(coef),
    odds_ratio_ci = matrix(exp(ends), ncol = 2, dimnames = interval_labels(coef)),
    fitted = matrix(optimum$fitted, nrow(x), dimnames = list(NULL, levels(y)))
  ))
  # The rest is the output of nnet's network. Its errors are taken unless its pseudo-inverse fails.
  errors <- c("se", "p", "odds_ratio_ci")
  again <- if (!any(open) && is.null(offset) && is.null(penalty)) multinom_at(made, optimum$estimate)
  confirmed <- !is.null(again) && isTRUE(max(abs(again$se / se - 1)[, !aliased]) < 1e-9)
  if (confirmed) values[errors] <- again[errors]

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
    z <- optimum$estimate[cells] / sqrt(diag(optimum$covariance)[cells])
    sum(z * solve(stats::cov2cor(optimum$covariance[cells, cells, drop = FALSE]), z))
  })
  if (tests) values$lr <- test_terms(function(columns, cells) {
    rest <- x[, !columns, drop = FALSE]
    gain <- 2 * (optimum$loglik - maximise_softmax(rest, y, w, offset, numeric(sum(!cells)))$loglik)
    # A supremum is reached only to about 1e-7, and near zero that moves p in its fourth digit.
    if (gain > if (any(open)) 1e-6 else 0) gain else 0
  })

  dropping <- if (!any(open)) softmax_error_finding(model)
  answer(values, made, default, rows_used(frame, data),
         list(open_softmax_cells(optimum, by_class(open) %in% 1, values)),
         list(dropping),
         if (any(aliased)) "nnet gives aliased columns arbitrary values, so they were dropped first.",
         objective(optimum$value, optimum$converged, if (!is.null(given)) optimum$at_start), model,
         formulas = if (!is.null(penalty)) names(values) else if (confirmed) "p" else errors,
         approximations = list(if (any(open) || length(dropping)) approximation(
           "nnet leaves the weakest directions out of its covariance.", errors
         )))
}

# nnet gives arbitrary values to aliased columns and to unused levels, and needs an offset for each
# class. In those cases it gets a matrix.
run_multinom_code <- function(data, framing, frame, aliased, rivals, maxit) {
  has_offset <- !is.null(stats::model.offset(frame))
  fitting <- function(formula, ...) {
    r_call(nnet::multinom, formula, ..., maxit = maxit, Hess = !has_offset, trace = FALSE,
           MaxNWts = if ((length(aliased) + rivals + 2) * (rivals + 1) > 1000) 1e5)
  }
  undropped <- eval(framing[names(framing) != "drop.unused.levels"], list(data = data), globalenv())
  if (!any(aliased) && !has_offset && identical(lapply(frame, levels), lapply(undropped, levels))) {
    return(run_code(data, fit = fitting(framing[[2]], data = quote(data), weights = framing$weights,
                                        subset = framing$subset)))
  }
  run_code(
    data, bquote(frame <- .(framing)), quote(y <- factor(model.response(frame))),
    quote(columns <- model.matrix(terms(frame), frame)),
    bquote(aliased <- colnames(columns) %in% .(names(which(aliased)))),
    quote(x <- columns[, !aliased, drop = FALSE]),
    if (has_offset) bquote(shift <- drop(model.offset(frame) %o% .(c(if (rivals > 1) 0, rep(1, rivals))))),
    fit = fitting(if (has_offset) quote(y ~ x - 1 + offset(shift)) else quote(y ~ x - 1),
                  weights = if (!is.null(framing$weights)) quote(model.weights(frame)))
  )
}

read_multinom <- function(made, fit = made$fit) {
  values <- quantities(fit)
  if (is.null(made$aliased)) return(values)
  aliased <- stats::setNames(made$aliased, colnames(made$columns))
  spread <- function(cells) by_class_and_term(cells, rownames(values$coef), aliased)
  for (name in intersect(c("coef", "se", "p", "odds_ratio"), names(values))) {
    values[[name]] <- spread(t(values[[name]]))
  }
  if (!is.null(ends <- values$odds_ratio_ci)) {
    values$odds_ratio_ci <- matrix(c(t(spread(ends[, 1])), t(spread(ends[, 2]))), ncol = 2,
                                   dimnames = interval_labels(values$coef))
  }
  values
}

by_class_and_term <- function(cells, classes, aliased) {
  full <- matrix(NA_real_, length(classes), length(aliased), dimnames = list(classes, names(aliased)))
  full[, !aliased] <- matrix(cells, length(classes), byrow = TRUE)
  full
}

# What the shown call gives when it is held at the coefficients `coef`.
multinom_at <- function(made, coef) {
  links <- rbind(0, matrix(coef, length(made$fit$vcoefnames)))
  call <- made$fit$call
  call$Wts <- as.vector(if (ncol(links) > 1) cbind(0, links) else links)
  call$maxit <- 0
  read_multinom(made, eval(call, made))
}

# Polishes on nnet's own likelihood: a network with no hidden layer, evaluated without iterating.
maximise_softmax <- function(x, y, w, offset, start, penalty = NULL) {
  classes <- nlevels(y)
  observed <- diag(classes)[as.integer(y), , drop = FALSE]
  # The search is on orthogonal columns, since nearly collinear ones would blur the gradient.
  basis <- design_basis(x[w > 0, , drop = FALSE])
  back <- kronecker(diag(classes - 1), basis)
  columns <- in_basis(x, basis)
  inputs <- cbind(columns, if (is.null(offset)) 0 else offset)
  network <- function(coef) {
    links <- cbind(0, rbind(0, matrix(coef, ncol(x), classes - 1), 1))
    nnet::nnet(inputs, observed, w, size = 0, skip = TRUE, softmax = TRUE, Wts = as.vector(links),
               maxit = 0, trace = FALSE, MaxNWts = 1e5)
  }
  penalty <- if (is.null(penalty)) 0 * back else crossprod(back, penalty(x, classes) %*% back)
  optimum <- polish(
    if (ncol(x)) backsolve(back, start) else start,
    function(coef) -network(coef)$value - sum(coef * penalty %*% coef) / 2,
    function(coef) as.vector(crossprod(columns, w * network(coef)$residuals[, -1])) - penalty %*% coef,
    diag(length(start)),
    hessian = function(coef, ...) {
      p <- network(coef)$fitted.values[, -1, drop = FALSE]
      scaled <- lapply(seq_len(classes - 1), function(k) columns * p[, k])
      crossprod(do.call(cbind, scaled) * sqrt(w)) - block_diagonal(lapply(scaled, crossprod, columns * w)) - penalty
    }
  )
  end <- network(optimum$estimate)
  optimum$estimate <- drop(back %*% optimum$estimate)
  optimum$covariance <- back %*% optimum$covariance %*% t(back)
  optimum$open <- rowSums((back %*% optimum$flat)^2) > 1e-10 * rowSums(back^2)
  c(optimum, list(loglik = -end$value, fitted = end$fitted.values))
}

open_softmax_cells <- function(optimum, open, values) {
  if (!any(open)) return(NULL)
  open <- matrix(open, nrow(values$coef))
  cells <- list(coef = open, se = open, p = open, odds_ratio = open, odds_ratio_ci = as.vector(t(open)))
  if (!is.null(values$wald)) cells$wald <- unname(is.na(values$wald))
  reason <- paste("Separation: R's likelihood goes on rising as some class is ruled out for some",
                  "rows, so the data do not fix every coefficient.")
  if (!optimum$converged) {
    reason <- NO_MAXIMUM
    cells[c("loglik", "aic", "bic", "fitted", "lr")] <- TRUE
  }
  do.call(undetermined, c(list(reason), cells))
}

# vcov takes a pseudo-inverse, which drops the directions of least curvature.
softmax_error_finding <- function(model) {
  if (is.null(model$Hessian)) return(NULL)
  reported <- suppressWarnings(sqrt(diag(stats::vcov(model))))
  exact <- try(sqrt(diag(solve(model$Hessian, tol = 0))), silent = TRUE)
  if (!is.numeric(exact) || !isTRUE(max(exact / reported) > 1.01)) return(NULL)
  finding("r-standard-errors", sprintf(
    paste("nnet's default standard errors are up to %.3g times too small. It inverts its Hessian with",
          "a pseudo-inverse, which fails when a predictor is far from zero or on another scale."),
    max(exact / reported)
  ))
}
