"""Differences that a formula applied to R's values removes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr

from ....methods.core.arrays import Floats
from ...base.values import cells
from ...catalogue.declaration import Context, Convention, Values
from ...compare.divisor import common_ratio, divisor_ratios
from ...compare.sides import Comparison

_FORMULAS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "1 / {}": (lambda x: 1 / x, "take the reciprocal"),
    "exp({})": (np.exp, "take the logarithm"),
    "log({})": (np.log, "exponentiate"),
    "{} squared": (np.square, "take the square root"),
    "sqrt({})": (np.sqrt, "square it"),
    "-{}": (np.negative, "change its sign"),
    "1 - {}": (lambda x: 1 - x, "subtract it from 1"),
    "100 * {}": (lambda x: 100 * x, "divide by 100"),
    "{} / 100": (lambda x: x / 100, "multiply by 100"),
    "2 * {}": (lambda x: 2 * x, "halve it"),
    "{} / 2": (lambda x: x / 2, "double it"),
    "-2 * {}": (lambda x: -2 * x, "divide by -2"),
}
_OTHER_TAILS: dict[str, Callable[[Any], Any]] = {
    "two-sided, where R's is one-sided": lambda p: 2 * np.minimum(p, 1 - p),
    "one-sided, where R's is two-sided": lambda p: p / 2,
    "one-sided against the effect, where R's is two-sided": lambda p: 1 - p / 2,
    "of the other tail": lambda p: 1 - p,
}
_SIGNED = ("coef", "estimate", "statistic", "z", "conf_int", "wald_ci")
_RATIOS = ("odds_ratio", "odds_ratio_ci")


def divisors(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """N for N - 1, and its kin, in every quantity that shows one."""
    r = context.r
    sizes = [int(r["n"])] if isinstance(r.get("n"), float) and np.isfinite(r["n"]) else []
    sizes += [len(context.data), *context.data.count()]
    found: dict[str, str] = {}
    ratios: dict[str, float] = {}
    for name, ours, theirs in _differing_numbers(comparison):
        # Two counts that are one apart always bear such a ratio.
        if (np.trunc(ours) == ours).all() and (np.trunc(theirs) == theirs).all():
            continue
        # Other estimates often move all their errors by one factor, which could be any ratio.
        if name == "se" and "coef" in comparison.differing - found.keys():
            continue
        known = dict(_ratios(sizes, np.size(r.get("coef", r[name]))))
        with np.errstate(all="ignore"):
            usable = np.isfinite(ours / theirs)
            seen = np.median(ours[usable] / theirs[usable]) if usable.any() else 1.0
        # With many rows, several of the ratios are within the tolerance of each other.
        nearest = sorted(known.items(), key=lambda each: abs(each[1] - seen))
        if formula := common_ratio(ours, theirs, nearest):
            found[name], ratios[formula] = formula, known[formula]
    by_ddof = all(ratios[formula] in _ddof_ratios(sizes, name) for name, formula in found.items())
    if found:
        yield Convention(
            "divisor",
            "with " + ", and ".join(f"{name} times {formula}" for name, formula in found.items()),
            "use R's divisor. numpy's var and std divide by N unless ddof=1; R's divide by N - 1."
            if by_ddof
            else "use the same correction for the sample size on both sides.",
            transform=lambda now: _with_wald_p(
                now.r, {name: now.r[name] * ratios[formula] for name, formula in found.items()}
            ),
        )


def _ratios(sizes: list[int], parameters: int) -> Iterator[tuple[str, float]]:
    yield from divisor_ratios(sizes, parameters)
    # Robust standard errors may carry the correction HC1, (N - 1) / (N - p).
    yield from divisor_ratios([n - 1 for n in sizes] if parameters > 1 else [], parameters - 1)


def _ddof_ratios(sizes: list[int], name: str) -> list[float]:
    """Return what ddof can do to a quantity. To a standard error it does only a square root."""
    is_error = name.partition("_")[0] == "se"
    return [x for formula, x in divisor_ratios(sizes) if "sqrt" in formula or not is_error]


def parameter_counts(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """Information criteria that count another number of parameters."""
    python, r = context.python, context.r
    if not all(isinstance(r.get(name), float) for name in ("loglik", "df", "aic", "bic")):
        return
    if not r["df"]:
        return
    price = {"df": 1.0, "aic": 2.0, "bic": (r["bic"] + 2 * r["loglik"]) / r["df"]}
    wrong = [n for n in price if n in comparison.differing and isinstance(python.get(n), float)]
    extra = np.round((python[wrong[0]] - r[wrong[0]]) / price[wrong[0]]) if wrong else 0
    if 0 < abs(extra) <= max(r["df"], 2):
        yield Convention(
            "parameterisation",
            f"when it counts {r['df'] + extra:.0f} parameters instead of {r['df']:.0f}",
            "count every estimated parameter, with intercepts and any dispersion, and no others.",
            transform=lambda now: {name: now.r[name] + extra * price[name] for name in wrong},
            last_resort=True,
        )


def other_counts(context: Context) -> Iterator[Convention]:
    """Other ideas of a regression's sample size, and of how far it is from infinite."""
    if not {"n", "df", "coef", "se", "loglik"} <= context.r.keys():
        return
    yield Convention(
        "default-option",
        "with p-values from Student's t, not from the normal distribution",
        "use the normal distribution; in statsmodels, leave out use_t=True.",
        transform=lambda now: {
            "p": 2 * stdtr(now.r["n"] - now.r["df"], -abs(now.r["coef"] / now.r["se"]))
        },
    )
    if isinstance(weights := context.options.get("weights"), str) and weights in context.data:
        used = context.data[weights].iloc[_fitted_rows(context)]
        yield Convention(
            "divisor",
            "with the sum of the weights as the sample size in BIC",
            "count rows in BIC; in statsmodels, pass var_weights instead of freq_weights.",
            transform=lambda now: {"bic": np.log(used.sum()) * now.r["df"] - 2 * now.r["loglik"]},
        )
        yield Convention(
            "rows-used",
            "when n counts the rows whose weight is zero",
            "drop those rows; they do not affect the fit.",
            transform=lambda now: {"n": len(used)},
        )


