include("sem/imitations/cfa")

imitate_sem <- function(...) cfa_imitation(..., fitter = quote(lavaan::sem))
