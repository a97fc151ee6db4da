# Code that does not standardise the columns analyses their covariances.

imitate_pca <- function(data, columns = NULL, nfactors = NULL, rotate = NULL, use = "pairwise",
                        covar = FALSE) {
  pca_answer(factor_sample(data, columns, use), nfactors, rotate, covar = if (covar) TRUE,
             cor = if (covar) "cov")
}
