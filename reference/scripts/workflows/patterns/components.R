include("multivariate/pca")
include("multivariate/efa")
include("sem/cfa")
include("workflows/patterns/matching")

component_solution <- function(k, samples, extract, include, confirm, rival) {
  fits <- lapply(samples, function(sample) extract(sample, k)$values)
  loadings <- fits$derivation$loadings
  colnames(loadings) <- pattern_names(k)
  matches <- lapply(fits[c("replication", "whole")], function(fit) {
    congruence <- psych::factor.congruence(loadings, fit$loadings, digits = 20)
    order <- best_pairing(-abs(congruence))
    list(order = order, congruence = setNames(congruence[cbind(1:k, order)], pattern_names(k)))
  })
  scores <- fits$whole$scores[, matches$whole$order] %*% diag(sign(matches$whole$congruence))
  colnames(scores) <- pattern_names(k)

  salient <- abs(loadings) >= include
  confirmed <- confirm_patterns(loadings, salient, samples$replication, rival)
  if_tested <- function(x) ifelse(colSums(!is.na(confirmed$loadings)) > 0, x, NA_real_)
  list(
    loadings = loadings, cfa_loadings = confirmed$loadings, failed = confirmed$failed,
    finding = confirmed$finding,
    confirmation = cbind(
      not_confirmed = if_tested(colSums(confirmed$loadings * sign(loadings) < confirm, na.rm = TRUE)),
      included = colSums(salient),
      deviation = if_tested(100 * colMeans(abs((loadings - confirmed$loadings) / loadings),
                                           na.rm = TRUE))
    ),
    congruence = sapply(matches, function(match) abs(match$congruence)), scores = scores
  )
}

# Standardised loadings from a CFA of the patterns that have two or more salient food groups.
# A pattern that joins two unrelated sets of foods has a local optimum at each. So lavaan also
# starts from `rival`, Python's loadings, and the higher likelihood stands.
confirm_patterns <- function(loadings, salient, sample, rival) {
  confirmed <- replace(loadings, TRUE, NA)
  tested <- which(colSums(salient) >= 2)
  if (!length(tested)) return(list(loadings = confirmed, failed = FALSE))
  plain <- setNames(as.data.frame(scale(sample)), paste0("x", seq_along(sample)))
  members <- lapply(tested, function(j) names(plain)[salient[, j]])
  labels <- Map(function(j, own) paste0("f", j, "=~", own), tested, members)
  fit_terms <- function(terms) {
    model <- paste0("f", tested, " =~ ", sapply(terms, paste, collapse = " + "), collapse = "\n")
    run_cfa(plain, model = model, std_lv = TRUE, extras = FALSE)
  }
  fit <- fit_terms(members)
  starts <- lapply(tested, function(j) as.numeric(rival[[colnames(loadings)[j]]]))
  better <- NULL
  if (identical(lengths(starts), lengths(members)) && !has_loadings(fit, labels, starts)) {
    again <- fit_terms(Map(sprintf, "start(%.6f)*%s", starts, members))
    reached <- function(of) if (isTRUE(of$objective$converged)) of$objective$value else -Inf
    if (reached(again) > reached(fit) + 1e-6) {
      better <- finding("other-optimum", paste(
        "From its own start, lavaan's CFA of", ncol(loadings), "patterns misses the higher optimum",
        "that it reaches from Python's loadings."
      ))
      fit <- again
    }
  }
  estimates <- fit$values$std_all[unlist(labels)]
  if (is.null(estimates) || anyNA(estimates) || any(undetermined_in(fit, "std_all")[unlist(labels)])) {
    return(list(loadings = confirmed, failed = TRUE))
  }
  for (place in seq_along(tested)) {
    cells <- cbind(which(salient[, tested[place]]), tested[place])
    own <- estimates[labels[[place]]]
    confirmed[cells] <- own * sign(sum(own * loadings[cells]))
  }
  list(loadings = confirmed, failed = FALSE, finding = better)
}

has_loadings <- function(fit, labels, loadings) {
  own <- as.numeric(fit$values$std_all[unlist(labels)])
  length(own) && isTRUE(max(abs(abs(own) - abs(unlist(loadings)))) < 1e-3)
}

# The cells that depend on a CFA which lavaan cannot determine.
unconfirmable <- function(components, values) {
  failed <- vapply(components, `[[`, NA, "failed")
  if (!any(failed)) return(NULL)
  by_pattern <- rep(failed, as.integer(names(failed)))
  undetermined(
    sprintf("The CFA of %s patterns is singular, is not identified, or has no optimum.",
            toString(names(failed)[failed])),
    cfa_loadings = matrix(by_pattern, nrow(values$loadings), length(by_pattern), byrow = TRUE),
    confirmation = outer(by_pattern, colnames(values$confirmation) != "included", `&`),
    mean_deviation = unname(failed), retained = "confirmation"
  )
}
