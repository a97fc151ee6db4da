include("htests/samples")

run_variances <- function(data, formula, test = "levene", center = NULL) {
  formula <- numeric_formula(data, formula)
  # leveneTest refuses groups that are coded as numbers.
  if (test == "levene" && !is.factor(eval(formula[[3]], data, globalenv()))) formula[[3]] <- call("factor", formula[[3]])
  made <- run_code(data, call("<-", quote(samples), samples_code(formula)), test = switch(test,
    levene = with_options(levene_call(formula), center = if (!is.null(center)) as.name(center)),
    bartlett = samples_call(quote(bartlett.test), formula),
    fligner = samples_call(quote(fligner.test), formula)
  ))
  values <- read_variances(made)
  # Two values are equally far from their centre, which leaves only rounding error to test against.
  flat <- test == "levene" && all(lengths(made$samples) <= 2)
  answer(values, made, undetermined = list(open_statistic(
    if (flat) replace(values, "statistic", NA) else values, "The spread within a group is zero, or cannot vary."
  )))
}

# leveneTest has no subset of its own.
levene_call <- function(formula) {
  if (is.null(subset_of(formula))) return(samples_call(quote(car::leveneTest), formula))
  frame <- frame_call(formula, drop.unused.levels = TRUE)
  bquote(car::leveneTest(.(frame)[[1]], .(frame)[[2]]))
}

read_variances <- function(made) {
  test <- made$test
  c(list(n = sum(lengths(made$samples))), if (is.data.frame(test)) {
    list(statistic = test[1, "F value"], df = test[1, "Df"], p = test[1, "Pr(>F)"])
  } else {
    quantities(test)[c("statistic", "df", "p")]
  })
}
