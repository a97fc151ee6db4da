include("multivariate/pca")
include("multivariate/efa")
include("sem/cfa")
include("workflows/patterns/matching")
include("workflows/patterns/steps")

component_solution <- function(k, made, extract, include, confirm, rival) {
  fits <- sapply(names(made$samples), simplify = FALSE, function(sample) {
    run_step(made, step_name("factors", k, sample), call("$", quote(samples), as.name(sample)),
             function(data) extract(data, k))
  })
  by_formula <- any(vapply(fits, function(fit) fit$sources$loadings == "formula", NA))
  scored_by_formula <- fits$whole$sources$scores == "formula"
  fits <- lapply(fits, `[[`, "values")
  loadings <- fits$derivation$loadings
  colnames(loadings) <- pattern_names(k)
  matches <- lapply(fits[c("replication", "whole")], function(fit) {
    congruence <- psych::factor.congruence(loadings, fit$loadings, digits = 20)
    order <- best_pairing(-abs(congruence))
    list(order = order, congruence = setNames(congruence[cbind(1:k, order)], pattern_names(k)))
  })
  scores <- fits$whole$scores[, matches$whole$order] %*% diag(sign(matches$whole$congruence))
  colnames(scores) <- pattern_names(k)
  score_code <- Map(function(j, congruence) {
    score <- bquote(.(as.name(step_name("factors", k, "whole")))$scores[, .(j)])
    if (congruence < 0) call("-", score) else score
  }, matches$whole$order, matches$whole$congruence)

  salient <- abs(loadings) >= include
  confirmed <- confirm_patterns(loadings, salient, made, rival)
  if_tested <- function(x) ifelse(colSums(!is.na(confirmed$loadings)) > 0, x, NA_real_)
  list(
    loadings = loadings, cfa_loadings = confirmed$loadings, failed = confirmed$failed,
    finding = confirmed$finding, score_code = score_code,
    formulas = c(if (by_formula) c("loadings", "congruence"), if (scored_by_formula) "scores"),
    confirmation = cbind(
      not_confirmed = if_tested(colSums(confirmed$loadings * sign(loadings) < confirm, na.rm = TRUE)),
      included = colSums(salient),
      deviation = if_tested(100 * colMeans(abs((loadings - confirmed$loadings) / loadings),
                                           na.rm = TRUE))
    ),
    congruence = sapply(matches, function(match) abs(match$congruence)), scores = scores
  )
}

# psych's loadings in the derivation half, where they need no more convergence.
read_loadings <- function(made) {
  fits <- mget(step_name("factors", made$sizes, "derivation"), made, ifnotfound = list(NULL))
  final <- function(fit) inherits(fit, "principal") && !is_iterated(fit$rotation)
  if (!all(vapply(fits, final, NA))) return(NULL)
  loadings <- joined(lapply(fits, quantities.principal), "loadings", cbind)
  `colnames<-`(loadings, unlist(lapply(made$sizes, pattern_names)))
}

# Standardised loadings from a CFA of the patterns that have two or more salient food groups.
# A pattern that joins two unrelated sets of foods has a local optimum at each. So lavaan also
# starts from `rival`, Python's loadings, and the higher likelihood stands.
confirm_patterns <- function(loadings, salient, made, rival) {
  confirmed <- replace(loadings, TRUE, NA)
  tested <- which(colSums(salient) >= 2)
  if (!length(tested)) return(list(loadings = confirmed, failed = FALSE))
  members <- lapply(tested, function(j) names(made$standardised)[salient[, j]])
  labels <- Map(function(j, own) paste0("f", j, "=~", own), tested, members)
  fit_terms <- function(terms, name) {
    model <- paste0("f", tested, " =~ ", sapply(terms, paste, collapse = " + "), collapse = "\n")
    run_step(made, step_name(name, ncol(loadings)), quote(standardised), function(data) {
      cfa_answer(data, model, cfa_call(std_lv = TRUE), extras = FALSE)
    })
  }
  fit <- fit_terms(members, "cfa")
  starts <- lapply(tested, function(j) as.numeric(rival[[colnames(loadings)[j]]]))
  better <- NULL
  if (identical(lengths(starts), lengths(members)) && !has_loadings(fit, labels, starts)) {
    again <- fit_terms(Map(sprintf, "start(%.6f)*%s", starts, members), "restarted_cfa")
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
