"""Rewrite a drawn problem with a subset, a spline and contrasts."""

import re

import numpy as np
import pandas as pd

from .problem import Draw, Problem

_SUBSETS = ('wave %in% c("a", "b")', 'wave != "c"', '!(is.na(wave) | wave == "c")')
_TERMS = {
    "x1": ("x1", "ns(x1, df = 2)", "ns(x1, 3)", "bs(x1, degree = 2)"),
    "g": ("g", "C(g, sum)", "C(g, helmert)", "C(g, base = 2)"),
}


def with_formula_features(draw: Draw, problem: Problem) -> Problem:
    """The subset leaves out rows that are added for it, so the problem stays well posed."""
    options = dict(problem.options)
    if (formula := options.pop("formula", None)) is None:
        return problem
    for name, terms in _TERMS.items():
        if name in problem.data and "x1" in problem.data and name not in repr([*options.values()]):
            formula = re.sub(rf"(?<=[~+] ){name}(?= [+|]|$)", draw.choice(terms), formula, count=1)
    data, rng = problem.data.reset_index(drop=True), draw.generator()
    places = np.sort(rng.choice(len(data), len(data) // 3 + 1, replace=False))
    others = pd.DataFrame(
        {name: x.iloc[rng.permutation(places)].set_axis(places) for name, x in data.items()}
    )
    kept = data.assign(wave=rng.choice(["a", "b"], len(data)))
    others["wave"] = pd.Series("c", places).mask(rng.random(len(places)) < 0.2)
    data = pd.concat([kept, others]).sort_index(kind="stable").reset_index(drop=True)
    return Problem(data, {"formula": formula, **options, "subset": draw.choice(_SUBSETS)})
