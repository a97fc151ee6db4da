# Fits to resamples, and the choice of a model in each.
#
# A search of any size in each of many resamples is beyond R. So Python's choice, in `selected`, has
# to hold its place against rivals that R lists itself: all the other models if they are few, and
# otherwise a random sample of them.

include("counts/models")

RIVAL_FITS <- 400

# The fits to some rows, or why there are none. They start from `whole`, the fits to all rows, where
# those are ordinary. Python's `given` start is kept only where it leads higher.
fit_resample <- function(problem, rows, given = NULL, whole = NULL) {
  part <- problem_rows(problem, rows)
  y <- part$y[part$weights > 0]
  if (all(y == 0) || length(part$x) > 1 && all(y > 0)) return("failed")
  if (any(estimable(part) < estimable(problem))) return("lost_level")
  ordinary <- length(whole) && !any(unlist(lapply(whole, `[`, c("open", "gave_up")))) &&
    all_converged(whole)
  fits <- if (ordinary) {
    coef <- unlist(lapply(whole, `[[`, "finite"), recursive = FALSE)
    fit_count(part, c(stats::setNames(coef, names(part$x)), theta = min(whole[[1]]$theta, 100),
                      theta_zero = min(whole[[length(whole)]]$theta, 100)))
  }
  if (!ordinary || !all_converged(fits)) {
    fits <- better_fits(fits, fit_count(part, plain_start(part)))
  }
  given <- count_start(part, given)
  if (is.null(given)) fits else better_fits(fits, fit_count(part, given))
}

# How many coefficients each part can estimate. A hurdle's count part sees only positive counts.
estimable <- function(problem) {
  seen <- list(count = problem$method != "hurdle" | problem$y > 0, zero = TRUE)
  mapply(function(x, rows) qr(x[rows & problem$weights > 0, , drop = FALSE], tol = 1e-11)$rank,
         problem$x, seen[names(problem$x)])
}

peak_as_start <- function(peak) {
  peak <- unlist(peak)
  if (length(peak)) list(coef = peak, theta = exp(unname(peak["log_theta"])))
}

# The candidates of a count_search, or those among the terms of any other model.
describe_search <- function(model, data, criterion) {
  formula <- stats::as.formula(model$formula, env = globalenv())
  split <- is.call(formula[[3]]) && identical(formula[[3]][[1]], as.name("|"))
  parts <- lapply(if (split) as.list(formula[[3]])[-1] else list(formula[[3]]), function(side) {
    stats::terms(stats::as.formula(call("~", formula[[2]], side), env = globalenv()), data = data)
  })
  labels <- lapply(parts, attr, "term.labels")
  offsets <- as.list(attr(parts[[1]], "variables"))[1 + attr(parts[[1]], "offset")]
  search <- list(response = deparse1(formula[[2]], backtick = TRUE), terms = unique(unlist(labels)),
                 offsets = vapply(offsets, deparse1, ""), weights = model$weights,
                 keep = unlist(model$keep), criterion = c(model$criteria, criterion)[[1]],
                 types = c("poisson", "negbin", "zip", "zinb", "hurdle_poisson", "hurdle_negbin"),
                 zero_part = c("same", "intercept"))
  if (model$method == "count_search") {
    search <- utils::modifyList(search, model[intersect(names(model), c("types", "zero_part"))])
  } else {
    dist <- c(model$dist, "poisson")[[1]]
    search$types <- switch(model$method, zeroinfl = if (dist == "negbin") "zinb" else "zip",
                           hurdle = paste0("hurdle_", dist), model$method)
    zero <- labels[[length(labels)]]
    search$zero_part <- if (length(zero)) "free" else "intercept"
    if (identical(zero, labels[[1]])) search$zero_part <- "same"
  }
  everything <- paste0("poisson: ", search$response, " ~ ",
                       right_side(c(search$terms, search$offsets)))
  search$problem <- model_problem(selected_model(everything, search), data)
  search$rows <- search$problem$rows
  search$data <- data[search$rows, , drop = FALSE]
  search
}

