"""What a comparison already shows, so that R is not run on what cannot be the cause."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from ...methods.core.errors import InputError
from ...methods.core.formula import model_frame
from ..base.labels import is_unlabelled
from ..base.values import Value, axes, cells
from ..catalogue.declaration import Context, Convention, Kind, Values
from ..compare.sides import Comparison
from ..sides.answer import Answer
from .optimum import noise

ESTIMATES = (
    "coef",
    "variance",
    "theta",
    "theta_zero",
    "discrimination",
    "thresholds",
    "uniquenesses",
)
"""The parameters that an objective takes."""
_OF_ERRORS = {"vcov", "cluster", "lag", "prewhite", "adjust", "robust", "information", "dispersion"}
_OF_TESTS = {"wald_test", "cluster_df", "ddf"}
INFERENCE = _OF_ERRORS | _OF_TESTS
"""The options that change a model's standard errors or tests, and leave its fit as it is."""
_OF_THE_FIT = {
    *ESTIMATES,
    *("n", "df", "loglik", "aic", "bic", "deviance", "fitted", "odds_ratio", "rate_ratio"),
    *("residual_variance", "std_all", "std_lv", "scores"),
}
# Digits of agreement: under which two fits are far apart, and from which only an optimiser's
# tolerance, or only rounding, separates them.
_FAR, _CONVERGED, _ROUNDING = 1, 6, 9


def is_of_inference(options: Mapping[str, Any]) -> bool:
    """Say whether these changes leave a model's fit, and so its objective, as it is."""
    return options.keys() <= INFERENCE


def falls_short(before: Comparison, after: Comparison) -> bool:
    """Say whether a change moves R's coefficients by only a small part of the gap to Python's."""
    if any("coef" not in x.differing or x.quantities["coef"].problem for x in (before, after)):
        return False
    was, now = before.quantities["coef"], after.quantities["coef"]
    if was.excess is None or np.size(was.r) < 3 or np.shape(was.r) != np.shape(now.r):
        return False
    ours, theirs, changed = (cells(each)[0] for each in (was.python, was.r, now.r))
    with np.errstate(all="ignore"):
        move = np.abs((changed - theirs) / (ours - theirs)) * was.excess
    # Both are in tolerances. Several cells are never all left near where they were by chance.
    return bool(np.nanmax(move, initial=0) < was.excess.max() / 3 < np.inf)


def changes_labels(convention: Convention, context: Context) -> bool:
    """Say whether R would give its coefficients other names under a convention."""
    options = convention.options if isinstance(convention.options, Mapping) else {}
    if convention.transform or not (convention.data or "formula" in options):
        return False
    data = convention.data(context) if convention.data else context.data
    try:
        changed = _labels({**context.options, **options}["formula"], data)
        return changed != _labels(context.options["formula"], context.data)
    # The formula may be one that only R can read.
    except (InputError, KeyError):
        return False


def _labels(formula: str, data: Any) -> list[set[str]]:
    frame = model_frame(formula, data, parts=1 + ("|" in formula), specials=("strata", "cluster"))
    return [set(design.names) for design in frame.designs]


