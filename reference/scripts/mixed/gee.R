# Generalised estimating equations by geepack::geeglm.

include("readers/geeglm")

run_gee <- function(data, formula, id, family = "gaussian", link = NULL, corstr = NULL,
                    weights = NULL) {
  subset <- subset_of(formula)
  chosen <- rows_kept(data, subset)
  formula <- formula_call(formula)
  frame <- stats::model.frame(eval(formula, globalenv()), data, na.action = stats::na.pass)
  used <- intersect(which(stats::complete.cases(frame, data[c(id, weights)])), chosen)
  # geeglm takes each run of equal numbers for a cluster.
  scattered <- anyDuplicated(rle(as.integer(factor(data[[id]][used])))$values) > 0
  # It also refuses a level that no row has, so its own subset serves only where no row needs work.
  levels_kept <- identical(lapply(frame, levels), lapply(droplevels(frame[used, , drop = FALSE]), levels))
  first <- !is.null(subset) && (scattered || !levels_kept || length(used) < length(chosen))
  if (is.factor(frame[[1]])) formula[[2]] <- bquote(as.numeric(as.integer(.(formula[[2]])) > 1))
  call <- r_call(geepack::geeglm, formula, family = as.call(c(as.name(family), link)),
                 data = quote(data), id = call("factor", as.name(id)), corstr = corstr,
                 weights = if (!is.null(weights)) as.name(weights), subset = if (!first) subset,
                 control = quote(geepack::geese.control(epsilon = 1e-9, maxit = 200)))
  complete <- bquote(complete.cases(model.frame(.(formula), data, na.action = na.pass), data[.(c(id, weights))]))
  made <- run_code(data,
                   if (first) bquote(data <- data[na.omit(seq_len(nrow(data))[with(data, .(subset))]), ]),
                   if (length(used) < length(chosen)) bquote(data <- data[.(complete), ]),
                   if (any(vapply(frame, is.factor, NA))) quote(data <- droplevels(data)),
                   if (scattered) bquote(data <- data[order(.(column_call(id))), ]))
  columns <- stats::model.matrix(eval(formula, made), formula_frame(made$data, with_subset(formula, call$subset)))
  if (qr(columns)$rank < ncol(columns)) {
    stop("geeglm cannot fit predictors that follow from each other. Remove one of them.", call. = FALSE)
  }
  run_code(made, fit = call)
  values <- read_gee(made)
  rows <- if (scattered) used[order(data[[id]][used])] else used
  values$fitted <- values$fitted[order(rows)]
  answer(values, made, rows = used, undetermined = list(gee_undetermined(made$fit, values)),
         model = list(call = call, order = order(rows)),
         notes = c(if (scattered) paste("The rows were sorted by cluster for R. Unsorted, geeglm takes",
                                        "each run of rows for a cluster, with no warning."),
                   if (first) "geeglm cannot take this subset, so the rows were chosen before the formula was evaluated."))
}

read_gee <- function(made) quantities(made$fit)

gee_undetermined <- function(fit, values, converged = fit$geese$error == 0) {
  estimates <- setdiff(names(values), c("n", "n_clusters"))
  mu <- values$fitted
  edge <- switch(fit$family$family, binomial = pmin(mu, 1 - mu), poisson = mu, 1)
  if (!converged || !isTRUE(all(edge > 1e-7))) {
    reason <- "geeglm finds no finite solution, as when a predictor separates the outcomes."
    wholly_undetermined(reason, estimates)
  } else if (values$n_clusters < 2) {
    wholly_undetermined("There is one cluster, so robust errors are zero.",
                        setdiff(estimates, c("coef", "scale", "fitted")))
  }
}
