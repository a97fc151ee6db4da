# Modification indices: lavaan's, unless they have lost their digits.

include("sem/cfa_units")

# modindices() leaves out a parameter with less information for each row, in the data's units.
LISTED_INFORMATION <- .Machine$double.eps^(1 / 3)

# modindices() inverts the information outright. That costs a nearly aliased parameter its digits,
# and in units far from 1 it can spoil them all. `usual` is its table for the default fit.
cfa_modification <- function(fit, optimum, usual) {
  own <- cfa_own_indices(fit)
  usual <- usual[lavaan_testable(fit, usual), ]
  fault <- cfa_indices_fault(fit, optimum$table)
  even <- is.null(fault) && is.null(cfa_better_units(fit))
  information <- usual$mi / usual$sepc.all^2 / lavaan::lavInspect(fit, "ntotal")
  if (even && length(own) && isTRUE(all(information > 0.01, length(information) > 0))) {
    return(list(values = own, well_determined = TRUE))
  }
  tests <- cfa_score_tests(fit, optimum$table, optimum$linear)
  mi <- tests$values$mi
  same <- setequal(names(own$mi), names(mi)) && all(abs(own$mi[names(mi)] - mi) < 1e-8 * pmax(mi, 1))
  if (same) return(list(values = own))
  if (even && length(own)) {
    sound <- intersect(names(own$mi), names(which(!tests$nearly_aliased)))
    if (setequal(sound, names(mi)) && setequal(sound, names(own$mi))) return(list(values = own))
    for (name in names(own)) tests$values[[name]][sound] <- own[[name]][sound]
  }
  if (is.null(fault)) {
    fault <- "modindices() loses digits in units far from 1, or for a parameter that the others nearly determine."
  }
  list(values = tests$values, formulas = c("mi", "epc"), approximation = approximation(
    paste(fault, "Those indices were computed from lavaan's gradient and information."), c("mi", "epc")
  ))
}

cfa_in_regressions <- function(table) unique(unlist(table[table$op == "~", c("lhs", "rhs")]))

# modindices() adds all its candidates to the model at 0. In two kinds of model that changes the
# implied covariances, and so every index.
cfa_indices_fault <- function(fit, table) {
  related <- cfa_in_regressions(table)
  loadings <- table[table$op == "=~", ]
  if (any(loadings$lhs %in% related & loadings$rhs %in% intersect(related, loadings$lhs))) {
    return(paste("modindices() gives wrong indices where a factor and a factor that measures it are both",
                 "in regressions: it sets the loading between them to 0."))
  }
  unmeasured <- setdiff(lavaan::lavNames(fit, "ov"), loadings$rhs) %in% related
  if (nrow(loadings) && any(unmeasured) && !all(unmeasured)) {
    paste("modindices() gives wrong indices where a model with factors and regressions has a variable in",
          "neither: it reorders the model's variables, but not the data's.")
  }
}

cfa_own_indices <- function(fit) {
  lavaan_indices(fit, tryCatch(suppressWarnings(lavaan::modindices(fit, standardized = FALSE)),
                               error = function(e) NULL))
}

# modindices() takes the estimates for starting values, and so alters improper ones. That is shown
# if the default fit gives the converged `mi` once its check of starting values is turned off.
cfa_altered_estimates <- function(usual, mi) {
  if (!length(mi) || suppressWarnings(lavaan::lavInspect(usual, "post.check"))) return(NULL)
  usual@Options$check.start <- FALSE
  again <- cfa_own_indices(usual)$mi
  if (length(again) && isTRUE(all(abs(again[names(mi)] - mi) < 1e-3 * pmax(mi, 1)))) approximation(paste(
    "In a Heywood case modindices() alters the estimates, and gives wrong indices. Those shown are",
    "lavaan's with check.start = FALSE."
  ), c("mi", "epc"))
}

# The loadings, covariances and regressions that modindices() lists, and the model does not name.
cfa_left_out <- function(fit, table) {
  named <- function(type) lavaan::lavNames(fit, type)
  grid <- function(lhs, op, rhs, keep) {
    all <- expand.grid(lhs = lhs, op = op, rhs = rhs, stringsAsFactors = FALSE)
    all[keep(all$lhs, all$rhs), ]
  }
  pairs <- function(names) grid(names, "~~", names, function(a, b) match(a, names) < match(b, names))
  related <- cfa_in_regressions(table)
  measured <- table$rhs[table$op == "=~"]
  is_loading <- function(a, b) {
    (a %in% intersect(measured, named("ov")) & b %in% named("lv")) |
      paste(b, "=~", a) %in% paste(table$lhs, table$op, table$rhs)
  }
  all <- rbind(
    grid(named("lv"), "=~", named("ov"), function(a, b) !b %in% related),
    pairs(setdiff(intersect(named("ov"), c(measured, related)), named("ov.x"))), pairs(named("lv")),
    grid(related, "~", related, function(a, b) a != b & !is_loading(a, b))
  )
  groups <- unique(table$group)
  all <- merge(all, data.frame(block = groups, group = groups, exo = 0L, est = 0))
  all[lavaan_testable(fit, all) & !lavaan_labels(all) %in% lavaan_labels(table), ]
}

# The score tests from lavaan's own gradient and information, for the parameters that it lists.
cfa_score_tests <- function(fit, table, linear) {
  added <- cfa_left_out(fit, table)
  extended <- rbind(table[names(added)], added)
  extended$free <- as.integer(lavaan_testable(fit, extended))
  # A new loading would move its variable ahead of others, and so give it another's data.
  model <- cfa_unconstrained(fit, extended, ov.order = if ("~" %in% table$op) "data" else "model")
  estimated <- c(table$free > 0, logical(nrow(added)))[extended$free > 0]
  extended <- extended[extended$free > 0, ]
  information <- cfa_information(model)
  score <- -lavaan::lavInspect(fit, "ntotal") * cfa_discrepancy(model)$gradient(extended$est)
  crossed <- crossprod(linear$basis, information[estimated, , drop = FALSE])
  explained <- 0
  if (nrow(crossed)) {
    axes <- cfa_axes(crossed[, estimated, drop = FALSE] %*% linear$basis)
    explained <- colSums(crossprod(axes$vectors, crossed)^2 / axes$values)
  }
  left <- diag(information) - explained
  kept <- !estimated & left > 1e-7 * diag(information) &
    left >= LISTED_INFORMATION * lavaan::lavInspect(fit, "ntotal")
  if (!any(kept)) return(NULL)
  labelled <- function(x) stats::setNames(x, lavaan_labels(extended))[kept]
  list(values = list(mi = labelled(score^2 / left), epc = labelled(score / left)),
       nearly_aliased = labelled(left <= 1e-4 * diag(information)))
}