LOST_TAILS = Convention(
    "parameterisation",
    "with p computed as 1 - cdf, which has no digits below 1e-16",
    "use the survival function, as in 2 * norm.sf(abs(z)).",
    transform=lambda now: {"p": _subtracted(now.r["p"], now.python["p"])},
    rounding=True,
    last_resort=True,
)


def lost_tails(comparison: Comparison) -> Iterator[Convention]:
    """p-values that were subtracted from 1, which leaves nothing of the smallest."""
    if "p" in comparison.differing and not comparison.quantities["p"].problem:
        yield LOST_TAILS


def _subtracted(exact: Any, given: Any) -> Any:
    """Take the given p-values where a subtraction from 1 could have left them."""
    is_near = abs(given - exact) <= 2 * np.finfo(float).eps
    return exact + (given - exact) * (is_near & (1 - (1 - given) == given))


def permutations(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """The right numbers under the wrong labels."""
    for name, ours, theirs in _differing_numbers(comparison):
        value = context.r[name]
        if np.ndim(value) != 1 or len(theirs) != len(value) or name in comparison.answer.per_row:
            continue
        order = np.argsort(theirs)[np.argsort(np.argsort(ours))]
        moved = np.flatnonzero(order != np.arange(len(order)))
        if len(moved) and np.allclose(ours, theirs[order], rtol=1e-3, atol=0):
            labels = value.index
            alike = [
                each
                for each in comparison.differing & context.r.keys()
                if np.ndim(context.r[each]) and context.r[each].index.equals(labels)
            ]
            pairs = ", ".join(f"{labels[order[at]]} as {labels[at]}" for at in moved[:4])
            relabel = partial(lambda x, order: x.take(order).set_axis(x.index), order=order)
            yield Convention(
                "coding",
                f"under other labels: {pairs}",
                "label each value by the column that it belongs to. An array must be in R's order.",
                transform=partial(_applied, relabel, alike),
            )
            return


def reparameterisations(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """A quantity on another scale. Where that is the mark of another question, say so."""
    for name, ours, theirs in _differing_numbers(comparison):
        # Among counts, at 0, or by overflow, one formula or another would often fit.
        if not ((theirs != np.round(theirs)) & np.isfinite(ours) & (ours != 0)).any():
            continue
        fits = partial(_fits, ours, theirs)
        if name == "p" and (tails := [x for x in _OTHER_TAILS if fits(_OTHER_TAILS[x])]):
            fix = "test the same alternative hypothesis on both sides."
            transform = partial(_applied, _OTHER_TAILS[tails[0]], [name])
            yield Convention(
                "default-option", f"with a p that is {tails[0]}", fix, transform=transform
            )
        elif name in _SIGNED and fits(np.negative):
            yield Convention(
                "parameterisation" if "coef" in context.r else "reference-level",
                "with every effect in the other direction",
                "order the groups, and code the outcome, alike on both sides.",
                transform=partial(_reversed, comparison.differing),
                last_resort=True,
            )
        else:
            for formula in (x for x in _FORMULAS if fits(_FORMULAS[x][0])):
                function, undo = _FORMULAS[formula]
                text, fix = f"as {formula.format(name)}", f"for {name}, {undo}."
                transform = partial(_applied, function, [name])
                yield Convention("parameterisation", text, fix, transform=transform)


def _fits(ours: Floats, theirs: Floats, function: Callable[[Any], Any]) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.allclose(ours, function(theirs), rtol=1e-3, atol=0, equal_nan=True))


def _reversed(differing: set[str], context: Context) -> Values:
    values = {}
    for name in differing & context.r.keys() & {*_SIGNED, *_RATIOS}:
        value = 1 / context.r[name] if name in _RATIOS else -context.r[name]
        if name.endswith(("_int", "_ci")):  # The ends change places.
            last = value.ndim - 1
            value = value.iloc(axis=last)[::-1].set_axis(value.axes[last], axis=last)
        values[name] = value
    return values


def _differing_numbers(comparison: Comparison) -> Iterator[tuple[str, Floats, Floats]]:
    for name, each in comparison.quantities.items():
        if each.verdict != "differ" or each.quantity.bookkeeping or each.excess is None:
            continue
        (ours, our_texts), (theirs, their_texts) = cells(each.python), cells(each.r)
        numeric = our_texts is None and their_texts is None
        if numeric and ours.shape == theirs.shape == each.excess.shape:
            determined = each.excess >= 0
            yield name, ours[determined], theirs[determined]


def _with_wald_p(r: Values, changed: Values) -> Values:
    """Carry a change in the standard errors through to the p-values that come from them."""
    if (
        "se" not in changed
        or not {"coef", "p"} <= r.keys()
        or np.shape(r["p"]) != np.shape(r["se"])
    ):
        return changed
    return {**changed, "p": 2 * ndtr(-abs(changed.get("coef", r["coef"]) / changed["se"]))}


def _applied(function: Callable[[Any], Any], names: list[str], context: Context) -> Values:
    return {name: function(context.r[name]) for name in names}


def _fitted_rows(context: Context) -> Any:
    fitted = context.r.get("fitted")
    return slice(None) if fitted is None else (context.data.index + 1).isin(fitted.index)
