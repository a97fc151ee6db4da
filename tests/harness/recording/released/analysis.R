source("spread.R")
moments <- function(data) list(mean = mean(data$x), sd = spread(data$x))
