"""The functions of numbers that a formula may call."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from .. import limits
from ..arrays import Floats
from ..rtypes.columns import row_name
from ..rtypes.vectors import Numbers
from .operators import sequence
from .polynomials import Polynomials
from .values import Arguments, Function, Matrix, as_numbers, common_length, scalar

_HIGHEST_DEGREE = 25
_ELEMENTWISE: dict[str, Callable[[Floats], Floats]] = {
    **{name: getattr(np, name) for name in ("log1p", "log2", "log10", "exp", "expm1", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc")},
    "ceiling": np.ceil,
    "plogis": lambda x: 1 / (1 + np.exp(-x)),
    "qlogis": lambda p: np.log(p / (1 - p)),
}


def _mean(values: Floats) -> float:
    # R sums in extended precision, and a comparison with the mean can turn on the last bit.
    return float(values.sum(dtype=np.longdouble) / len(values))


def _variance(values: Floats) -> float:
    return float(np.square(values - _mean(values)).sum() / np.float64(len(values) - 1))


_SUMMARIES: dict[str, Callable[[Floats], float]] = {
    "mean": _mean,
    "median": lambda values: float(np.median(values)),
    "var": _variance,
    "sd": lambda values: _variance(values) ** 0.5,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
}


def _observed(call: Arguments) -> Floats:
    values = call.numbers("x")
    missing = np.isnan(values)
    if missing.all():
        raise call["x"].error(f"{call['x'].label} has no values.")
    if missing.any() and not call.flag("na.rm"):
        raise call.node.error(f"{call['x'].label} has missing values. Add na.rm = TRUE.")
    return values[~missing]


def _elementwise(function: Callable[[Floats], Floats]) -> Function:
    return "x", lambda call: Numbers(function(call.numbers("x")))


def _summary(function: Callable[[Floats], float]) -> Function:
    return "x * na.rm", lambda call: call.remember(lambda: scalar(function(_observed(call))))


def _parallel(strict: np.ufunc, lenient: np.ufunc) -> Function:
    def extreme(call: Arguments) -> Numbers:
        columns = call.all_numbers()
        common_length(columns, call.node)
        values = reduce(lenient if call.flag("na.rm") else strict, (c.values for c in columns))
        return Numbers(values, "double" if any(c.kind == "double" for c in columns) else "integer")

    return "... na.rm", extreme


def _log(call: Arguments) -> Numbers:
    x, base = call.numbers("x"), call.number("base", np.e)
    exact = {np.e: np.log, 2.0: np.log2, 10.0: np.log10}.get(base)
    return Numbers(exact(x) if exact else np.log(x) / np.log(base))


def _round(call: Arguments) -> Numbers:
    x, digits = call.numbers("x"), call.number("digits", 0)
    if digits not in range(-15, 16):
        raise call["digits"].error("digits must be a whole number from -15 to 15.")
    if digits == 0:
        return Numbers(np.rint(x))
    # R takes the nearer of the two candidates as doubles, and the even one at a tie.
    power = 10.0**digits
    below = np.floor(x * power)
    down, up = below / power, np.ceil(x * power) / power
    take_down = (x - down < up - x) | ((x - down == up - x) & (below % 2 == 0))
    return Numbers(np.where(take_down, down, up))


def _quantile(call: Arguments) -> Numbers:
    probs = call.numbers("probs") if "probs" in call else np.linspace(0, 1, 5)
    if not ((probs >= 0) & (probs <= 1)).all():
        raise call["probs"].error("probabilities lie between 0 and 1.")
    return Numbers(sample_quantiles(_observed(call), probs))


def sample_quantiles(values: Floats, probs: Floats) -> Floats:
    """Return Hyndman and Fan's type 7. numpy's rounds otherwise, which moves values over a cut."""
    values = np.sort(values)
    place = 1 + (len(values) - 1) * probs
    low, high = values[np.floor(place).astype(int) - 1], values[np.ceil(place).astype(int) - 1]
    fraction = place - np.floor(place)
    return np.where(low == high, low, (1 - fraction) * low + fraction * high)


def _seq(call: Arguments) -> Numbers:
    first, last = call.number("from"), call.number("to")
    return sequence(call.node, first, last, call.number("by", 1 if last >= first else -1))


def _scale(call: Arguments) -> Numbers:
    x = call.numbers("x")

    def setting(name: str, estimate: float, neutral: float) -> float:
        if name in call and as_numbers(call.vector(name), call[name]).kind != "logical":
            return call.number(name)
        return estimate if call.flag(name, True) else neutral

    def measure() -> tuple[float, float]:
        observed = x[~np.isnan(x)]
        centre = setting("center", _mean(observed), 0.0)
        spread = np.sqrt(np.square(observed - centre).sum() / max(len(observed) - 1, 1))
        spread = setting("scale", float(spread), 1.0)
        if not 0 < abs(spread) < np.inf:
            raise call["x"].error(f"{call['x'].label} is constant or infinite, so has no scale.")
        return centre, spread

    centre, spread = call.remember(measure)
    return Numbers((x - centre) / spread)


def check_cells(call: Arguments, rows: int, columns: int) -> None:
    """Refuse a value that would exhaust the memory."""
    what = f"{call.node.value}() would have {{}} cells"
    limits.check_limit(rows * columns, limits.MATRIX_CELLS, what, "Give it fewer columns.")


def _poly(call: Arguments) -> Matrix:
    x = call.numbers("x")
    if "degree" in call and len(call.numbers("degree")) > 1:
        raise call.node.error("poly() of several variables is not supported. Cross their terms.")
    degree = call.number("degree", 1)
    if degree not in range(1, _HIGHEST_DEGREE + 1):
        raise call["degree"].error(f"the degree is a whole number from 1 to {_HIGHEST_DEGREE}.")
    powers = np.arange(1, int(degree) + 1)
    check_cells(call, len(x), len(powers))

    def fit() -> Polynomials:
        if not np.isfinite(x).all():
            raise call.node.error(
                "poly() takes no missing or infinite values, as in R, and "
                + row_name(int(np.argmin(np.isfinite(x))))
                + " has one. "
                "Drop such rows first, or add raw = TRUE."
            )
        if degree >= len(np.unique(x)):
            raise call.node.error(f"poly() of degree {degree:g} needs more distinct values.")
        return Polynomials.over(x, int(degree))

    values = x[:, None] ** powers if call.flag("raw") else call.remember(fit).at(x)
    return Matrix(values, tuple(map(str, powers)))


def _cbind(call: Arguments) -> Matrix:
    columns = call.all_numbers()
    length = common_length(columns, call.node)
    check_cells(call, length, len(columns))
    names = [tag or (child.value if child.kind == "name" else "") for tag, child in call.rest]
    values = np.column_stack([np.broadcast_to(each.values, length) for each in columns])
    return Matrix(values, tuple(names if any(names) else map(str, range(1, len(names) + 1))))


def _pair(call: Arguments) -> Matrix:
    x, y = call.numbers("x"), call.numbers("y")
    if len(x) != len(y):
        raise call.node.error("Pair() takes two columns.")
    return Matrix(np.column_stack([x, y]), ("x", "y"))


FUNCTIONS: dict[str, Function] = {
    **{name: _elementwise(function) for name, function in _ELEMENTWISE.items()},
    **{name: _summary(function) for name, function in _SUMMARIES.items()},
    "log": ("x base", _log),
    "round": ("x digits", _round),
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "quantile": ("x probs na.rm", lambda call: call.remember(lambda: _quantile(call))),
    "seq": ("from to by", _seq),
    "scale": ("x center scale", _scale),
    "poly": ("x degree * raw", _poly),
    "cbind": ("...", _cbind),
    "Pair": ("x y", _pair),
    "offset": ("object", lambda call: Numbers(call.numbers("object"))),
}
