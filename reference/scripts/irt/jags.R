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

jags_items <- "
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
  }"

jags_followup <- "
  sigma ~ dlnorm(0, pow(prior_log_sd, -2))
  rho ~ dunif(-1, 1)
  for (i in 1:n) {
    u[i, 2] ~ dnorm(shift + inprod(x2[i, ], effect) + rho * sigma * (u[i, 1] - mean1[i]),
                    pow(scale * sigma, -2) / (1 - rho * rho))
  }"

# Successive sweeps are strongly correlated, so each draw that is kept stands for several.
jags_sweeps_per_draw <- 4

# y           categories from 1, a column for each item at each occasion
# item        for each column, the number of its set of parameters; tied columns share one
# occasion    for each column, 1 or 2
# direction   for each set of parameters, the sign of its discrimination
# x           for each occasion, the matrix that takes beta to the trait's mean
# Returns the draws of a, cut, beta, sigma and rho as matrices, the chains one below another.
jags_draws <- function(y, item, occasion, direction, x, priors, draws, warmup, chains, seed) {
  two <- length(x) == 2
  # JAGS has no empty arrays, so a model without covariates gets one that is always zero.
  if (!ncol(x[[1]])) x[[1]] <- matrix(0, nrow(y), 1)
  seen <- which(!is.na(y), arr.ind = TRUE)
  cuts <- as.vector(tapply(y[seen], item[seen[, 2]], max)) - 1
  prior <- modifyList(list(log_discrimination = 1, intercept = 5, coef = 2, log_sd = 0.5),
                      as.list(priors))
  if (!two) prior$log_sd <- NULL
  last <- cumsum(cuts)
  first <- last - cuts + 1
  j <- item[seen[, 2]]
  inputs <- c(list(y = pmin(y[seen], 2), below = first[j] + pmax(y[seen] - 2, 0),
                   above = pmin(first[j] + y[seen] - 1, last[j]),
                   person = seen[, 1], item = j, occasion = occasion[seen[, 2]],
                   direction = direction, first = first, last = last,
                   n = nrow(y), J = length(cuts), P = ncol(x[[1]]), R = nrow(seen)),
              setNames(x, paste0("x", seq_along(x))),
              setNames(prior, paste0("prior_", names(prior))))
  set.seed(seed)
  starts <- lapply(seq_len(chains), function(chain) list(
    size = runif(length(cuts), 0.7, 2), effect = rnorm(inputs$P, 0, 0.2),
    edge = unlist(lapply(cuts, function(k) seq_len(k) - k / 2 + rnorm(1, 0, 0.5))),
    .RNG.name = "base::Mersenne-Twister", .RNG.seed = sample.int(1e9, 1)))

  # The module has the ordered logit. Its block samplers mix no better here than slice sampling.
  rjags::load.module("glm", quiet = TRUE)
  for (name in c("glm::Generic", "glm::Holmes-Held")) rjags::set.factory(name, "sampler", FALSE)
  text <- paste("model {", jags_items, if (two) jags_followup, "}")
  model <- rjags::jags.model(textConnection(text), inputs, starts, chains, n.adapt = 0, quiet = TRUE)
  rjags::adapt(model, max(warmup, 1), end.adaptation = TRUE, progress.bar = "none")
  samples <- rjags::jags.samples(model, c("a", "cut", "beta", if (two) c("sigma", "rho")),
                                 draws * jags_sweeps_per_draw, thin = jags_sweeps_per_draw,
                                 progress.bar = "none")
  c(lapply(samples, function(each) t(matrix(each, ncol = draws * chains))),
    list(owner = rep(seq_along(cuts), cuts)))
}

jags_call <- function(draws, warmup, chains) {
  sprintf(paste("rjags::jags.samples(rjags::jags.model(model, data, n.chains = %d, n.adapt = %d),",
                "parameters, n.iter = %d, thin = %d)"),
          chains, warmup, draws * jags_sweeps_per_draw, jags_sweeps_per_draw)
}
