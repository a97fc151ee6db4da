# Vuong's (1989) test by pscl::vuong, on the default fits and on the converged ones. The published
# formula serves where pscl cannot: with weights, with aliased columns and at a limit.

include("counts/scoring")

run_vuong <- function(data, models, start = NULL) {
  rows <- common_rows(lapply(models, function(model) model_problem(model, data)$rows), models)
  made <- on_complete_rows(data, models, rows)
  fitted <- Map(converge_count_model, unname(models), list(made), list(start$first, start$second),
                c("first", "second"))
  weights <- fitted[[1]]$problem$weights
  each <- lapply(fitted, function(fit) {
    count_forecast(fit$fits, fit$problem)$log_density(fit$problem$y)
  })
  gaps <- (each[[1]] - each[[2]])[weights > 0]
  weights <- weights[weights > 0]
  n <- sum(weights)
  spread <- sqrt(sum(weights * (gaps - stats::weighted.mean(gaps, weights))^2) / (n - 1))
  # pscl's corrections count the coefficients, and not theta.
  sizes <- vapply(fitted, function(fit) sum(!unlist(fit$problem$aliased)), 0)
  penalty <- (sizes[[1]] - sizes[[2]]) *
    c(Raw = 0, `AIC-corrected` = 1, `BIC-corrected` = log(n) / 2)
  z <- (sum(weights * gaps) - penalty) / (spread * sqrt(n))

  fits <- c(fitted[[1]]$fits, fitted[[2]]$fits)
  open <- unless_converged(all_converged(fits), c("z", "p"))
  if (isTRUE(spread <= 1e-7)) {
    z[] <- NA
    open <- list(undetermined("R's two fits give every row the same probability.",
                              z = TRUE, p = TRUE))
  }
  values <- list(n = length(weights), z = z, p = stats::pnorm(-abs(z)))

  own <- objectives <- NULL
  if (!is.null(made$first) && !is.null(made$second) && has_probabilities(made$first$y)) {
    suppressWarnings(run_code(made, test = quote(printed_vuong(first, second)), .may_fail = TRUE))
    objectives <- c(stats::logLik(made$first) + stats::logLik(made$second), total_of(fits))
    own <- tryCatch(error = function(failure) NULL, {
      test <- suppressWarnings(do.call(printed_vuong, lapply(fitted, model_at_optimum)))
      confirmed_quantities(vuong_quantities(test), values, list(z = 1))
    })
  }
  departures <- c(
    if (any(fitted[[1]]$problem$weights != 1)) "pscl::vuong ignores the weights, which count here.",
    if (any(unlist(lapply(fitted, function(fit) fit$problem$aliased)))) {
      "pscl::vuong counts aliased coefficients in its corrections. They are not counted here."
    }
  )
  # Its small p-values are good only to about 1e-16 in absolute terms.
  rounded <- if (isTRUE(min(values$p) < 1e-8)) {
    list(approximation("pscl::vuong loses digits in a very small p-value.", "p"))
  }
  answer_with(own, values, made, read_vuong(made), rows = rows, undetermined = open,
              approximations = c(lapply(departures, approximation, c("z", "p")), rounded),
              objectives = objectives, objective = objective(total_of(fits), all_converged(fits)))
}

read_vuong <- function(made) {
  if (!is.null(made$test)) c(quantities(made$first)["n"], vuong_quantities(made$test))
}

# pscl::vuong returns nothing, so its table is read as it prints it.
printed_vuong <- function(first, second) {
  usual <- options(digits = 15, width = 200)
  on.exit(options(usual))
  words <- strsplit(tail(capture.output(pscl::vuong(first, second)), 3), " +")
  column <- function(at) vapply(words, function(row) paste(row[at], collapse = " "), "")
  data.frame(z = as.numeric(column(2)), H_A = column(3:5), p = column(-(1:5)), row.names = column(1))
}

# A very small p-value is printed only as a bound.
vuong_quantities <- function(test) {
  labelled <- function(column) stats::setNames(as.numeric(column), rownames(test))
  c(list(z = labelled(test$z)), if (!any(startsWith(test$p, "<"))) list(p = labelled(test$p)))
}
