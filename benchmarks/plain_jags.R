# The graded response model as a user of JAGS or WinBUGS would write it, with rparity's priors.
# It replaces the reference scripts' jags_answer(), so the parameters keep their names.

plain_items <- "
  for (j in 1:J) {
    a[j] ~ dlnorm(0, 1)
    for (k in 1:K) { unsorted[j, k] ~ dnorm(0, 1 / 25) }
    cut[j, 1:K] <- sort(unsorted[j, ])
  }
  for (p in 1:P) { beta[p] ~ dnorm(0, 1 / 4) }
  for (i in 1:n) {
    mean1[i] <- inprod(x1[i, ], beta)
    theta[i, 1] ~ dnorm(mean1[i], 1)
  }
  for (r in 1:R) {
    for (k in 1:K) {
      logit(above[r, k]) <- a[item[r]] * theta[person[r], occasion[r]] - cut[item[r], k]
    }
    chance[r, 1] <- 1 - above[r, 1]
    for (k in 2:K) { chance[r, k] <- above[r, k - 1] - above[r, k] }
    chance[r, K + 1] <- above[r, K]
    y[r] ~ dcat(chance[r, ])
  }"

plain_followup <- "
  sigma ~ dlnorm(0, 4)
  rho ~ dunif(-1, 1)
  for (i in 1:n) {
    theta[i, 2] ~ dnorm(inprod(x2[i, ], beta) + rho * sigma * (theta[i, 1] - mean1[i]),
                        pow(sigma, -2) / (1 - rho * rho))
  }"

jags_answer <- function(data, study, named, priors, draws, warmup, chains, seed) {
  study <- eval(study)
  y <- study$y
  item <- study$item
  occasion <- study$occasion
  x <- study$x
  two <- length(x) == 2
  seen <- which(!is.na(y), arr.ind = TRUE)
  J <- max(item)
  K <- max(y[seen]) - 1
  inputs <- c(list(y = y[seen], person = seen[, 1], item = item[seen[, 2]], n = nrow(y), J = J,
                   occasion = occasion[seen[, 2]], K = K, P = ncol(x[[1]]), R = nrow(seen)),
              setNames(x, paste0("x", seq_along(x))))
  start <- list(a = rep(1.5, J), unsorted = matrix(1.5 * (1:K) - 2.5, J, K, byrow = TRUE),
                .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
  text <- paste("model {", plain_items, if (two) plain_followup, "}")
  model <- rjags::jags.model(textConnection(text), inputs, start, n.adapt = 0, quiet = TRUE)
  rjags::adapt(model, warmup, end.adaptation = TRUE, progress.bar = "none")
  spent <- system.time(samples <- rjags::jags.samples(
    model, c("a", "cut", "beta", if (two) c("sigma", "rho")), draws, progress.bar = "none"))
  samples$cut <- aperm(unclass(samples$cut), c(2, 1, 3, 4))
  samples <- lapply(samples, function(each) t(matrix(each, ncol = draws)))
  list(draws = as.data.frame(eval(named)), seconds = spent[[1]] + spent[[2]])
}
