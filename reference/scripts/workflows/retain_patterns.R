# The workflow of Fransen et al. (2014), step by step, on psych, lavaan, fpc, clusterCrit and survival.
include("workflows/patterns/components")
include("workflows/patterns/partitions")
include("workflows/patterns/outcomes")
include("multivariate/retention")

run_retain_patterns <- function(data, columns = NULL, energy = NULL, patterns = 2:6,
                                extraction = "pca", fm = "minres", rotate = "varimax",
                                include = 0.25, confirm = 0.20, top_code = 6, nstart = 5,
                                bootstraps = 100, runs = 1, time = NULL, event = NULL,
                                covariates = NULL, reference = NULL, seed = 1, rival = NULL) {
  covariates <- as.character(covariates)
  if (is.null(columns)) columns <- setdiff(names(data), c(energy, time, event, covariates))
  made <- run_code(
    data, matrix_statement(data, columns), if (!is.null(energy)) bquote(x <- 100 * x / .(column_call(energy))),
    quote(rows <- which(complete.cases(x))), quote(x <- x[rows, , drop = FALSE]), call("set.seed", seed),
    quote(derivation <- seq_along(rows) %in% sample.int(length(rows), length(rows) %/% 2)),
    quote(samples <- split_halves(x, derivation)),
    bquote(top_coded <- split_halves(apply(x, 2, clip_at_sds, .(top_code)), derivation)),
    quote(standardised <- setNames(as.data.frame(scale(samples$replication)), paste0("x", seq_len(ncol(x))))),
    bquote(sizes <- .(sort(unique(as.integer(patterns))))),
    values = quote(eigen(cor(samples$derivation), symmetric = TRUE, only.values = TRUE)$values),
    call("set.seed", seed),
    rules = quote(retention_rules(values, sum(derivation), iterations = 100, level = 0.95))
  )
  sizes <- setNames(nm = as.integer(made$sizes))
  extract <- function(sample, k) {
    if (extraction == "pca") return(run_pca(sample, nfactors = k, rotate = rotate))
    run_efa(sample, nfactors = k, rotate = rotate, fm = fm)
  }
  components <- lapply(sizes, component_solution, made, extract, include, confirm, rival)
  for (k in sizes) run_partitions(k, made, bootstraps, nstart, runs, seed)
  clusters <- lapply(sizes, read_partitions, made)
  outcome <- if (!is.null(time)) hazard_ratios(made, time, event, covariates, components, clusters, reference)

  default <- read_retain_patterns(made, clusters)
  values <- utils::modifyList(default, c(outcome$values, list(
    loadings = joined(components, "loadings", cbind),
    cfa_loadings = joined(components, "cfa_loadings", cbind),
    confirmation = joined(components, "confirmation", rbind),
    mean_deviation = vapply(components, function(s) mean(s$confirmation[, "deviation"]), 0),
    congruence = joined(components, "congruence", rbind),
    scores = joined(components, "scores", cbind)
  )))
  cheapest <- function(cost) unname(sizes[which.min(cost)][1])
  values$retained <- c(
    Kaiser = made$rules$kaiser, "optimal coordinates" = made$rules$optimal_coordinates,
    "parallel analysis" = made$rules$parallel, confirmation = cheapest(values$mean_deviation),
    stability = cheapest(-vapply(clusters, function(s) mean(s$jaccard), 0)),
    reproducibility = cheapest(values$mean_cluster_deviation),
    "Calinski-Harabasz" = cheapest(-values$calinski_harabasz),
    "Davies-Bouldin" = cheapest(values$davies_bouldin)
  )
  large <- sum(made$derivation) > WORKFLOW_CLUSTERCRIT_ROWS
  answer(
    values, made, default, made$rows, list(unconfirmable(components, values), outcome$undetermined),
    findings = lapply(components, `[[`, "finding"), notes = if (large) WITHOUT_CLUSTERCRIT,
    formulas = c("simulated", "retained", "confirmation", "mean_deviation", "cluster_deviation",
                 "mean_cluster_deviation", if (large) "davies_bouldin", joined(components, "formulas")),
    converged = names(values)
  )
}

# The quantities that need no convergence. The others are read from each step's converged fit.
read_retain_patterns <- function(made, clusters = lapply(setNames(nm = made$sizes), read_partitions, made)) {
  c(list(n = length(made$rows), derivation = made$derivation, values = made$values,
         simulated = made$rules$simulated, loadings = read_loadings(made)),
    cluster_quantities(clusters), read_follow_up(made))
}

split_halves <- function(x, derivation) {
  lapply(list(derivation = x[derivation, ], replication = x[!derivation, ], whole = x), as.data.frame)
}

clip_at_sds <- function(x, sds) pmin(pmax(x, mean(x) - sds * sd(x)), mean(x) + sds * sd(x))
