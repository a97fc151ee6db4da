# The best count models, by a loop over glm, MASS::glm.nb, pscl::zeroinfl and pscl::hurdle.
#
# R lists a small search's models itself, fits them all and ranks them. For a large one it fits
# those in `refit` (Python's best and a random sample), those `proposed` by rparity's search as
# rivals to other code's, and every model one term away from a winner, and ranks those. With `start`,
# each zero-inflated likelihood is also maximised from Python's optimum.

include("counts/optimum")

search_types <- list(
  poisson = list(method = "poisson"), negbin = list(method = "negbin"),
  zip = list(method = "zeroinfl", dist = "poisson"), zinb = list(method = "zeroinfl", dist = "negbin"),
  hurdle_poisson = list(method = "hurdle", dist = "poisson"),
  hurdle_negbin = list(method = "hurdle", dist = "negbin")
)

run_count_search <- function(data, formula, types = names(search_types),
                             zero_part = c("same", "intercept"), criteria = c("aic", "bic"),
                             top = 10, keep = character(), strategy = "bound", weights = NULL,
                             seed = 1, max_hours = 1, refit = character(),
                             proposed = character(), start = NULL) {
  space <- search_space(data, formula, unlist(keep), weights)
  penalties <- c(aic = 2, bic = log(space$n))[unique(criteria)]
  groups <- do.call(c, lapply(unique(types), function(type) {
    parts <- if (is.null(search_types[[type]]$dist)) "none" else unique(zero_part)
    lapply(parts, function(part) list(type = type, zero_part = part))
  }))
  considered <- sum(vapply(groups, function(g) space$size^(1 + (g$zero_part == "free")), 0))
  small <- considered <= 640
  converged <- remembering(space, function(model) search_fit(space, model, start[["peaks"]]))
  plain <- remembering(space, function(model) search_default(space, model))
  named <- lapply(refit, named_model, space)
  offered <- lapply(proposed, named_model, space)

  pools <- lapply(groups, function(group) {
    if (small) return(every_model(space, group))
    pool <- Filter(function(model) in_group(space, model, group), c(named, offered))
    c(pool, rivals(space, group, pool, penalties, top, converged, plain))
  })
  ranked <- unlist(Map(function(group, pool) {
    unlist(lapply(names(penalties), function(criterion) {
      fits <- rank_fits(lapply(pool, converged), penalties[[criterion]], top)
      Map(c, fits, zero_part = group$zero_part, criterion = criterion, rank = seq_along(fits))
    }), recursive = FALSE)
  }, groups, pools), recursive = FALSE)
  everything <- lapply(do.call(c, pools), converged)
  compared <- if (small) everything else lapply(Filter(Negate(is.null), named), converged)
  compared <- compared[!duplicated(field_of(compared, "label"))]

  values <- list(
    n = space$n, models_considered = considered,
    best = search_table(ranked, c("type", "zero_part", "criterion", "rank", "formula", "loglik", "df",
                               "value", "boundary")),
    inclusion = search_inclusion(space, ranked),
    models = search_table(compared, c("loglik", "df"), field_of(compared, "label")),
    checked_importance = if (small && strategy == "enumerate") {
      search_importance(space, everything, penalties)
    }
  )
  stuck <- field_of(compared, "label")[!field_of(compared, "converged")]
  open <- if (length(stuck)) {
    unranked <- Filter(function(row) {
      any(vapply(compared, function(fit) {
        !fit$converged && in_group(space, fit[c("type", "count", "zero")], ranked[[row]])
      }, NA))
    }, seq_along(ranked))
    cells <- list(models = stuck, best = as.character(unranked), inclusion = TRUE,
                  checked_importance = TRUE)
    reason <- paste0("R reaches no maximum for ", toString(stuck, width = 200), ".")
    do.call(undetermined, c(reason, cells[!vapply(values[names(cells)], is.null, NA)]))
  }
  note <- if (small) {
    sprintf("R fitted all %d models, and ranked them itself.", considered)
  } else {
    refitted <- c(field_of(compared, "label"), vapply(offered, subset_label, "", space = space))
    also <- if (length(offered)) {
      sprintf("refitted the %d best of rparity's own search, ", length(offered))
    }
    sprintf(paste(
      "R did not fit all %s models. It refitted %d (Python's best and a seeded sample of the rest),",
      "%stried the %d others that are one term away from a winner, and ranked those itself."
    ), format(considered, big.mark = ",", scientific = FALSE), length(compared), toString(also),
    length(setdiff(names(environment(plain)$known), refitted)))
  }
  made <- on_complete_rows(data, list(list(formula = formula, weights = weights)), space$rows)
  suppressWarnings(run_code(made, fit = search_problem(space, ranked[[1]])$call, .may_fail = TRUE))
  answer_with(NULL, values, made, read_count_search(made), rows = space$rows,
              undetermined = list(open), findings = search_findings(compared), notes = note,
              objective = objective(sum(values$models$loglik), !any(field_of(compared, "unconfirmed"))))
}

