# Prepares item responses and covariates for mirt and for JAGS.

# An item's answers as numbers in their order, with each group in `merge` made one answer.
item_answers <- function(column, merge) {
  answers <- as.numeric(column)
  for (group in if (is.list(merge)) merge else list(merge)) {
    codes <- if (is.factor(column)) match(group, levels(column)) else as.numeric(group)
    codes <- codes[!is.na(codes)]
    if (length(codes)) answers[answers %in% codes] <- min(codes)
  }
  answers
}

# Numbers the categories from 1. An answer not in `used` joins the category below it, if any.
item_categories <- function(answers, used = answers) {
  pmax(findInterval(answers, sort(unique(used))), 1L)
}

item_is_constant <- function(categories) length(unique(na.omit(categories))) < 2

item_frame <- function(formula, data, ...) {
  model_terms <- terms(as.formula(if (is.null(formula)) "~ 1" else formula), data = data)
  attr(model_terms, "intercept") <- 1
  model.frame(model_terms, data, ...)
}

# The rows that have every covariate and at least one answer.
item_rows <- function(data, items, formulas) {
  keep <- rowSums(!is.na(data[items])) > 0
  for (formula in formulas) {
    frame <- item_frame(formula, data[setdiff(names(data), items)], na.action = na.pass)
    if (ncol(frame)) keep <- keep & complete.cases(frame)
  }
  unname(which(keep))
}

# The model matrix without its intercept, and for each factor the row that codes each level.
item_design <- function(formula, data) {
  frame <- item_frame(formula, data, drop.unused.levels = TRUE)
  x <- model.matrix(terms(frame), frame)
  labels <- attr(terms(frame), "term.labels")
  codings <- list()
  for (term in seq_along(labels)) {
    variable <- frame[attr(terms(frame), "factors")[, term] > 0]
    if (ncol(variable) > 1 || !is.factor(variable[[1]]) || nlevels(variable[[1]]) > 20) next
    levels <- levels(variable[[1]])
    coding <- x[match(levels, variable[[1]]), attr(x, "assign") == term, drop = FALSE]
    codings[[labels[term]]] <- `rownames<-`(coding, levels)
  }
  list(x = x[, -1, drop = FALSE], codings = codings)
}

# Adds z: the columns that are not aliased, less their means and over their standard deviations.
item_standardised <- function(design) {
  decomposition <- qr(cbind(1, design$x))
  kept <- sort(decomposition$pivot[seq_len(decomposition$rank)])[-1] - 1
  x <- design$x[, kept, drop = FALSE]
  spread <- vapply(seq_len(ncol(x)), function(j) sd(x[, j]), 0)
  c(design, list(z = t((t(x) - colMeans(x)) / spread), centre = colMeans(x), spread = spread))
}

# Loadings on the first principal component. An item with a negative one is scored in reverse.
item_loadings <- function(y) {
  correlations <- suppressWarnings(cor(y, use = "pairwise.complete.obs"))
  correlations[is.na(correlations)] <- 0
  loadings <- eigen(correlations, symmetric = TRUE)$vectors[, 1]
  loadings * item_orientation(loadings)
}

# The sign that points the trait the way that most items do.
item_orientation <- function(slopes) {
  votes <- c(sum(sign(slopes)), sum(slopes), slopes[1], 1)
  sign(votes[abs(votes) > 1e-8][1])
}

# The categories of the items that vary, and the design, on the rows that can be used.
item_one_occasion <- function(data, items = NULL, formula = NULL, merge = NULL) {
  if (is.null(items)) items <- setdiff(names(data), all.vars(as.formula(formula)))
  rows <- item_rows(data, items, formula)
  y <- sapply(data[rows, items], function(column) item_categories(item_answers(column, merge)))
  design <- item_design(formula, data[rows, setdiff(names(data), items), drop = FALSE])
  list(items = items, rows = rows, y = y[, !apply(y, 2, item_is_constant), drop = FALSE],
       design = item_standardised(design))
}
