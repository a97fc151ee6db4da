# Leave-one-out predictions by a loop over glm.fit.

include("regression/binomial")
include("roc/curves")
include("htests/ties")

# The linear predictor of each of `rows` from the fit to the others. It is infinite where that fit
# runs off and takes the row with it, and NA where the row could go either way.
held_out <- function(x, y, offset, family, rows = seq_along(y)) {
  whole <- binomial_fit(spanning_columns(x), y, offset, family)
  free <- which(!whole$separated)
  if (length(free)) {
    columns <- spanning_columns(x[free, , drop = FALSE])
    start <- qr.coef(qr(columns), (whole$eta - offset)[free])
  }
  vapply(rows, function(row) {
    if (whole$separated[row]) {
      opposite <- binomial_fit(spanning_columns(x), replace(y, row, 1 - y[row]), offset, family)
      return(if (opposite$separated[row]) NA_real_ else whole$eta[row])
    }
    own <- free == row
    others <- free[!own]
    fold <- binomial_fit(columns[!own, , drop = FALSE], y[others], offset[others], family, start)
    # This row alone kept the others from being separated, so it lies on the wrong side.
    if (any(fold$separated)) return(Inf * (1 - 2 * y[[row]]))
    sum(columns[own, ] * fold$coef) + offset[[row]]
  }, 0)
}

without_noise <- function(eta) if (anyNA(eta)) eta else merge_ties(eta)

held_out_area <- function(y, eta) if (anyNA(eta)) NA_real_ else area(rank_curve(y, merge_ties(eta)))

confusion_counts <- function(y, called) {
  c(tp = sum(y & called), fn = sum(y & !called), fp = sum(!y & called), tn = sum(!y & !called)) +
    if (anyNA(called)) NA_real_ else 0
}

confusion_rates <- function(counts) {
  proportion <- function(right, wrong) {
    total <- sum(counts[c(right, wrong)])
    if (isTRUE(total > 0)) sum(counts[right]) / total else NA_real_
  }
  c(sensitivity = proportion("tp", "fn"), specificity = proportion("tn", "fp"),
    ppv = proportion("tp", "fp"), npv = proportion("tn", "fn"),
    accuracy = proportion(c("tp", "tn"), c("fp", "fn")))
}
