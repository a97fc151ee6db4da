spread <- function(x) sd(x)
