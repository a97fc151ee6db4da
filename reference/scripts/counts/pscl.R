# pscl's own model matrices, likelihoods and fitted objects.
#
# pscl keeps its likelihoods inside zeroinfl() and hurdle(), and shows them only to optim(). So a
# copy of the function is run with a stand-in for optim(); the package itself is not changed.

# Runs a call to pscl with `optimiser(turn, size, fn, gr)` giving the parameters in optim()'s
# place. A hurdle takes two turns: first its count part, then its zero part. With `steps`, which
# are optim()'s `ndeps` for each turn, the Hessian is taken as optim() takes it.
pscl_with_optimiser <- function(call, data, optimiser, steps = NULL) {
  fitter <- eval(call[[1]])
  turn <- 0
  environment(fitter) <- list2env(parent = environment(fitter), list(
    glm.fit = function(x, ...) list(coefficients = numeric(ncol(x))),
    optim = function(par, fn, gr, hessian = FALSE, ...) {
      # Only the final fits ask for a Hessian; others look for starting values.
      if (hessian) par[] <- optimiser(turn <<- turn + 1, length(par), fn, gr)
      curvature <- if (hessian && length(steps)) {
        stats::optimHess(par, fn, gr, control = list(ndeps = steps[[turn]]))
      }
      list(par = par, value = fn(par), counts = c(0, 0), convergence = 0,
           hessian = if (is.null(curvature)) -diag(length(par)) else curvature)
    }
  ))
  original <- call
  call[[1]] <- quote(fitter)
  call$EM <- NULL
  model <- suppressWarnings(eval(call, list(data = data, fitter = fitter), globalenv()))
  model$call <- original
  model
}

# The response, model matrices, offsets and weights that pscl builds from a call.
pscl_arrays <- function(call, data) {
  call$x <- TRUE
  # The arrays do not depend on it, and pscl refuses one that is not identified.
  call$zero.dist <- NULL
  model <- pscl_with_optimiser(call, data, function(turn, size, ...) numeric(size))
  list(y = model$y, x = model$x, offset = model$offset, weights = model$weights,
       frame = model$model)
}

# pscl's fitted object at given parameters: a list with one vector for each turn.
pscl_at <- function(call, data, parameters, steps = NULL) {
  pscl_with_optimiser(call, data, function(turn, ...) parameters[[turn]], steps)
}

# The log-likelihood and gradient that pscl would maximise on these arrays, in the form that
# fit_predictors() takes. `options` are the arguments of the fitter, such as dist.
pscl_likelihood <- function(fitter, options, y, turn = 1) {
  function(x, offset, weights) {
    # A leading column of zeros keeps pscl working when a part has no coefficient left.
    data <- list(y = y, w = weights, X = cbind(0, x[[1]]), Z = cbind(0, x[[length(x)]]),
                 a = offset[[1]], b = offset[[length(x)]])
    call <- as.call(c(fitter, y ~ 0 + X + offset(a) | 0 + Z + offset(b), options,
                      data = quote(data), weights = quote(w)))
    own <- callCC(function(found) pscl_with_optimiser(call, data, function(now, size, fn, gr) {
      if (now == turn) found(list(fn = fn, gr = gr, size = size)) else numeric(size)
    }))
    padding <- cumsum(c(1, if (length(x) > 1) ncol(x[[1]]) + 1))
    padded <- function(par) replace(numeric(own$size), -padding, par)
    zero_columns <- ncol(x[[1]]) * (length(x) - 1) + seq_len(ncol(x[[length(x)]]))
    # pscl does not notice when the log link gives a probability above 1.
    impossible <- function(par) {
      identical(options$link, "log") && any(x[[length(x)]] %*% par[zero_columns] + data$b > 0)
    }
    quietly <- function(f, par) suppressWarnings(f(padded(par)))
    list(objective = function(par) if (impossible(par)) -Inf else quietly(own$fn, par),
         gradient = function(par) quietly(own$gr, par)[-padding])
  }
}