@dataclass(frozen=True)
class Evidence:
    """The quantities that agree, and what follows from their agreement."""

    comparison: Comparison
    restarted: Answer | None = None
    """R's run from Python's estimates, on the same model and data."""

    @property
    def is_far(self) -> bool:
        """Python's coefficients are nothing like R's."""
        coef = self.comparison.quantities.get("coef")
        if coef is None or coef.verdict != "differ":
            return False
        return coef.digits is None or coef.digits < _FAR or coef.problem.startswith("only")

    @property
    def is_scored_alike(self) -> bool:
        """R gives Python's estimates the log-likelihood that Python reports, and not R's own."""
        claimed, best = self.comparison.python.get("loglik"), self.comparison.answer.objective
        scored = self.restarted.objective if self.restarted else None
        if not (isinstance(claimed, float) and best and scored and scored.at_start is not None):
            return False
        gap = best.value - scored.at_start
        return abs(claimed - scored.at_start) < min(noise(claimed), gap / 10)

    @property
    def has_same_data(self) -> bool:
        """Both sides fitted the same numbers, coded alike."""
        if not self._has_same_shape or "coef" not in self.comparison.quantities:
            return False
        enough = _CONVERGED if self._agrees("loglik") else _ROUNDING
        return self.is_scored_alike or self._agrees("coef", enough)

    @property
    def has_same_rows(self) -> bool:
        """Every row has its share in the log-likelihood, and pulls each coefficient its own way."""
        is_shown = self._agrees("loglik") or self._is_proportional
        return self.has_same_data or (self._has_same_shape and is_shown)

    @property
    def leaves_only_indices(self) -> bool:
        """The fit is R's, and so another would not mend the modification indices that it gives."""
        return self.comparison.differing <= {"mi", "epc"} and self._agrees("coef", _CONVERGED)

    @property
    def leaves_only_draws(self) -> bool:
        """Samplers share too few digits to prove a blind change, unless it mends their labels."""
        left = (self.comparison.quantities[name] for name in self.comparison.differing)
        return all(each.quantity.rule.kind is Kind.MONTE_CARLO for each in left)

    def has_labels(self, coef: Value) -> bool:
        """Say whether Python itself gave its coefficients the names that R's have."""
        judged = self.comparison.quantities.get("coef")
        if judged is None or judged.problem or not axes(coef):
            return False
        return not any(map(is_unlabelled, axes(coef)))

    @property
    def errors_agree(self) -> bool:
        """Python gives standard errors, and they are R's."""
        return self._errors_agree(0)

    def rules_out_generic(self, convention: Convention) -> bool:
        """Say whether a blind change of the data or the terms is known to be wrong, or futile."""
        if self.leaves_only_draws:
            problems = (self.comparison.quantities[x].problem for x in self.comparison.differing)
            mends_labels = convention.cause == "reference-level" and any(problems)
            return bool(convention.data or convention.options) and not mends_labels
        if convention.data:
            return self.has_same_rows if convention.cause == "rows-used" else self.has_same_data
        terms = isinstance(convention.options, Mapping) and "formula" in convention.options
        return terms and convention.cause == "specification" and self.has_same_data

    def rules_out(self, options: Mapping[str, Any]) -> bool:
        """Say whether these options could close no gap."""
        r, differing = self.comparison.answer.values, self.comparison.differing
        if self.leaves_only_indices:
            return True
        if not (options and is_of_inference(options) and "coef" in r):
            return False
        # Errors that were taken at another point are not R's, of whatever kind.
        if differing <= _OF_THE_FIT or (self.is_far and self.is_scored_alike):
            return True
        if options.keys() & _OF_ERRORS:
            return self._errors_agree(0 if differing & {*ESTIMATES} else _CONVERGED)
        untouched = all(name in _OF_THE_FIT or _is_error(name) for name in differing)
        # An F test keeps its degrees of freedom beside z tests.
        has_no_df = "f_p" not in differing and all(map(_has_z_tests, (self.comparison.python, r)))
        return untouched or has_no_df

    @property
    def _has_same_shape(self) -> bool:
        left = [self.comparison.quantities[name] for name in self.comparison.differing]
        return not any(each.problem or each.quantity.bookkeeping for each in left)

    @property
    def _is_proportional(self) -> bool:
        """The coefficients differ, but only in sign or by one factor."""
        coef = self.comparison.quantities.get("coef")
        if coef is None or coef.verdict != "differ" or coef.problem or coef.excess is None:
            return False
        with np.errstate(all="ignore"):
            ratios = np.abs(cells(coef.python)[0] / cells(coef.r)[0])[coef.excess >= 0]
        return ratios.size > 2 and np.allclose(ratios, ratios[0], rtol=10**-_CONVERGED, atol=0)

    def _agrees(self, name: str, digits: float = 0) -> bool:
        judged = self.comparison.quantities.get(name)
        return bool(judged and judged.verdict == "agree" and (judged.digits or 0) >= digits)

    def _errors_agree(self, digits: float) -> bool:
        errors = filter(_is_error, self.comparison.quantities)
        return self._agrees("se") and all(self._agrees(name, digits) for name in errors)


def _is_error(name: str) -> bool:
    return name.partition("_")[0] == "se"


def _has_z_tests(values: Values) -> bool:
    coef, se, p = (np.asarray(values.get(name, "")) for name in ("coef", "se", "p"))
    if any(each.dtype.kind != "f" or each.shape != p.shape for each in (coef, se, p)):
        return False
    normal = 2 * ndtr(-np.abs(coef / se))
    return bool((p > 0).any()) and np.allclose(p, normal, 1e-9, 1e-300, equal_nan=True)