# No package ranks the models, so the shown code holds only the first winner.
read_count_search <- function(made) if (!is.null(made$fit)) quantities(made$fit)["n"]

# The candidate terms and their common complete rows. A subset is a logical vector over the terms.
search_space <- function(data, formula, keep, weights) {
  frame <- count_frame(data, formula, weights)
  terms <- attr(frame, "terms")
  labels <- attr(terms, "term.labels")
  variables <- vapply(as.list(attr(terms, "variables"))[-1], term_text, "")
  uses <- matrix(attr(terms, "factors") > 0, length(variables), length(labels),
                 dimnames = list(variables, labels))
  # needs[i, j] says that term i is a margin of term j.
  needs <- crossprod(uses) == colSums(uses) & !diag(length(labels))
  quoted <- vapply(keep, function(name) term_text(as.name(name)), "")
  kept <- labels %in% c(keep, quoted)
  kept <- kept | drop(needs %*% kept) > 0
  rows <- rows_used(frame, data)
  space <- list(data = data[rows, , drop = FALSE], rows = rows, weights = weights, labels = labels,
                n = if (is.null(weights)) length(rows) else sum(data[rows, weights] > 0),
                response = variables[1], offsets = variables[attr(terms, "offset")], uses = uses,
                needs = needs, kept = kept)
  margins <- rowSums(needs) > 0 & !kept
  space$size <- sum(vapply(subsets_of(space, margins), function(chosen) {
    2^sum(!margins & !kept & drop((!chosen) %*% needs) == 0)
  }, 0))
  space
}

term_text <- function(expression) deparse1(expression, backtick = TRUE)

is_subset <- function(space, chosen) all(chosen[space$kept]) && !any(space$needs[!chosen, chosen])

subsets_of <- function(space, optional) {
  subsets <- list(space$kept)
  for (j in which(optional)) subsets <- c(subsets, lapply(subsets, replace, j, TRUE))
  Filter(function(chosen) is_subset(space, chosen), subsets)
}

# A model is list(type, count, zero), where `zero` is NULL if it has no zero part.
group_model <- function(group, count, zero = NULL) {
  list(type = group$type, count = count,
       zero = switch(group$zero_part, same = count, intercept = count & FALSE, free = zero))
}

in_group <- function(space, model, group) {
  identical(model, group_model(group, model$count, model$zero)) && is_subset(space, model$count) &&
    (group$zero_part != "free" || is_subset(space, model$zero))
}

every_model <- function(space, group) {
  subsets <- subsets_of(space, !space$kept)
  zeros <- if (group$zero_part == "free") subsets else list(NULL)
  do.call(c, lapply(zeros, function(zero) lapply(subsets, group_model, group = group, zero = zero)))
}

subset_formula <- function(space, model) {
  side <- function(terms) if (length(terms)) paste(terms, collapse = " + ") else "1"
  paste0(space$response, " ~ ", side(c(space$labels[model$count], space$offsets)),
         if (!is.null(model$zero)) paste(" |", side(space$labels[model$zero])))
}

