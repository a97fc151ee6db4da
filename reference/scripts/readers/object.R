# R's objects as named quantities, through R's own accessors.
#
# readers/<class>.R defines quantities.<class>, and question.<class> where the object tells which of
# rparity's methods it is. One reader serves a method's script and a user's own R function.

quantities <- function(object, ...) UseMethod("quantities")

# list(method = ..., <options>), as far as the object shows them.
question <- function(object) UseMethod("question")
question.default <- function(object) NULL

# The quantities that the reader works out itself, since the package has no accessor for them.
by_formula <- function(object) UseMethod("by_formula")
by_formula.default <- function(object) NULL

formula_text <- function(object) deparse1(stats::formula(object), backtick = TRUE)

# The column that an argument of the call names, as in weights = w.
named_column <- function(argument) if (is.name(argument)) as.character(argument)

# Estimates, errors and p-values from coef(summary()), with NA for the aliased ones that it omits.
coefficient_quantities <- function(coef, table, se = 2, p = ncol(table)) {
  column <- function(j) stats::setNames(table[match(names(coef), rownames(table)), j], names(coef))
  list(coef = coef, se = column(se), p = column(p))
}

likelihood_quantities <- function(object) {
  loglik <- stats::logLik(object)
  list(loglik = as.numeric(loglik), df = attr(loglik, "df"), aic = stats::AIC(object),
       bic = stats::BIC(object))
}

interval_ends <- function(ends) if (length(ends)) c(lower = ends[[1]], upper = ends[[length(ends)]])
