# The graded response model in JAGS, for one occasion or two.
#
# Gibbs sampling is slow to move all traits and all items together. So the model is written on a
# scale u = shift + scale * theta, where shift and scale are extra parameters that the likelihood
# ignores (parameter expansion: Liu and Wu, 1999). Every prior is carried over to that scale, so
# a, cut and beta, which are back on theta's, have exactly the priors that the manual states.
#
# An answer's probability depends only on the cut points next to its category, so it is given only
# those, and moving a cut point touches fewer answers. Every category has been chosen, and JAGS
# gives no density to cut points out of order, which keeps them sorted.
include("irt/responses")
include("irt/summary")

jags_items <- quote({
  shift ~ dnorm(0, n / 9)
  scale ~ dlnorm(0, n / 4)
  for (j in 1:J) {
    size[j] ~ dlnorm(-log(scale), pow(prior_log_discrimination, -2))
    slope[j] <- direction[j] * size[j]
    a[j] <- slope[j] * scale
    for (k in first[j]:last[j]) {
      edge[k] ~ dnorm(slope[j] * shift, pow(prior_intercept, -2))
      cut[k] <- edge[k] - slope[j] * shift
    }
  }
  for (p in 1:P) {
    effect[p] ~ dnorm(0, pow(prior_coef * scale, -2))
    beta[p] <- effect[p] / scale
  }
  for (r in 1:R) {
    y[r] ~ dordered.logit(slope[item[r]] * u[person[r], occasion[r]], edge[below[r]:above[r]])
  }
  for (i in 1:n) {
    mean1[i] <- shift + inprod(x1[i, ], effect)
    u[i, 1] ~ dnorm(mean1[i], pow(scale, -2))
  }
})

jags_followup <- quote({
  sigma ~ dlnorm(0, pow(prior_log_sd, -2))
  rho ~ dunif(-1, 1)
  for (i in 1:n) {
    u[i, 2] ~ dnorm(shift + inprod(x2[i, ], effect) + rho * sigma * (u[i, 1] - mean1[i]),
                    pow(scale * sigma, -2) / (1 - rho * rho))
  }
})

# Successive sweeps are strongly correlated, so each draw that is kept stands for several.
jags_sweeps_per_draw <- 4

# Samples a model. `study` is the call that prepares the data, and `named` the call that turns
# `study` and its `samples` into a column of draws for each parameter.
jags_answer <- function(data, study, named, priors, draws, warmup, chains, seed) {
  made <- run_code(data, call("<-", quote(study), study))
  two <- length(made$study$x) == 2
  priors <- modifyList(list(log_discrimination = 1, intercept = 5, coef = 2, log_sd = 0.5),
                       as.list(priors))
  if (!two) priors$log_sd <- NULL
  run_code(
    made,
    bquote(model <- quote(.(as.call(c(as.list(jags_items), if (two) as.list(jags_followup)[-1]))))),
    bquote(inputs <- jags_inputs(study, priors = .(priors))),
    bquote(set.seed(.(seed))),
    bquote(starts <- replicate(.(chains), jags_start(inputs), simplify = FALSE)),
    # The module has the ordered logit. Its block samplers mix no better here than slice sampling.
    quote(rjags::load.module("glm", quiet = TRUE)),
    quote(for (name in c("glm::Generic", "glm::Holmes-Held")) rjags::set.factory(name, "sampler", FALSE)),
    bquote(sampler <- rjags::jags.model(textConnection(c("model", deparse(model, 500))), inputs, starts,
                                        n.chains = .(chains), n.adapt = 0, quiet = TRUE)),
    bquote(invisible(rjags::adapt(sampler, .(max(warmup, 1)), end.adaptation = TRUE,
                                  progress.bar = "none"))),
    bquote(samples <- rjags::jags.samples(
      sampler, .(c("a", "cut", "beta", if (two) c("sigma", "rho"))),
      n.iter = .(draws * jags_sweeps_per_draw), thin = .(jags_sweeps_per_draw), progress.bar = "none")),
    bquote(samples <- lapply(samples, function(each) t(matrix(each, ncol = .(draws * chains))))),
    posterior = bquote(draws_summary(.(named), chains = .(chains)))
  )
  answer(read_posterior(made), made, rows = made$study$rows)
}

read_posterior <- function(made) list(n = nrow(made$study$y), posterior = made$posterior)

# Adds to a study what JAGS needs to know of it.
#
# y           categories from 1, a column for each item at each occasion
# item        for each column, the number of its set of parameters; tied columns share one
# occasion    for each column, 1 or 2
# loadings    for each set of parameters, a number with the sign of its discrimination
# x           for each occasion, the matrix that takes beta to the trait's mean
jags_study <- function(study, y, item, occasion, loadings, x) {
  cuts <- as.vector(tapply(y, item[col(y)], max, na.rm = TRUE)) - 1
  # JAGS has no empty arrays, so a model without covariates gets one that is always zero.
  if (!ncol(x[[1]])) x[[1]] <- matrix(0, nrow(y), 1)
  c(study, list(y = y, item = item, occasion = occasion, direction = ifelse(loadings < 0, -1, 1),
                x = x, cuts = cuts, owner = rep(seq_along(cuts), cuts)))
}

jags_inputs <- function(study, priors) {
  seen <- which(!is.na(study$y), arr.ind = TRUE)
  y <- study$y[seen]
  item <- study$item[seen[, 2]]
  last <- cumsum(study$cuts)
  first <- last - study$cuts + 1
  c(list(y = pmin(y, 2), below = first[item] + pmax(y - 2, 0),
         above = pmin(first[item] + y - 1, last[item]), person = seen[, 1], item = item,
         occasion = study$occasion[seen[, 2]], direction = study$direction, first = first,
         last = last, n = nrow(study$y), J = length(last), P = ncol(study$x[[1]]), R = length(y)),
    setNames(study$x, paste0("x", seq_along(study$x))),
    setNames(priors, paste0("prior_", names(priors))))
}

jags_start <- function(inputs) {
  spaced <- function(k) seq_len(k) - k / 2 + rnorm(1, 0, 0.5)
  list(size = runif(inputs$J, 0.7, 2), effect = rnorm(inputs$P, 0, 0.2),
       edge = unlist(lapply(inputs$last - inputs$first + 1, spaced)),
       .RNG.name = "base::Mersenne-Twister", .RNG.seed = sample.int(1e9, 1))
}