subset_label <- function(space, model) paste0(model$type, ": ", subset_formula(space, model))

# Reads a label such as "zip: y ~ a | 1". It is only parsed; the formula that R fits is its own.
named_model <- function(label, space) {
  type <- sub(":.*", "", label)
  right <- str2lang(sub("^[^:]*: ", "", label))[[3]]
  summands <- function(side) {
    if (is.call(side) && identical(side[[1]], quote(`+`))) c(summands(side[[2]]), side[[3]]) else c(side)
  }
  chosen <- function(side) space$labels %in% vapply(summands(side), term_text, "")
  two_part <- is.call(right) && identical(right[[1]], quote(`|`))
  if (!type %in% names(search_types) || two_part == is.null(search_types[[type]]$dist)) return(NULL)
  list(type = type, count = chosen(if (two_part) right[[2]] else right),
       zero = if (two_part) chosen(right[[3]]))
}

remembering <- function(space, fit) {
  known <- list()
  function(model) {
    label <- subset_label(space, model)
    if (is.null(known[[label]])) known[[label]] <<- fit(model)
    known[[label]]
  }
}

search_problem <- function(space, model) {
  options <- list(formula = subset_formula(space, model), weights = space$weights)
  model_problem(c(options, search_types[[model$type]]), space$data)
}

# The log-likelihood as R's user would get it, which the converged one is never below.
search_default <- function(space, model) {
  problem <- search_problem(space, model)
  fit <- tryCatch(suppressWarnings(eval(problem$call, list(data = space$data), globalenv())),
                  error = function(failure) NULL)
  list(loglik = if (is.null(fit)) NA else as.numeric(stats::logLik(fit)), df = count_df(problem))
}

search_fit <- function(space, model, peaks) {
  problem <- search_problem(space, model)
  label <- subset_label(space, model)
  fit <- suppressWarnings(converge_count(problem, space$data))
  fits <- fit$fits
  peak <- unlist(peaks[[label]])
  if (length(peak) && peak[["loglik"]] > total_of(fits) + 1e-7) {
    # In a subset's own formula R may spell a:b as b:a, but its columns keep their order.
    labels <- unlist(lapply(problem$x, colnames))
    point <- stats::setNames(peak[1 + seq_along(labels)], labels)
    start <- count_start(problem, list(coef = point, theta = exp(peak["log_theta"])))
    if (!is.null(start)) fits <- better_fits(fits, fit_count(problem, start))
  }
  theta <- fits[[1]]$theta
  theta_open <- problem$dist == "negbin" && theta_is_open(fits[[1]])
  if (is.null(model$zero)) {
    family <- if (is.finite(theta)) MASS::negative.binomial(theta) else stats::poisson()
    fits[[1]] <- with_expected_information(fits[[1]], family)
  }
  table <- coefficient_table(fits, unlist(unname(problem$aliased)))
  c(model, significant_terms(space, model, table),
    list(label = label, formula = subset_formula(space, model), loglik = total_of(fits),
         df = count_df(problem), boundary = theta_open || length(table$open) > 0,
         converged = all_converged(fits),
         unconfirmed = !all_converged(fits) && !identical(fits, fit$fits),
         default = if (is.null(fit$model)) NA else as.numeric(stats::logLik(fit$model))))
}

# The terms with a coefficient that raises, or lowers, the count at the 5% level.
significant_terms <- function(space, model, table) {
  term_of <- function(chosen) {
    right <- stats::reformulate(c("1", space$labels[chosen]), env = globalenv())
    frame <- stats::model.frame(right, space$data, drop.unused.levels = TRUE)
    c(0, which(chosen))[1 + attr(stats::model.matrix(right, frame), "assign")]
  }
  count <- term_of(model$count)
  zero <- if (!is.null(model$zero)) term_of(model$zero)
  # A higher chance of an extra zero means fewer counts.
  inflated <- search_types[[model$type]]$method == "zeroinfl"
  z <- table$coef / table$se * rep(c(1, if (inflated) -1 else 1), c(length(count), length(zero)))
  has <- function(test) seq_along(space$labels) %in% c(count, zero)[which(test)]
  list(included = model$count | (if (is.null(model$zero)) FALSE else model$zero),
       raises = has(z > stats::qnorm(0.975)), lowers = has(z < stats::qnorm(0.025)))
}

