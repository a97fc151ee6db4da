"""Write R's splines and ``C()`` for patsy, whose own have other bases or other levels."""

import pandas as pd

from ..methods.core.formula.evaluation import Evaluator
from ..methods.core.formula.splines import FUNCTIONS, spline_knots
from ..methods.core.formula.syntax import Node
from ..methods.core.formula.values import Arguments
from ..methods.core.rtypes.columns import as_factor
from ..methods.core.rtypes.vectors import Factor
from .script import Script, column, literal

SPLINES = ("ns", "bs", "splines::ns", "splines::bs")


def spline_arguments(script: Script, node: Node) -> Arguments:
    """Match a spline's arguments, to be evaluated on all rows as R does."""
    parameters = FUNCTIONS[node.value[-2:]][0].split()
    return Arguments(node, parameters, Evaluator(script.given).evaluate, {})


def write_spline(script: Script, call: Arguments, values: str) -> tuple[str, int]:
    """Define a spline before any row is dropped. Return its name and its number of columns."""
    natural, name = call.node.value.endswith("ns"), f"spline_{len(script.lines) + 1}_"
    x, first = call.numbers("x"), int(not call.flag("intercept"))
    order = 4 if natural else int(call.number("degree", 3)) + 1
    knots = spline_knots(call, x, order, fewest=(2 if natural else order) - first)
    if natural and ((x < knots[0]) | (x > knots[-1])).any():
        script.refuse(f"values outside the Boundary.knots of {call.node.label}")
    ends = (f"({values}).min()", f"({values}).max()")
    low, high = map(literal, knots[[0, -1]]) if "Boundary.knots" in call else ends
    lines = [
        "import numpy as np",
        "from scipy.interpolate import BSpline",
        f"knots = np.r_[[{low}] * {order}, {literal(knots[order:-order])}, [{high}] * {order}]",
        f"basis = np.eye(len(knots) - {order})[:, {first}:]",
    ]
    if natural:
        lines += [
            "curvature = BSpline(knots, basis, 3)(knots[[0, -1]], 2).T + 0.0",
            "basis = basis @ np.linalg.qr(curvature, 'complete').Q[:, 2:]",
        ]
    script.lines[:0] = [*lines, f"{name} = BSpline(knots, basis, {order - 1})"]
    return name, len(knots) - order - first - 2 * natural


def write_contrasts(
    script: Script, node: Node, name: str, used: pd.Series
) -> tuple[str, list[str]]:
    """Define the contrasts of ``C()`` on a column. Return their name and R's suffixes."""
    factor = Evaluator(script.given).variable(node)
    assert isinstance(factor, Factor)
    assert factor.contrasts
    if used.nunique() < len(factor.levels):
        script.refuse(f"{node.label} with a level that no row has")
    # patsy has text in Python's order.
    places = as_factor(script.data[name].dropna().drop_duplicates().sort_values()).cat.codes
    rows = [[each[place] for each in factor.contrasts["columns"]] for place in places]
    suffixes = [f"[{number}]" for number in range(len(rows[0]))]
    variable = f"contrasts_{len(script.lines) + 1}_"
    made = f"patsy.ContrastMatrix({literal(rows)}, {literal(suffixes)})"
    script.add("import patsy", f"{variable} = {made}")
    return variable, factor.contrasts["names"]


def on_own_columns(script: Script, code: str) -> str:
    """Rewrite code so that it runs before any stand-in column exists."""
    for stand_in, name in script.renamed.items():
        code = code.replace(str(column(stand_in)), str(column(name)))
    return code
