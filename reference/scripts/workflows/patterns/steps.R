# Runs another method as a step of a workflow, on the data that the code `on` gives. The step's code
# joins the workflow's, and its `fit` becomes the result `name`. Returns the step's answer().
run_step <- function(made, name, on, run) {
  step <- run(eval(on, made))
  if (is.null(step$call$fit)) return(step)
  block <- as.call(c(as.name("{"), bquote(data <- .(on)), step$call$.statements, quote(fit)))
  statement <- call("<-", as.name(name), call("local", block))
  made[[name]] <- step$call$fit
  made$.statements <- c(made$.statements, statement)
  made$.code <- c(made$.code, code_text(statement))
  made$.results <- union(made$.results, name)
  step
}

# A step's name, such as kmeans_3_whole.
step_name <- function(...) paste(..., sep = "_")

# What the workflow's solutions have under one name, joined.
joined <- function(solutions, name, bind = c) do.call(bind, unname(lapply(solutions, `[[`, name)))