# Values within 1e-5 are tied. A tie goes to fewer terms, and then to earlier ones.
rank_fits <- function(fits, penalty, top) {
  fits <- fits[!duplicated(field_of(fits, "label"))]
  value <- penalty * field_of(fits, "df") - 2 * field_of(fits, "loglik")
  level <- cumsum(diff(c(-Inf, sort(value))) > 1e-5)[rank(value, ties.method = "first")]
  used <- lapply(fits, function(fit) c(fit$count, fit$zero))
  earlier <- vapply(used, function(chosen) paste(1 - chosen, collapse = ""), "")
  places <- utils::head(order(level, vapply(used, sum, 0), earlier, method = "radix"), top)
  Map(c, fits[places], value = value[places])
}

# The models one term away from a group's winners that come close to a place among its best.
rivals <- function(space, group, pool, penalties, top, converged, plain) {
  if (!length(pool)) return(list(group_model(group, space$kept, space$kept)))
  known <- vapply(pool, subset_label, "", space = space)
  do.call(c, lapply(unname(penalties), function(penalty) {
    best <- rank_fits(lapply(pool, converged), penalty, top)
    last <- if (length(best) < top) Inf else best[[top]]$value
    flips <- function(chosen) lapply(seq_along(chosen), function(j) replace(chosen, j, !chosen[j]))
    near <- lapply(flips(best[[1]]$count), group_model, group = group, zero = best[[1]]$zero)
    if (group$zero_part == "free") {
      near <- c(near, lapply(flips(best[[1]]$zero), group_model, group = group, count = best[[1]]$count))
    }
    Filter(function(model) {
      in_group(space, model, group) && !subset_label(space, model) %in% known &&
        !isTRUE(penalty * plain(model)$df - 2 * plain(model)$loglik > last + 0.05)
    }, near)
  }))
}

field_of <- function(fits, name) unlist(lapply(fits, `[[`, name), use.names = FALSE)

search_table <- function(fits, columns, labels = NULL) {
  data.frame(sapply(columns, field_of, fits = fits, simplify = FALSE), row.names = labels)
}

term_proportions <- function(space, fits, name, weights = rep(1, length(fits))) {
  drop(matrix(field_of(fits, name), length(space$labels), length(fits)) %*% weights) / sum(weights)
}

search_inclusion <- function(space, ranked) {
  columns <- list()
  for (criterion in unique(field_of(ranked, "criterion"))) {
    fits <- ranked[field_of(ranked, "criterion") == criterion]
    for (name in c("included", "raises", "lowers")) {
      columns[[paste0(criterion, "_", name)]] <- term_proportions(space, fits, name)
    }
  }
  data.frame(columns, row.names = space$labels)
}

search_importance <- function(space, fits, penalties) {
  data.frame(lapply(penalties, function(penalty) {
    value <- penalty * field_of(fits, "df") - 2 * field_of(fits, "loglik")
    term_proportions(space, fits, "included", exp((min(value) - value) / 2))
  }), row.names = space$labels)
}

search_findings <- function(fits) {
  short <- field_of(fits, "loglik") - field_of(fits, "default")
  if (!any(short > 1e-3, na.rm = TRUE)) return(list())
  list(finding("r-stopped-early", sprintf(
    "R's default fit stops below the maximum for %d of %d models, at worst by %.3g (%s).",
    sum(short > 1e-3, na.rm = TRUE), length(fits), max(short, na.rm = TRUE),
    field_of(fits, "label")[which.max(short)]
  )))
}
