# The answer for negbin, zeroinfl and hurdle.

include("core/inference")
include("counts/optimum")

# `thetas` holds, for each of converge_count()'s fits, the quantities that concern its theta.
count_answer <- function(fit, thetas) {
  problem <- fit$problem
  fits <- fit$fits
  table <- coefficient_table(fits, unlist(unname(problem$aliased)))
  sinks <- fits[[1]]$sinks
  table$coef[colnames(problem$x$count)[sinks != 0]] <- Inf * sinks[sinks != 0]
  n <- sum(problem$weights > 0)
  loglik <- total_of(fits)
  df <- count_df(problem)
  # glm.nb's BIC counts the rows of weight zero too.
  bic_rows <- if (problem$method == "negbin") length(problem$y) else n
  values <- c(list(n = n, coef = table$coef, se = table$se, p = wald_p(table$coef, table$se),
                   loglik = loglik, df = df, aic = 2 * df - 2 * loglik,
                   bic = log(bic_rows) * df - 2 * loglik,
                   fitted = as.vector(count_forecast(fits, problem)$mean)), do.call(c, thetas))
  open <- c(list(open_cells(fits, table$open, is.na(values$fitted), reason = limit_reason(fit))),
            lapply(seq_along(thetas), function(k) open_theta(fits[[k]], names(thetas[[k]]))))
  notes <- if (!is.null(fit$failure)) {
    dropped <- names(which(unlist(unname(problem$aliased))))
    c(paste0("R's default call fails (", trimws(fit$failure), "), so its likelihood was maximised ",
             "from another start."),
      if (length(dropped)) paste0("R's side left out the aliased ", toString(dropped), "."))
  }
  default <- if (is.null(fit$start) && !is.null(fit$model)) quantities(fit$model)
  model <- model_at_optimum(fit)
  read <- if (!is.null(model)) quantities(model)
  own <- confirmed_quantities(read, values, list(coef = values$se))
  # pscl only evaluates its model at the optimum, so it has the last word on these.
  if (length(read) && problem$method != "negbin") own[c("loglik", "fitted")] <- read[c("loglik", "fitted")]
  answer_with(own, values, fit$made, default, rows = problem$rows, undetermined = open, notes = notes,
              model = if (is.null(model)) fit$model else model,
              objective = objective(c(own$loglik, loglik)[[1]], all_converged(fits),
                                    if (!is.null(fit$start)) total_of(fits, "at_start")))
}

limit_reason <- function(fit) {
  first <- fit$fits[[1]]
  if (fit$problem$method == "zeroinfl" && all(first$parts[[2]]$pinned[first$weights > 0] < 0) &&
        !any(first$parts[[2]]$pinned > 0)) {
    "No inflation: R's likelihood is highest with no extra zeros at all"
  } else if (first$theta == 0) {
    "R's likelihood goes on rising as theta and the count part's mean fall to 0 together"
  }
}

open_theta <- function(fit, quantities) {
  if (!length(quantities) || !theta_is_open(fit)) return(NULL)
  reason <- if (fit$theta == Inf) {
    "goes on rising as %s grows: there is no overdispersion, and the fit is the Poisson limit."
  } else if (fit$theta == 0) {
    "is highest as %s falls to 0, where the positive counts follow a logarithmic series."
  } else {
    "does not fix %s."
  }
  wholly_undetermined(paste("R's likelihood", sprintf(reason, quantities[1])), quantities)
}

# zeroinfl and hurdle. pscl estimates log(theta) jointly with the coefficients.
two_part_answer <- function(fit) {
  fits <- fit$fits
  se_log <- function(each) {
    if (theta_is_open(each)) NA_real_ else sqrt(utils::tail(diag(each$covariance), 1))
  }
  thetas <- list(
    if (fit$problem$dist == "negbin") theta_quantities(fits[[1]]$theta, se_log(fits[[1]])),
    if (fit$problem$zero_dist == "negbin") {
      list(theta_zero = fits[[2]]$theta, se_log_theta_zero = se_log(fits[[2]]))
    }
  )
  result <- count_answer(fit, thetas[seq_along(fits)])
  judged <- length(result$default) && !length(result$undetermined)
  if (judged && !errors_are_borne_out(fit, result$values, result$default)) return(result)
  result$approximations <- list(approximation(
    "pscl's standard errors come from a numeric Hessian.",
    c(WALD_QUANTITIES, grep("^se_", names(result$values), value = TRUE))
  ))
  if (judged) result$findings <- hessian_finding(result$values, result$default)
  result
}

# An error that pscl misses by over 1% must be borne out by the curvature of pscl's own likelihood.
errors_are_borne_out <- function(fit, values, default) {
  kept <- which(!unlist(fit$problem$aliased))
  error <- replace(abs(default$se / values$se - 1), is.nan(default$se), Inf)[kept]
  if (!isTRUE(max(error) > 0.01)) return(TRUE)
  owner <- turns(fit)
  optimum <- parameters_by_turn(fit)
  worst <- kept[which.max(error)]
  k <- owner[worst]
  own <- kept[owner[kept] == k]
  moved <- c(match(own, which(owner == k)), sum(owner == k) + seq_along(fit$fits[[k]]$extra))
  move <- 0.003 * fit$fits[[k]]$covariance[, match(worst, own)] / values$se[[worst]]
  fall <- sum(vapply(c(-1, 1), function(side) {
    optimum[[k]][moved] <- optimum[[k]][moved] + side * move
    values$loglik - as.numeric(pscl_at(fit$problem$call, fit$made$data, optimum)$loglik)
  }, 0))
  isTRUE(abs(fall / 0.003^2 - 1) < 0.01)
}

hessian_finding <- function(values, default) {
  ratio <- default$se / values$se
  error <- replace(abs(ratio - 1), is.nan(default$se), Inf)
  worst <- which.max(error)
  same_estimates <- isTRUE(all(abs(default$coef - values$coef) < 0.01 * values$se))
  if (!same_estimates || !isTRUE(error[worst] > 0.01)) return(list())
  list(finding("r-standard-errors", sprintf(paste(
    "pscl's numeric Hessian gives %.4g as the standard error of %s, where the exact one is %.4g.",
    "Centring and scaling the predictors cures it."
  ), default$se[worst], names(worst), values$se[worst])))
}
