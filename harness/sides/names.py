"""Read the names that Python's mapping gives to the quantities of one of R's objects."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..base.values import as_value, axes
from ..catalogue.declaration import Method, Values

_INTERVALS = "conf_int wald_ci"
_MEANINGS = {
    "p|pval|pvalues?": "p",
    "stat|(test)?statistic|(t|z|chi(2|sq|squared?))(stat|statistic|values?)?|[uvw]": "statistic",
    "f(stat|statistic|value)?": "f_statistic",
    "dof|degreesoffreedom": "df df_residual",
    "coefs|coefficients?|params|betas?|estimates?": "coef estimate",
    "bse|(std|standard)err(ors?)?": "se",
    "r2|rsq|rsquared?": "r_squared",
    "adj(usted)?(r2|rsquared)|(r2|rsquared)adj": "adj_r_squared",
    "llf|loglik(elihood)?": "loglik",
    "nobs": "n",
    "ci|confint|interval|confidenceinterval": _INTERVALS,
    "fittedvalues": "fitted",
    "hr|hazardratios?": "hazard_ratio",
}
"""By pattern for a name in lower case without punctuation, the quantities that it can mean."""
_ENDS = ("(ci|conf)?(low|lower|lwr)|lcl", "(ci|conf)?(high|upp|upper|upr)|ucl")


@dataclass
class Named:
    """Python's values under R's names."""

    values: dict[str, Any]
    readings: dict[str, str] = field(default_factory=dict)
    """What each of Python's own names was read as."""
    partial: bool = False
    """Only some of the coefficients were given."""

    @property
    def sentences(self) -> list[str]:
        """The alignments that the report states."""
        return [f"Python's {ours} was read as R's {r}." for ours, r in self.readings.items()]

    def judged_by(self, method: Method) -> Method:
        """Let the method take single coefficients, each on its own scale."""
        quantities = (
            replace(each, separable=True, rule=replace(each.rule, scale=None))
            if self.partial and each.name == "coef"
            else each
            for each in method.quantities
        )
        return replace(method, quantities=tuple(quantities))


def under_r_names(python: Values, r: Values, method: Method | None) -> Named:
    """Rename what can mean only one of R's quantities. The values play no part in the choice."""
    named = Named(dict(python))
    taken = {*r, *(each.name for each in (method.quantities if method else ()))}
    free = {name: re.sub(r"[\W_]", "", name.lower()) for name in python if name not in taken}

    def called(pattern: str) -> list[str]:
        return [name for name, plain in free.items() if re.fullmatch(pattern, plain)]

    def meant(quantities: str) -> str | None:
        found = [name for name in quantities.split() if name in r]
        return found[0] if len(found) == 1 and found[0] not in named.values else None

    respelled = {re.sub(r"[\W_]", "", name): name for name in r}
    for pattern, quantities in (*respelled.items(), *_MEANINGS.items()):
        names = called(pattern)
        if len(names) == 1 and names[0] in named.values and (target := meant(quantities)):
            named.values[target] = named.values.pop(names[0])
            named.readings[names[0]] = target
    ends = [called(pattern) for pattern in _ENDS]
    if all(len(each) == 1 for each in ends) and (target := meant(_INTERVALS)):
        lower, upper = (python[each[0]] for each in ends)
        if np.shape(lower) == np.shape(upper) and np.ndim(lower) < 2:
            both = [named.values.pop(each[0]) for each in ends]
            joined = pd.concat(both, axis=1, ignore_index=True) if axes(lower) else both
            named.values[target] = as_value(joined)
            named.readings[f"{ends[0][0]} with {ends[1][0]}"] = target
    if meant("coef") and np.ndim(r["coef"]) == 1:
        slopes = [label for label in r["coef"].index if label != "(Intercept)"]
        labels = {
            "intercept|const": [x for x in r["coef"].index if x not in slopes],
            "slope": slopes,
        }
        given = {
            names[0]: terms[0]
            for pattern, terms in labels.items()
            if len(names := called(pattern)) == len(terms) == 1 and not axes(python[names[0]])
        }
        if given:
            named.values["coef"] = as_value({x: named.values.pop(k) for k, x in given.items()})
            named.readings |= {name: f"coef of {label}" for name, label in given.items()}
            named.partial = len(given) < len(r["coef"])
    return named
