# Modification indices: lavaan's, unless they have lost their digits.

include("sem/cfa_units")

# modindices() leaves out a parameter with less information for each row, in the data's units.
LISTED_INFORMATION <- .Machine$double.eps^(1 / 3)

# modindices() inverts the information outright. That costs a nearly aliased parameter its digits,
# and in units far from 1 it can spoil them all. `usual` is its table for the default fit.
cfa_modification <- function(fit, table, usual) {
  own <- lavaan_indices(tryCatch(suppressWarnings(lavaan::modindices(fit, standardized = FALSE)),
                                 error = function(e) NULL))
  even <- is.null(cfa_better_units(fit))
  information <- usual$mi / usual$sepc.all^2 / lavaan::lavInspect(fit, "ntotal")
  if (even && length(own) && isTRUE(all(information > 0.01, length(information) > 0))) {
    return(list(values = own))
  }
  tests <- cfa_score_tests(fit, table)
  mi <- tests$values$mi
  same <- setequal(names(own$mi), names(mi)) && all(abs(own$mi[names(mi)] - mi) < 1e-8 * pmax(mi, 1))
  if (same) return(list(values = own))
  if (even && length(own)) {
    sound <- intersect(names(own$mi), names(which(!tests$nearly_aliased)))
    if (setequal(sound, names(mi)) && setequal(sound, names(own$mi))) return(list(values = own))
    for (name in names(own)) tests$values[[name]][sound] <- own[[name]][sound]
  }
  list(values = tests$values, formulas = c("mi", "epc"), approximation = approximation(paste(
    "modindices() loses digits in units far from 1, or for a parameter that the others nearly",
    "determine. Those indices were computed from lavaan's gradient and information."
  ), c("mi", "epc")))
}

# modindices() takes the estimates for starting values, and so alters improper ones. That is shown
# if the default fit gives the converged `mi` once its check of starting values is turned off.
cfa_altered_estimates <- function(usual, mi) {
  if (!length(mi) || suppressWarnings(lavaan::lavInspect(usual, "post.check"))) return(NULL)
  usual@Options$check.start <- FALSE
  again <- lavaan_indices(tryCatch(suppressWarnings(lavaan::modindices(usual, standardized = FALSE)),
                                   error = function(e) NULL))$mi
  if (length(again) && isTRUE(all(abs(again[names(mi)] - mi) < 1e-3 * pmax(mi, 1)))) approximation(paste(
    "In a Heywood case modindices() alters the estimates, and gives wrong indices. Those shown are",
    "lavaan's with check.start = FALSE."
  ), c("mi", "epc"))
}

# The loadings and covariances that modindices() considers, and the model does not name.
cfa_left_out <- function(fit, table) {
  pairs <- function(type) {
    names <- lavaan::lavNames(fit, type)
    at <- which(upper.tri(diag(length(names))), arr.ind = TRUE)
    data.frame(lhs = names[at[, 1]], op = rep("~~", nrow(at)), rhs = names[at[, 2]])
  }
  loadings <- expand.grid(lhs = lavaan::lavNames(fit, "lv"), op = "=~",
                          rhs = lavaan::lavNames(fit, "ov.ind"), stringsAsFactors = FALSE)
  groups <- unique(table$group)
  all <- merge(rbind(loadings, pairs("ov"), pairs("lv")),
               data.frame(block = groups, group = groups, est = 0))
  all[!lavaan_labels(all) %in% lavaan_labels(table), ]
}

# The score tests from lavaan's own gradient and information, for the parameters that it lists.
cfa_score_tests <- function(fit, table) {
  added <- cfa_left_out(fit, table)
  extended <- rbind(table[names(added)], added)
  extended$free <- 1
  model <- cfa_unconstrained(fit, extended)
  tie <- c(table$tie, integer(nrow(added)))
  information <- cfa_information(model)
  score <- -lavaan::lavInspect(fit, "ntotal") * cfa_discrepancy(model)$gradient(extended$est)
  crossed <- rowsum(information[tie > 0, , drop = FALSE], tie[tie > 0])
  explained <- 0
  if (any(tie > 0)) {
    axes <- cfa_axes(rowsum(t(crossed)[tie > 0, , drop = FALSE], tie[tie > 0]))
    explained <- colSums(crossprod(axes$vectors, crossed)^2 / axes$values)
  }
  left <- diag(information) - explained
  kept <- tie == 0 & left > 1e-7 * diag(information) &
    left >= LISTED_INFORMATION * lavaan::lavInspect(fit, "ntotal")
  if (!any(kept)) return(NULL)
  labelled <- function(x) stats::setNames(x, lavaan_labels(extended))[kept]
  list(values = list(mi = labelled(score^2 / left), epc = labelled(score / left)),
       nearly_aliased = labelled(left <= 1e-4 * diag(information)))
}
