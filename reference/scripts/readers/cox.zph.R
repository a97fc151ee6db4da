include("readers/object")

quantities.cox.zph <- function(object, ...) list(zph = object$table)

question.cox.zph <- function(object) list(method = "coxph", transform = object$transform)
