# MuMIn's selection table over R's converged fits.

run_aic_table <- function(data, models, rank = "aic", start = NULL) {
  fit <- function(name, rows) {
    from <- start$models[[name]]
    part <- data[rows, , drop = FALSE]
    if (is.null(from)) run_model(models[[name]], part) else run_model(models[[name]], part, start = from)
  }
  everyone <- seq_len(nrow(data))
  fits <- sapply(names(models), fit, everyone, simplify = FALSE)
  used <- lapply(fits, function(each) if (is.null(each$rows)) everyone else each$rows)
  rows <- common_rows(used, models)
  for (name in names(models)[lengths(used) > length(rows)]) fits[[name]] <- fit(name, rows)
  made <- run_code(data, if (length(rows) < nrow(data) && !any_subset(models)) {
    bquote(data <- data[-.(as.numeric(setdiff(everyone, rows))), , drop = FALSE])
  })
  do.call(answer, c(rank_answers(made, fits, rank), list(rows = rows)), quote = TRUE)
}

# answer()'s arguments for the ranking of other answers, whose code is added to `made`.
rank_answers <- function(made, fits, rank) {
  criterion <- c(aic = "AIC", aicc = "AICc", bic = "BIC")[[rank]]
  run_code(made, quote(models <- list()))
  for (name in names(fits)) {
    nest_code(made, bquote(models[[.(name)]]), fits[[name]]$call, model_name(fits[[name]]$call))
  }
  suppressWarnings(run_code(
    made, criteria = quote(sapply(models, function(fit) c(aic = AIC(fit), aicc = MuMIn::AICc(fit), bic = BIC(fit)))),
    ranking = r_call(MuMIn::model.sel, quote(models), rank = criterion), .may_fail = TRUE
  ))
  values <- selection_table(lapply(fits, `[[`, "values"), criterion)
  # model.sel does not know every class of model, but takes the likelihood of any.
  default <- if (!is.null(made$ranking) && !is.null(made$criteria)) read_aic_table(made) else {
    tryCatch(selection_table(lapply(fits, `[[`, "default"), criterion), error = function(e) list())
  }
  settled <- vapply(fits, function(each) isTRUE(each$objective$converged), NA)
  ranked <- c("loglik", "aic", "aicc", "bic", "delta", "weight", "support", "best")
  open <- if (!all(settled)) {
    reason <- paste("R finds no maximum of the likelihood of", toString(names(fits)[!settled]))
    wholly_undetermined(paste0(reason, "."), ranked)
  }
  by_formula <- any(vapply(fits, function(each) identical(each$sources$loglik, "formula"), NA))
  list(values = values, call = made, default = default, undetermined = list(open),
       converged = names(values), formulas = if (by_formula) ranked else "support",
       objective = objective(sum(values$loglik), all(settled)))
}

# The name under which some code left its model: the first result that has a likelihood.
model_name <- function(made) {
  has_likelihood <- function(name) inherits(try(stats::logLik(made[[name]]), silent = TRUE), "logLik")
  as.name(c(Find(has_likelihood, made$.results), made$.results, "data")[[1]])
}

read_aic_table <- function(made) ranking_quantities(made$ranking, made$criteria)

# `criteria` has a column for each model.
ranking_quantities <- function(ranking, criteria) {
  labels <- colnames(criteria)
  table <- as.data.frame(ranking)[labels, ]
  by_model <- function(cells) stats::setNames(as.vector(cells), labels)
  # Rounding error must not decide a tie, or a difference of exactly 2.
  delta <- round(table$delta, 6)
  support <- cut(delta, c(-Inf, 2, 10, Inf), c("substantial", "less", "essentially none"))
  # With too few rows to spare, AICc's correction has passed through infinity.
  aicc <- ifelse(criteria["aicc", ] < criteria["aic", ], Inf, criteria["aicc", ])
  list(df = by_model(table$df), loglik = by_model(table$logLik), aic = by_model(criteria["aic", ]),
       aicc = by_model(aicc), bic = by_model(criteria["bic", ]), delta = by_model(table$delta),
       weight = by_model(table$weight), support = by_model(support), best = labels[which.min(delta)])
}

# model.sel asks a model for its logLik, so each converged fit goes in as an object that has one.
selection_table <- function(fits, criterion) {
  registerS3method("logLik", "converged_fit", function(object, ...) object$loglik)
  registerS3method("nobs", "converged_fit", function(object, ...) attr(object$loglik, "nobs"))
  registerS3method("coefTable", "converged_fit", envir = environment(MuMIn::model.sel),
                   function(model, ...) MuMIn::coefTable(stats::lm(c(0, 1) ~ 1)))
  models <- lapply(fits, function(values) {
    measures <- if (is.null(values[["fit"]])) values else as.list(values[["fit"]])
    df <- if (is.null(values[["fit"]])) values$df else measures$npar
    # Each package has its own sample size for BIC: rows, summed weights or events.
    size <- if (df > 0 && !is.null(measures$bic)) exp((measures$bic + 2 * values$loglik) / df) else values$n
    loglik <- structure(values$loglik, df = df, nobs = signif(size, 11), class = "logLik")
    structure(list(call = quote(fit(y ~ 1)), formula = y ~ 1, coefficients = c("(Intercept)" = 0),
                   loglik = loglik), class = "converged_fit")
  })
  criteria <- sapply(models, function(fit) c(aic = stats::AIC(fit), aicc = MuMIn::AICc(fit), bic = stats::BIC(fit)))
  c(list(n = fits[[1]]$n), ranking_quantities(MuMIn::model.sel(models, rank = criterion), criteria))
}
