# Cumulative link models by polr, taken to convergence.

include("core/polish")
include("core/regression")
include("readers/polr")

run_ordinal <- function(data, formula, link = "logit", weights = NULL, start = NULL) {
  model <- formula_call(formula)
  model[[2]] <- call("factor", model[[2]])
  model <- with_subset(model, subset_of(formula))
  if (!is.null(weights)) weights <- as.name(weights)
  framing <- frame_call(model, weights = weights, drop.unused.levels = TRUE)
  frame <- eval(framing, list(data = data), globalenv())
  fitting <- function(...) r_call(MASS::polr, ..., method = if (link != "logit") link)
  # polr keeps a level that no row has, and then takes it for a category or for the reference.
  unused <- !identical(lapply(frame, levels), lapply(formula_frame(data, model, weights = weights), levels))
  call <- if (unused) fitting(data = quote(frame)) else {
    fitting(formula_call(model), data = quote(data), weights = weights, subset = subset_of(formula))
  }
  # polr can fail to find a start, or to difference its Hessian.
  made <- suppressWarnings(run_code(data, if (unused) bquote(frame <- .(framing)),
                                    fit = with_options(call, Hess = TRUE), .may_fail = TRUE))
  default <- tryCatch(suppressWarnings(read_ordinal(made)), error = function(e) NULL)

  x <- stats::model.matrix(attr(frame, "terms"), frame)[, -1, drop = FALSE]
  likelihood <- ordinal_likelihood(frame, x, link)
  given <- c(start_coef(start, colnames(x)), unname(unlist(start$thresholds)))
  usable <- length(given) == length(likelihood$null) && is.finite(likelihood$objective(given))
  from <- if (usable) given else c(default$coef, default$thresholds)
  if (length(from) != length(likelihood$null)) from <- likelihood$null
  top <- polish(unname(from), likelihood$objective, likelihood$gradient, likelihood$basis)

  at_top <- eval(with_options(call, start = top$estimate, control = list(maxit = 0)), made)
  values <- quantities(at_top, se = sqrt(abs(diag(top$covariance))))
  rest_on_errors <- intersect(c("se", "statistic", "p", "conf_int", "odds_ratio_ci", "se_thresholds"), names(values))
  open <- if (!top$converged || any(top$open)) wholly_undetermined(
    "Separation: R's likelihood keeps rising as some rows are fitted ever more exactly, so it has no maximum.",
    setdiff(names(values), c("n", "df"))
  )
  answer(values, made, default, rows_used(frame, data), list(open), formulas = rest_on_errors,
         notes = if (unused) "polr would keep the levels that no row has, so they were dropped first.",
         objective = objective(top$value, top$converged, if (usable) top$at_start),
         approximations = list(approximation("polr's Hessian comes from differences of a fixed step.", rest_on_errors)))
}

read_ordinal <- function(made) quantities(made$fit)

# The distribution function, density and quantile function of each link's latent error.
LATENT_ERRORS <- list(
  logit = list(p = stats::plogis, d = stats::dlogis, q = stats::qlogis),
  probit = list(p = stats::pnorm, d = stats::dnorm, q = stats::qnorm),
  cloglog = list(p = function(z) -expm1(-exp(z)), d = function(z) exp(z - exp(z)), q = function(p) log(-log1p(-p))),
  loglog = list(p = function(z) exp(-exp(-z)), d = function(z) exp(-z - exp(-z)), q = function(p) -log(-log(p)))
)

# McCullagh (1980). The parameters are the slopes, then the thresholds.
ordinal_likelihood <- function(frame, x, link) {
  error <- LATENT_ERRORS[[link]]
  y <- as.integer(stats::model.response(frame))
  w <- if (is.null(stats::model.weights(frame))) rep(1, length(y)) else stats::model.weights(frame)
  offset <- if (is.null(stats::model.offset(frame))) 0 else stats::model.offset(frame)
  slopes <- seq_len(ncol(x))
  bounds <- function(theta) {
    eta <- drop(x %*% theta[slopes]) + offset
    cuts <- c(-1e300, theta[-slopes], 1e300)
    list(lower = cuts[y] - eta, upper = cuts[y + 1] - eta)
  }
  mass <- function(z) pmax(error$p(z$upper) - error$p(z$lower), 0)
  gradient <- function(theta) {
    z <- bounds(theta)
    pull <- cbind(error$d(z$upper), error$d(z$lower)) * (w / mass(z))
    by_level <- rowsum(pull, y)
    c(crossprod(x, pull[, 2] - pull[, 1]), by_level[-max(y), 1] - by_level[-1, 2])
  }
  cuts <- error$q(cumsum(rowsum(w, y))[-max(y)] / sum(w))
  # The thresholds move with the mean of the linear predictor, each alone by less than its gap.
  along <- design_basis(sweep(x, 2, colMeans(x)))
  alone <- diag(pmin(c(diff(cuts), 1), c(1, diff(cuts)), 1))
  basis <- rbind(cbind(along, matrix(0, ncol(x), length(cuts))),
                 cbind(outer(rep(1, length(cuts)), drop(colMeans(x) %*% along)), alone))
  list(objective = function(theta) sum(w * log(mass(bounds(theta)))), gradient = gradient, basis = basis,
       null = c(numeric(ncol(x)), cuts + mean(offset)))
}
