# Vuong's (1989) test on R's converged fits. pscl::vuong only prints, so its figures are worked out
# here from the published formula.

include("counts/scoring")

run_vuong <- function(data, models, start = NULL) {
  rows <- Reduce(intersect, lapply(models, function(model) model_problem(model, data)$rows))
  fitted <- Map(converge_count_model, models, list(data[rows, , drop = FALSE]),
                list(start$first, start$second))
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
  calls <- vapply(fitted, function(fit) call_text(fit$problem$call), "")
  answer(list(n = length(weights), z = z, p = stats::pnorm(-abs(z))),
         sprintf("pscl::vuong(%s, %s)", calls[1], calls[2]), rows = rows, undetermined = open,
         objective = objective(total_of(fits), all_converged(fits)))
}
