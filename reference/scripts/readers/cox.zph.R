include("readers/object")

quantities.cox.zph <- function(object, ...) list(zph = object$table)
