"""What to say of a function that a formula cannot call."""

from collections.abc import Collection
from difflib import get_close_matches

from ..options import OWN_FUNCTIONS

_FEATURES = {
    "pspline": ("a penalised spline", "ns(x, df) is a spline without a penalty."),
    "frailty": ("a random effect in a Cox model", "cluster(id) gives robust errors instead."),
    "ridge": ("a penalised term", ""),
    "tt": (
        "a covariate that is transformed with time",
        "Rows split at the event times, with Surv(start, stop, event), give the same model.",
    ),
    "Error": (
        "an error stratum",
        "If each subject has one row in every cell, anova takes the subjects' column as subject.",
    ),
    "rcs": ("rms's spline", "ns(x, knots = , Boundary.knots = ) gives the same fit."),
    "nsk": ("survival's spline", "ns(x, knots = , Boundary.knots = ) gives the same fit."),
    "polym": ("a polynomial of several variables", "Cross poly() terms instead."),
    **dict.fromkeys(("s", "te", "ti", "lo"), ("a smoother", "ns(x, df) is a fixed spline.")),
}
_OTHER_NAMES = {"center": "scale", "standardize": "scale", "ln": "log", "logit": "qlogis"}


def unsupported_function(name: str, known: Collection[str]) -> str:
    """Name the feature and the way round it, or else the function that may have been meant."""
    bare = name.removeprefix("np.").rpartition("::")[2]
    if feature := _FEATURES.get("frailty" if bare.startswith("frailty.") else bare):
        what, instead = feature
        return f"{name}(), {what}, is not supported. {instead} ".rstrip() + f" {OWN_FUNCTIONS}"
    # R has many short names, so only a very near one is a slip.
    near = get_close_matches(_OTHER_NAMES.get(bare, bare), known, 1, 0.8)
    hint = f"Did you mean {near[0]!r}?" if near else "Compute it as a column of the data instead."
    return f"the function {name}() is not supported. {hint}"