right_side <- function(terms) paste(if (length(terms)) terms else "1", collapse = " + ")

# From "zinb: y ~ x | 1" to the model's options.
selected_model <- function(label, search) {
  type <- sub(":.*", "", label)
  method <- switch(type, zip = , zinb = "zeroinfl", sub("_.*", "", type))
  list(method = method, formula = substring(label, nchar(type) + 3), weights = search$weights,
       dist = if (grepl("nb|negbin", type)) "negbin" else "poisson")
}

# A random model of the search. An interaction brings its margins with it.
random_model <- function(search, margins) {
  subset <- function() {
    chosen <- stats::runif(length(search$terms)) < 0.5 | search$terms %in% search$keep
    search$terms[margins %*% chosen > 0]
  }
  pick <- function(choices) choices[[sample.int(length(choices), 1)]]
  type <- pick(search$types)
  count <- subset()
  sides <- right_side(c(count, search$offsets))
  if (!type %in% c("poisson", "negbin")) {
    zero <- switch(pick(search$zero_part), same = count, intercept = NULL, free = subset())
    sides <- paste(sides, "|", right_side(zero))
  }
  paste0(type, ": ", search$response, " ~ ", sides)
}

# The best model for each set of rows, out of Python's choice and its rivals.
choose_models <- function(search, row_sets, selected, starts) {
  variables <- lapply(search$terms, function(term) {
    rownames(attr(stats::terms(stats::reformulate(term)), "factors"))
  })
  margins <- matrix(FALSE, length(variables), length(variables))
  margins[] <- mapply(function(i, j) all(variables[[i]] %in% variables[[j]]),
                      row(margins), col(margins))
  # With this many draws, a space small enough to be searched whole is also listed whole.
  subsets <- (if ("free" %in% search$zero_part) 4 else 2)^length(search$terms)
  draws <- min(3000, 40 * subsets * length(search$types) * length(search$zero_part))
  rivals <- unique(replicate(draws, random_model(search, margins)))
  affordable <- length(rivals) * length(row_sets) <= RIVAL_FITS
  each <- min(length(rivals), if (!affordable) max(2, 60 %/% length(row_sets)))
  if (is.null(selected) && each < length(rivals)) {
    stop("this search is too large for R to repeat, so Python must also return 'selected'")
  }
  problems <- new.env()
  criterion_of <- function(label, rows, start = NULL) {
    if (is.null(problems[[label]])) {
      problems[[label]] <- model_problem(selected_model(label, search), search$data)
    }
    problem <- problems[[label]]
    fits <- fit_resample(problem, rows, start)
    if (identical(fits, "lost_level")) {
      # A search of the resample sees only the levels that are in it.
      own <- droplevels(search$data[rows, , drop = FALSE])
      problem <- tryCatch(model_problem(selected_model(label, search), own), error = function(e) NULL)
      rows <- seq_along(rows)
      if (!is.null(problem)) fits <- fit_resample(problem, rows)
    }
    if (is.character(fits)) return(Inf)
    penalty <- if (search$criterion == "aic") 2 else log(sum(problem$weights[rows] > 0))
    penalty * count_df(problem) - 2 * total_of(fits)
  }
  chosen <- vapply(names(row_sets), function(name) {
    rows <- row_sets[[name]]
    choice <- if (is.null(selected)) "none" else selected[[name]]
    best <- if (choice == "none") Inf else criterion_of(choice, rows, starts[[name]])
    # Where a resample has lost a level, a search may refuse it.
    lost <- estimable(problem_rows(search$problem, rows)) < estimable(search$problem)
    if (choice == "none" && lost && !is.null(selected)) return(choice)
    tried <- rivals[sample.int(length(rivals), each)]
    values <- vapply(tried, criterion_of, 0, rows)
    if (any(values < best - 1e-5, na.rm = TRUE)) tried[[which.min(values)]] else choice
  }, "")
  structure(chosen, note = if (each < length(rivals)) {
    sprintf("R did not repeat the whole search. It checked each choice against %d random rivals.",
            each)
  })
}
