include("regression/binomial")

run_step <- function(data, formula, family = "gaussian", direction = "both", k = 2, keep = NULL,
                     initial = NULL, link = NULL, weights = NULL) {
  family <- family_call(family, link)
  whole <- regression_call(quote(glm), formula, weights, family = family)
  full <- suppressWarnings(eval(whole, list(data = data)))
  rows <- rows_used(full$model, data)
  dropped <- length(rows) < nrow(data)
  data <- data[rows, , drop = FALSE]
  labels <- attr(stats::terms(full), "term.labels")
  lower <- with_margins(full, keep)
  first <- if (direction == "forward") lower else labels
  if (!is.null(initial)) first <- with_margins(full, c(unlist(keep), unlist(initial)))
  scope <- list(lower = formula_with(full, lower), upper = formula_with(full, labels))
  begin <- regression_call(quote(glm), formula_with(full, first), weights, family = family)
  path <- step_path(begin, data, scope, direction, k)

  fits <- lapply(path$models, function(model) {
    converged_answer(data, stats::formula(model), family, weights)
  })
  final <- fits[[length(fits)]]
  pick <- function(name) vapply(fits, function(fit) fit$values[[name]], 0)
  table <- data.frame(step = c("start", path$changes), df = pick("df"), deviance = pick("deviance"),
                      aic = k * pick("df") - 2 * pick("loglik"))
  selected <- attr(stats::terms(path$models[[length(fits)]]), "term.labels")
  if (dropped) begin$data <- bquote(na.omit(data[.(c(all.vars(scope$upper), weights))]))
  answer(
    c(final$values, list(path = table, selected = selected)),
    call_text(call("step", begin, scope = as.call(c(quote(list), scope)),
                   direction = direction, k = k)),
    final$default, rows, final$undetermined, approximations = final$approximations,
    findings = list(if (path$tied) finding("ties", paste(
      "Two moves were equally good, and rounding error made R's step take the later one.",
      "Here R took the first."
    )))
  )
}

# The model's formula with other terms, keeping its response and offsets.
formula_with <- function(model, labels) {
  terms <- stats::terms(model)
  variables <- as.list(attr(terms, "variables"))[-1]
  parts <- c(lapply(labels, str2lang), variables[attr(terms, "offset")])
  right <- if (length(parts)) Reduce(function(a, b) call("+", a, b), parts) else 1
  stats::as.formula(call("~", variables[[1]], right), env = globalenv())
}

# The named terms, and those that they contain.
with_margins <- function(model, names) {
  if (!length(names)) return(character())
  factors <- attr(stats::terms(model), "factors") > 0
  quoted <- vapply(unlist(names), function(name) deparse(as.name(name), backtick = TRUE), "")
  named <- factors[, colnames(factors) %in% c(unlist(names), quoted), drop = FALSE]
  colnames(factors)[rowSums(crossprod(factors, !named) == 0) > 0]
}

# Runs step one move at a time. Between equally good moves it chooses by rounding error, so the
# first of them is made instead.
step_path <- function(begin, data, scope, direction, k) {
  # step refits by evaluating the model's call again, and must find `data` when it does.
  home <- list2env(list(data = data), parent = globalenv())
  environment(begin[[2]]) <- home
  begin$maxit <- 100
  run <- function(name, ...) suppressWarnings(do.call(name, list(...), envir = home))
  model <- suppressWarnings(eval(begin, home))
  path <- list(models = list(model), changes = character(), tied = FALSE)
  repeat {
    moved <- run("step", model, scope, direction = direction, k = k, steps = 1, trace = 0)
    change <- as.character(moved$anova$Step[2])
    if (is.na(change)) return(path)
    sign <- substr(change, 1, 1)
    if (moved$rank != model$rank) {
      open <- stats::factor.scope(attr(stats::terms(model), "factors"), list(
        add = attr(stats::terms(scope$upper), "factors"),
        drop = attr(stats::terms(scope$lower), "factors")
      ))
      adding <- sign == "+"
      rivals <- run(if (adding) "add1" else "drop1", model, open[[if (adding) "add" else "drop"]],
                    k = k)
      rivals <- rivals[which(rivals$Df > 0), ]
      first <- paste(sign, rownames(rivals)[rivals$AIC <= min(rivals$AIC) + 1e-6][1])
      if (first != change) {
        change <- first
        moved <- run("update", model, stats::as.formula(paste("~ .", first)))
        path$tied <- TRUE
      }
    }
    model <- moved
    path$models <- c(path$models, list(model))
    path$changes <- c(path$changes, paste(sign, as_in_scope(substring(change, 3), scope$upper)))
  }
}

# A smaller formula may write a:b as b:a.
as_in_scope <- function(label, upper) {
  variables <- function(label) rownames(attr(stats::terms(stats::reformulate(label)), "factors"))
  labels <- attr(stats::terms(upper), "term.labels")
  if (label %in% labels) return(label)
  Find(function(each) setequal(variables(each), variables(label)), labels)
}

converged_answer <- function(data, formula, family, weights) {
  if (!identical(family, quote(gaussian))) {
    result <- suppressWarnings(glm_answer(data, formula, family, weights))
    result$values$deviance <- -2 * result$model$converged_fit$value
    return(result)
  }
  model <- eval(regression_call(quote(glm), formula, weights), list(data = data))
  values <- default_quantities(model)
  values$p[!is.na(values$coef)] <- stats::coef(summary(model))[, "Pr(>|t|)"]
  answer(c(values, deviance = model$deviance), "")
}
