include("regression/binomial")

STEP_FIT <- c("n", "coef", "se", "p", "loglik", "df", "aic", "bic", "fitted", "deviance")

run_step <- function(data, formula, family = "gaussian", direction = "both", k = 2, keep = NULL,
                     initial = NULL, link = NULL, weights = NULL) {
  family <- family_call(family, link)
  made <- suppressWarnings(run_code(data, call("<-", quote(full), glm_call(formula, family, weights))))
  full <- made$full
  labels <- attr(stats::terms(full), "term.labels")
  lower <- with_margins(full, keep)
  first <- if (direction == "forward") lower else labels
  if (!is.null(initial)) first <- with_margins(full, c(unlist(keep), unlist(initial)))
  subset <- subset_of(formula)
  if (is.null(subset)) {
    run_code(made, complete_rows_code(full))
  } else if (length(full$na.action)) {
    subset <- subset_for_frame(made, quote(model.frame(full)))
  }
  begin <- glm_call(with_subset(formula_with(full, first), subset), family, weights)
  run_step_code(made, begin, lower, labels, direction, k)
  default <- read_step(made)

  path <- step_path(begin, made$data, made$scope, direction, k, made)
  final <- settled_glm(path$models[[length(path$models)]])
  fits <- c(lapply(utils::head(path$models, -1), settled_glm, likelihood_only = TRUE), list(final))
  pick <- function(name) vapply(fits, function(fit) as.numeric(fit$values[[name]]), 0)
  table <- data.frame(step = c("start", path$changes), df = pick("df"), deviance = pick("deviance"),
                      aic = pick("aic") + (k - 2) * pick("df"))
  selected <- attr(stats::terms(path$models[[length(fits)]]), "term.labels")
  answer(
    c(final$values[STEP_FIT], list(path = table, selected = selected)), made, default, fitted_rows(full),
    final$undetermined, list(tied_move(default$path, table)), approximations = final$approximations,
    formulas = c(final$formulas, if (length(unlist(lapply(fits, `[[`, "formulas")))) "path")
  )
}

# Runs step from the call `begin`, between two sets of the terms of `made$full`.
run_step_code <- function(made, begin, lower, upper, direction, k) {
  suppressWarnings(run_code(
    made, bquote(scope <- list(lower = .(formula_with(made$full, lower)), upper = .(formula_with(made$full, upper)))),
    bquote(measures <- function(fit, aic) list(df = attr(logLik(fit), "df"), deviance = deviance(fit), aic = AIC(fit, k = .(k)))),
    chosen = r_call(step, begin, quote(scope), direction = direction, k = k, keep = quote(measures), trace = 0),
    moves = quote(chosen$anova)
  ))
}

read_step <- function(made) c(quantities(made$chosen)[STEP_FIT], step_choices(made))

step_choices <- function(made) {
  changes <- vapply(as.character(made$moves$Step[-1]), as_in_scope, "", made$scope$upper, USE.NAMES = FALSE)
  measures <- apply(made$chosen$keep, 1, as.numeric, simplify = FALSE)
  list(path = data.frame(step = c("start", changes), measures),
       selected = attr(stats::terms(made$chosen), "term.labels"))
}

# R is blamed for another path only if the moves at which the two part are equally good.
tied_move <- function(plain, path) {
  shared <- seq_len(min(nrow(plain), nrow(path)))
  fork <- match(FALSE, plain$step[shared] == path$step[shared])
  if (isTRUE(abs(plain$aic[fork] - path$aic[fork]) < 2e-6)) finding("ties", paste(
    "Two moves were equally good, and rounding error made R's step take the later one.",
    "Here R took the first."
  ))
}

# converged_glm(), unless the model is linear, or one more step of glm shows its likelihood is exact.
settled_glm <- function(model, likelihood_only = FALSE) {
  if (model$family$family == "gaussian") {
    return(list(values = quantities(model), undetermined = list(), approximations = list()))
  }
  again <- if (likelihood_only) restart_glm(model, stats::coef(model))
  if (!is.null(again) && max(abs(again$linear.predictors - model$linear.predictors)) < 1e-6 &&
        max(abs(again$linear.predictors)) < 30) {
    return(list(values = c(likelihood_quantities(again), deviance = stats::deviance(again))))
  }
  suppressWarnings(converged_glm(model))
}

# The model's formula with other terms, keeping its response and offsets.
formula_with <- function(model, labels) {
  terms <- stats::terms(model)
  variables <- as.list(attr(terms, "variables"))[-1]
  parts <- c(lapply(labels, str2lang), variables[attr(terms, "offset")])
  right <- if (length(parts)) Reduce(function(a, b) call("+", a, b), parts) else 1
  call("~", variables[[1]], right)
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
step_path <- function(begin, data, scope, direction, k, around = globalenv()) {
  # step refits by evaluating the model's call again, and must find `data` when it does.
  home <- list2env(list(data = data), parent = around)
  begin$maxit <- 100
  run <- function(name, ...) suppressWarnings(do.call(name, list(...), envir = home))
  model <- suppressWarnings(eval(begin, home))
  path <- list(models = list(model), changes = character())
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
      }
    }
    model <- moved
    path$models <- c(path$models, list(model))
    path$changes <- c(path$changes, as_in_scope(change, scope$upper))
  }
}

# A smaller formula may write a:b as b:a.
as_in_scope <- function(change, upper) {
  label <- substring(change, 3)
  variables <- function(label) rownames(attr(stats::terms(stats::reformulate(label)), "factors"))
  labels <- attr(stats::terms(upper), "term.labels")
  if (label %in% labels) return(change)
  paste(substr(change, 1, 1), Find(function(each) setequal(variables(each), variables(label)), labels))
}
