"""Generated factor models and structural equation models."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..multivariate.factors import in_some_layout
from ..problem import Awkward, Draw, Problem, with_missing

_INVARIANCE: tuple[list[str], ...] = (
    [],
    ["loadings"],
    ["loadings", "intercepts"],
    ["loadings", "intercepts", "residuals"],
)


def factor_problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw correlated factors, perhaps with a cross-loading, a covariance, groups or categories."""
    rng, n = draw.generator(), draw.integer(200, 500)
    # lavaan's time grows quickly with the model, and most problems drawn are well posed.
    sizes = [draw.integer(3, 4) for _ in range(draw.integer(1, 3 if awkward else 2))]
    factors, size = len(sizes), sum(sizes)
    loadings = np.repeat(np.eye(factors), sizes, axis=0) * rng.uniform(0.55, 0.85, (size, 1))
    if draw.flag():
        loadings[1] *= -1
    if factors > 1 and draw.flag():
        loadings[-1, 0] = 0.3
    if "near_separation" in awkward:
        loadings[0, 0] = 0.995
    latent = rng.normal(size=(n, factors)) * 0.8 + rng.normal(size=(n, 1)) * 0.6
    unique = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0.01))
    values = latent @ loadings.T + rng.standard_t(12, (n, size)) * unique
    names = np.array([f"x{i + 1}" for i in range(size)])
    lines = [
        f"f{j + 1} =~ {' + '.join(sorted(names[loadings[:, j] != 0], key=lambda x: int(x[1:])))}"
        for j in range(factors)
    ]
    if factors > 1 and draw.flag():
        values[:, [1, -2]] += 0.3 * rng.normal(size=(n, 1))
        lines.append(f"{names[1]} ~~ {names[-2]}")
    values = values * rng.uniform(0.7, 2, size) + rng.uniform(0, 5, size)
    data = pd.DataFrame(values.round(0 if "ties" in awkward else 3), columns=names)
    options: dict[str, Any] = {"model": "\n".join(lines), "std_lv": draw.flag()}
    options["estimator"] = draw.choice(["ML", "ML", "MLM", "MLR"])
    if "extreme_scales" in awkward:
        shift, factor = draw.choice([(2000, 1), (0, 300), (0, 0.003), (1e4, 100)])
        data["x2"] = shift + factor * data["x2"]
    if "collinearity" in awkward:
        data["x3"] = data["x1"] + data["x2"] + draw.choice([0, 0.3]) * rng.normal(size=n)
    if "missing" in awkward:
        data = with_missing(data, rng)
        if options["estimator"] != "MLM" and draw.flag():
            options["missing"] = "fiml"
    if draw.integer(0, 2) == 2 or "rare_levels" in awkward:
        smaller = 25 if "rare_levels" in awkward else n // 2
        data["site"] = np.where(rng.permutation(n) < smaller, "urban", "rural")
        options |= {"group": "site", "group_equal": draw.choice(_INVARIANCE)}
    if draw.integer(0, 2) == 2:
        kept = {k: v for k, v in options.items() if k not in ("estimator", "missing")}
        options = kept | _cut(draw, awkward, data, rng)
        if options.get("group_equal"):
            options["group_equal"] = [*options["group_equal"], "thresholds"]
        if {"rare_levels", "collinearity"} & set(awkward):
            options = {k: v for k, v in options.items() if not k.startswith("group")}
    return Problem(data, options)


def _cut(
    draw: Draw, awkward: Collection[Awkward], data: pd.DataFrame, rng: np.random.Generator
) -> dict[str, Any]:
    """Cut the indicators, or all but one, into categories. Return the options that say so."""
    names = [name for name in data if name.startswith("x")]
    names = names if draw.flag() else [name for name in names if name != "x2"]
    categories = draw.choice([[2], [5], [2, 3, 4, 5]])
    for name in names:
        count = rng.choice(categories)
        shares = (np.arange(1, count) + rng.uniform(-0.3, 0.3, count - 1)) / count
        if "rare_levels" in awkward and name == "x1":
            shares[0] = 0.012
        ranks = data[name].rank(pct=True, method="first")
        data[name] = (1.0 + np.digitize(ranks, shares)) * (ranks * 0 + 1)
    options = {"ordered": names, **draw.some(parameterization=["theta"])}
    return options | (draw.some(missing=["pairwise"]) if "missing" in awkward else {})


def path_problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw mediation from two predictors, through and to variables that may be factors."""
    rng, n = draw.generator(), draw.integer(150, 400)
    u = rng.normal(size=n)
    w = 0.4 * u + rng.normal(size=n) * (0.05 if "collinearity" in awkward else 1)
    m = rng.uniform(0.3, 0.7) * u + 0.2 * w + rng.standard_t(10, n)
    y = rng.uniform(0.3, 0.6) * m + rng.uniform(-0.3, 0.3) * u + rng.standard_t(10, n)
    columns, lines = {"u": u, "w": w}, []
    for name, values in ("m", m), ("y", y):
        if draw.flag():
            items = [f"{name}{k}" for k in (1, 2, 3)]
            columns |= {x: rng.uniform(0.7, 1.3) * values + rng.normal(size=n) * 0.8 for x in items}
            lines.append(f"{name} =~ {' + '.join(items)}")
        else:
            columns[name] = values
    lines += ["m ~ a*u + d*w", "y ~ b*m + c*u"]
    if draw.flag():
        columns["z"] = 0.4 * m + 0.2 * y + rng.normal(size=n)
        lines.append("z ~ m")
    if draw.flag():
        lines += ["indirect := a*b", "total := indirect + c", "ratio := indirect / a^2"]
    if draw.integer(0, 3) == 3:
        lines.append(draw.choice(["a == 2*d", "a + d == 0.7", "d == 0.2"]))
    data = pd.DataFrame(columns) + rng.uniform(0, 5, len(columns))
    data = data.round(0 if "ties" in awkward else 3)
    options = {"model": "\n".join(lines), **draw.some(estimator=["MLM", "MLR"], fixed_x=[False])}
    if "extreme_scales" in awkward:
        shift, factor = draw.choice([(2000, 1), (0, 300), (0, 0.003), (50, 15)])
        data[["u", "w"]] = shift + factor * data[["u", "w"]]
    if "missing" in awkward:
        data = with_missing(data, rng)
        if options.get("estimator") != "MLM":
            options |= draw.some(missing=["fiml"])
    if draw.integer(0, 3) == 3 or "rare_levels" in awkward:
        smaller = 30 if "rare_levels" in awkward else n // 2
        data["site"] = np.where(rng.permutation(n) < smaller, "urban", "rural")
        options |= {"group": "site", **draw.some(group_equal=[["regressions", "loadings"]])}
    return Problem(data, options)


def as_matrix(draw: Draw, problem: Problem) -> Problem:
    """Replace the rows by their covariances or correlations, and drop what needs rows."""
    rows = problem.data.select_dtypes("number").dropna()
    kept = {k: v for k, v in problem.options.items() if k in ("model", "std_lv", "fixed_x")}
    matrix = rows.cov() if draw.flag() else rows.corr()
    return Problem(in_some_layout(draw, matrix), {**kept, "n_obs": len(rows)})
