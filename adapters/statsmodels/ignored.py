"""Find the arguments that statsmodels takes in silence, and then does not use."""

import inspect
import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from .inference import is_robust

_ITS_OWN = {"design_info", "formula", "hasconst", "missing_idx", "model_spec", "n_trials"}
"""What its formulas and models pass on beside the caller's arguments."""
_OF_THE_OPTIMISER = re.compile(
    r"\w*tol\w*|max\w*|disp|retall|full_output|callback|start_params|method|min_method|optim_\w+"
    r"|skip_hessian|warn_convergence|bounds|constraints|epsilon|norm|factr|m|ridge_factor|niter\w*"
    r"|T|stepsize|interval|minimizer|seed|rng|verbose|attach_wls|wls_method|loglike_and_score"
)
"""Used or not, these leave the model as the call describes it."""


def ignored_arguments(fit: Any, fitted_with: Mapping[str, Any]) -> list[str]:
    """Name them among those of a fit's model, and of the call that fitted it."""
    model = getattr(fit, "model", None)
    to_model = set(getattr(model, "_init_keys", ())) - _ITS_OWN - _parameters(model, "__init__")
    to_fit = (name for name, value in fitted_with.items() if not _is_used(fit, name, value))
    return sorted([*(x for x in to_model if getattr(model, x, None) is not None), *to_fit])


def _parameters(model: Any, method: str) -> set[str]:
    """A subclass hands on what it does not name itself."""
    functions = (vars(kind).get(method) for kind in type(model).__mro__[:-1])
    return {name for each in functions if each for name in inspect.signature(each).parameters}


def _is_used(fit: Any, name: str, value: Any) -> bool:
    """Most models name the arguments for errors, or inherit them. The fit shows which obey."""
    if value is None or _OF_THE_OPTIMISER.fullmatch(name):
        return True
    if name == "cov_type":
        return is_robust(fit) or not is_robust(SimpleNamespace(cov_type=value))
    if name == "cov_kwds":
        return is_robust(fit) or not value
    if name == "use_t":
        return bool(getattr(fit, "use_t", value)) == bool(value)
    return name in _parameters(getattr(fit, "model", None), "fit")
