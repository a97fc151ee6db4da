"""The ways round the arguments of R's model functions that rparity's methods lack."""

CONVERGED = "Both sides run to convergence from their own starts, so leave it out."

ANY_MODEL = {
    "offset": "Add it to the formula, as in y ~ x + offset(log(t)).",
    "contrasts": "Write them in the formula, as in y ~ C(g, sum).",
    "na_action": "Incomplete rows are always dropped, as by na.omit.",
    **dict.fromkeys(("Hess", "trace"), "It changes no estimate, so leave it out."),
    **dict.fromkeys(("control", "maxit", "start"), CONVERGED),
}
