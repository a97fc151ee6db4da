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
  foods <- columns_matrix(data, columns)
  if (!is.null(energy)) foods <- 100 * foods / data[[energy]]
  rows <- which(complete.cases(foods))
  foods <- foods[rows, , drop = FALSE]
  set.seed(seed)
  derivation <- seq_along(rows) %in% sample.int(length(rows), length(rows) %/% 2)
  split_up <- function(x) {
    lapply(list(derivation = x[derivation, ], replication = x[!derivation, ], whole = x),
           as.data.frame)
  }
  samples <- split_up(foods)
  top_coded <- split_up(apply(foods, 2, function(x) {
    pmin(pmax(x, mean(x) - top_code * sd(x)), mean(x) + top_code * sd(x))
  }))

  sizes <- sort(unique(as.integer(patterns)))
  names(sizes) <- sizes
  extract <- function(sample, k) {
    if (extraction == "pca") return(run_pca(sample, nfactors = k, rotate = rotate))
    run_efa(sample, nfactors = k, rotate = rotate, fm = fm)
  }
  components <- lapply(sizes, component_solution, samples, extract, include, confirm, rival)
  clusters <- lapply(sizes, cluster_solution, top_coded, bootstraps, nstart, runs, seed)
  scree <- run_retention(samples$derivation, seed = seed)$values

  joined <- function(solutions, name, bind = c) do.call(bind, unname(lapply(solutions, `[[`, name)))
  each <- function(solutions, f) vapply(solutions, f, 0)
  values <- list(
    n = length(rows), derivation = derivation, values = scree$values, simulated = scree$simulated,
    loadings = joined(components, "loadings", cbind),
    cfa_loadings = joined(components, "cfa_loadings", cbind),
    confirmation = joined(components, "confirmation", rbind),
    mean_deviation = each(components, function(s) mean(s$confirmation[, "deviation"])),
    congruence = joined(components, "congruence", rbind),
    scores = joined(components, "scores", cbind),
    cluster_means = joined(clusters, "means", cbind),
    cluster_size = joined(clusters, "size"),
    jaccard = joined(clusters, "jaccard"),
    cluster_deviation = joined(clusters, "deviation", rbind),
    mean_cluster_deviation = each(clusters, function(s) mean(s$deviation[, "replication"])),
    calinski_harabasz = each(clusters, function(s) s$indices$calinski_harabasz),
    davies_bouldin = each(clusters, function(s) s$indices$davies_bouldin),
    cluster = sapply(clusters, `[[`, "membership")
  )
  cheapest <- function(cost) unname(sizes[which.min(cost)][1])
  values$retained <- c(
    Kaiser = scree$kaiser, "optimal coordinates" = scree$optimal_coordinates,
    "parallel analysis" = scree$parallel, confirmation = cheapest(values$mean_deviation),
    stability = cheapest(-each(clusters, function(s) mean(s$jaccard))),
    reproducibility = cheapest(values$mean_cluster_deviation),
    "Calinski-Harabasz" = cheapest(-values$calinski_harabasz),
    "Davies-Bouldin" = cheapest(values$davies_bouldin)
  )

  outcome <- if (!is.null(time)) {
    hazard_ratios(data[rows, ], time, event, covariates, values$scores, clusters, reference)
  }
  answer(
    c(values, outcome$values),
    c("# For each number of patterns, k:",
      sprintf('psych::%s(derivation, k, rotate = "%s")',
              if (extraction == "pca") "principal" else "fa", rotate),
      "lavaan::cfa(model, replication, std.lv = TRUE)",
      sprintf("fpc::clusterboot(derivation, B = %d, clustermethod = kmeansCBI, krange = k)",
              bootstraps),
      sprintf("kmeans(replication, k, iter.max = 100, nstart = %d)", nstart),
      'clusterCrit::intCriteria(derivation, cluster, c("Calinski_Harabasz", "Davies_Bouldin"))',
      if (!is.null(time)) "survival::coxph(Surv(time, event) ~ quartile + covariates)"),
    findings = lapply(components, `[[`, "finding"),
    rows = rows, notes = unique(joined(clusters, "notes")),
    undetermined = list(unconfirmable(components, values), outcome$undetermined)
  )
}
