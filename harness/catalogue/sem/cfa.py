"""The declaration of ``cfa``."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.summaries import Restated
from ....methods.sem.inputs import given_matrix
from .. import properties as kinds
from ..declaration import Kind, Method, Quantity, Rule, Values
from ..scales import (
    ESTIMATE,
    EXACT,
    LIKELIHOOD,
    OPTIMISED,
    OPTIMISED_P,
    N,
    one,
    p_value,
    quantity,
    spread,
    up_to_one,
)
from .conventions import CONVENTIONS
from .problems import as_matrix, factor_problem
from .signs import align


def _of_scores(value: Any, r: Values) -> Any:
    return [spread(scores, r) for _, scores in value.items()]


def _of_epc(value: Any, r: Values) -> Any:
    """An expected change is its own standard error times the root of its index."""
    return value.abs() / np.sqrt(r["mi"].reindex(value.index))


def _of_std_lv(value: Any, r: Values) -> Any:
    return r["se"].reindex(value.index) if "se" in r else 0.0


def _of_tail(suffix: str, prefix: str = "") -> Rule:
    """A chi-square's relative error moves its deviate about sqrt(df) times as far."""

    def scale(value: Any, r: Values) -> Any:
        return p_value(value, r) * np.sqrt(1 + abs(r["fit"].get(f"{prefix}df{suffix}", 0)))

    return Rule(Kind.OPTIMISED, scale, floor=1e-15, conclusion="p")


def _fit_rules() -> dict[str, Rule]:
    rules = dict.fromkeys(("npar", "ntotal"), EXACT)
    rules |= dict.fromkeys(("logl", "unrestricted.logl", "aic", "bic", "bic2"), LIKELIHOOD)
    for prefix, suffix in product(("", "baseline."), ("", ".scaled")):
        rules[f"{prefix}chisq{suffix}"] = Rule(Kind.OPTIMISED, one) if suffix else LIKELIHOOD
        rules[f"{prefix}df{suffix}"] = EXACT
        rules[f"{prefix}pvalue{suffix}"] = _of_tail(suffix, prefix)
    return rules


def _restate(data: pd.DataFrame, options: Mapping[str, Any]) -> Restated | None:
    found = given_matrix(data, options.get("n_obs"))
    return Restated(found.frame, options, found.notes) if found else None


_STANDARDISED = Rule(Kind.OPTIMISED, one, conclusion="sign")

METHOD = Method(
    name="cfa",
    family="sem",
    summary="Confirmatory factor analysis of continuous or ordinal items, in one or more groups",
    r_reference="lavaan::cfa",
    quantities=(
        N,
        Quantity("coef", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("p", OPTIMISED_P),
        Quantity("defined", Rule(Kind.OPTIMISED, quantity("se_defined"), conclusion="sign")),
        Quantity("se_defined", OPTIMISED),
        Quantity("p_defined", OPTIMISED_P),
        Quantity("std_all", _STANDARDISED, separable=True),
        Quantity("se_std_all", Rule(Kind.OPTIMISED, up_to_one), separable=True),
        Quantity("std_lv", Rule(Kind.OPTIMISED, _of_std_lv), separable=True),
        Quantity("loglik", LIKELIHOOD),
        Quantity("fit", Rule(Kind.OPTIMISED, one), _fit_rules(), separable=True),
        Quantity("scores", Rule(Kind.OPTIMISED, _of_scores), row_level=True),
        Quantity("mi", Rule(Kind.OPTIMISED, one), separable=True),
        Quantity("epc", Rule(Kind.OPTIMISED, _of_epc), separable=True),
    ),
    align=align,
    conventions=CONVENTIONS,
    restarts=True,
    choices={
        "missing": ("listwise", "fiml"),
        "meanstructure": (False,),
        "std_lv": (),
        "orthogonal": (),
        "estimator": ("ML", "MLM", "MLR"),
        "se": ("standard",),
        "test": (),
    },
    stands_in=0,
    reruns=60,
    properties=(kinds.row_order(groups="group"), kinds.common_rescaling("std_all", "p")),
    restate=_restate,
    strategy=factor_problem,
    summarise=as_matrix,
)
