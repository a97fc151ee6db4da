# Robust standard errors by sandwich, and tests of coefficients by lmtest.

include("core/inference")
include("readers/coeftest")

# The statements that test the coefficients of `fit`. With `cluster_df`, t has one degree of freedom
# fewer than there are clusters. `dispersion` is a number or "deviance".
errors_code <- function(made, rows, ..., wald_test = NULL, cluster_df = FALSE, dispersion = NULL) {
  data <- made$data
  if (identical(dispersion, "deviance")) dispersion <- quote(deviance(fit) / df.residual(fit))
  covariance <- covariance_call(data, ..., .is_subset = !is.null(made$fit$call[["subset"]]))
  if (is.null(covariance)) covariance <- r_call(vcov, quote(fit), dispersion = dispersion)
  df <- if (identical(wald_test, "z")) Inf else if (cluster_df && !is.null(list(...)[["cluster"]])) {
    cluster_count(data, rows, list(...)[["cluster"]]) - 1
  } else if (identical(wald_test, "t")) quote(df.residual(fit))
  list(call("<-", quote(covariance), covariance),
       tests = r_call(lmtest::coeftest, quote(fit), vcov. = quote(covariance), df = df),
       conf_int = quote(confint(tests)))
}

covariance_call <- function(data, vcov = NULL, cluster = NULL, lag = NULL, prewhite = NULL, adjust = NULL,
                            .is_subset = FALSE) {
  if (is.null(vcov)) return(NULL)
  if (vcov == "HAC") {
    return(r_call(sandwich::NeweyWest, quote(fit), lag = lag, prewhite = prewhite, adjust = adjust))
  }
  if (is.null(cluster)) return(r_call(sandwich::vcovHC, quote(fit), type = vcov))
  cluster <- as.character(unlist(cluster))
  groups <- if (.is_subset) bquote(data[rownames(model.frame(fit)), .(cluster), drop = FALSE]) else bquote(data[.(cluster)])
  # vcovCL would count a factor's levels that no fitted row has.
  if (any(vapply(data[cluster], is.factor, NA))) groups <- bquote(lapply(.(groups), as.character))
  r_call(sandwich::vcovCL, quote(fit), cluster = groups, type = if (vcov != "cluster") vcov, cadjust = adjust)
}

cluster_count <- function(data, rows, cluster) {
  min(vapply(data[unlist(cluster)], function(groups) length(unique(groups[rows])), 0))
}

open_sandwich <- function(result, vcov, ...) {
  reason <- if (any(vapply(result$undetermined, function(open) !is.null(open$cells[["se"]]), NA)) || is.null(result$model)) {
    "Robust errors need an ordinary maximum of the likelihood, which R does not find."
  } else if (vcov %in% c("HC2", "HC3") && max(stats::hatvalues(result$model)) > 1 - 1e-8) {
    paste("A row is fitted exactly, as the only one of its level is, so", vcov, "divides 0 by 0.")
  } else if (anyNA(result$values$se[!is.na(result$values$coef)])) {
    "A robust variance is negative or undefined, as can happen with two clusterings and few clusters."
  }
  if (!is.null(reason)) {
    list(wholly_undetermined(reason, intersect(c("se", "p", "f_statistic", "f_p"), names(result$values))))
  }
}
