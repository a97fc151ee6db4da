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
  rows <- Reduce(intersect, used)
  for (name in names(models)[lengths(used) > length(rows)]) fits[[name]] <- fit(name, rows)
  result <- rank_answers(fits, rank)
  result$rows <- rows
  result
}

rank_answers <- function(fits, rank) {
  criterion <- c(aic = "AIC", aicc = "AICc", bic = "BIC")[[rank]]
  defaults <- lapply(fits, `[[`, "default")
  settled <- vapply(fits, function(each) isTRUE(each$objective$converged), NA)
  ranked <- c("loglik", "aic", "aicc", "bic", "delta", "weight", "support", "best")
  open <- if (!all(settled)) {
    reason <- paste("R finds no maximum of the likelihood of", toString(names(fits)[!settled]))
    wholly_undetermined(paste0(reason, "."), ranked)
  }
  calls <- vapply(fits, function(each) paste(each$call, collapse = "; "), "")
  listed <- paste0("  ", vapply(names(fits), deparse1, ""), " = {", calls, "}", collapse = ",\n")
  values <- selection_table(lapply(fits, `[[`, "values"), criterion)
  default <- try(selection_table(defaults, criterion), silent = TRUE)
  answer(values, sprintf('MuMIn::model.sel(list(\n%s\n), rank = "%s")', listed, criterion),
         if (is.list(default)) default, undetermined = list(open),
         objective = objective(sum(values$loglik), all(settled)))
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
  table <- as.data.frame(MuMIn::model.sel(models, rank = criterion))[names(fits), ]
  by_model <- function(cells) stats::setNames(as.vector(cells), names(fits))
  aicc <- function(model) {
    if (stats::nobs(model) > attr(model$loglik, "df") + 1) MuMIn::AICc(model) else Inf
  }
  # Rounding error must not decide a tie, or a difference of exactly 2.
  delta <- round(table$delta, 6)
  support <- cut(delta, c(-Inf, 2, 10, Inf), c("substantial", "less", "essentially none"))
  list(n = fits[[1]]$n, df = by_model(table$df), loglik = by_model(table$logLik),
       aic = vapply(models, stats::AIC, 0), aicc = vapply(models, aicc, 0),
       bic = vapply(models, stats::BIC, 0), delta = by_model(table$delta),
       weight = by_model(table$weight), support = by_model(support), best = names(fits)[which.min(delta)])
}
