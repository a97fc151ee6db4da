"""Attack the comparator: corrupt one cell of a right answer, and the case must not agree.

The smallest faults here restate docs/verdicts.md. They use none of the harness's scales.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity.harness import Case, check, run_case
from rparity.harness.catalogue import all_methods, find_method
from rparity.harness.compare.sides import Judge
from rparity.harness.model.tolerance import Tolerance
from rparity.harness.strategies import problems
from rparity.methods import InputError

METHODS = [method.name for method in all_methods()]
SAMPLED = ("grm_bayes", "grm_invariance", "grm_change")
P_VALUE = re.compile(r"\b(p|p_defined|pvalue|comparison|normality_\w+)\b")
ERRORS = {
    **dict.fromkeys(("coef", "std_lv", "wald_ci", "profile_ci", "estimate", "conf_int"), "se"),
    **{name: f"se_{name}" for name in ("theta", "discrimination", "thresholds", "defined")},
}
STANDARDISED = re.compile(
    r"loadings|communality|uniquenesses|phi|structure|weights?|std_all|fit|mi|scores?|fitted|"
    r"residuals|predictions|intercepts|statistic|z|tests|zph|lr|groups|hosmer_lemeshow|delta|"
    r"\w+_counts|apparent|corrected|cross_validated|checked_importance|congruence|"
    r"ss_loadings|se_std_all|cfa_loadings|threshold|rotation"
)


def smallest_fault(name, label, value, values):
    """Twice what the docs promise to find in other code. ``label`` is a row and a column."""
    size, row = abs(value), label[0]

    def beside(other):
        other = values.get(other, 0.0)
        if np.ndim(other) == 2 and np.shape(other) == np.shape(values[name]):
            return other.iloc[
                values[name].index.get_loc(row), values[name].columns.get_loc(label[1])
            ]
        return other.get(row, 0.0) if np.ndim(other) == 1 else np.max(np.asarray(other))

    if name == "posterior":
        margins = {"mean": 1, "sd": 1, "lower": 2.96, "upper": 2.96}
        return 2 * 0.5 * margins.get(label[1], np.inf) * values[name].loc[row, "sd"]
    if is_p(name, label):
        return max(0.01 * size * (1 - np.log(max(size, 1e-300))), 2e-15 * (size < 1e-13), 1e-299)
    if name in ERRORS:
        size = max(size, beside(ERRORS[name])) * (3 if name.endswith(("_ci", "conf_int")) else 1)
    elif "_ratio" in name or name == "baseline_hazard":
        se = beside("se") if "_ratio" in name else 0
        size *= 1 + abs(np.log(size or 1)) + 5 * se
    elif name == "optimism":
        size = max(size, abs(beside("apparent")), 1)
    elif name == "wald":
        size = 4 * max(size, 1)
    elif name == "epc":
        size = max(size, size / np.sqrt(max(beside("mi"), 1e-300)))
    elif name == "scores" and "std_all" in values:
        size = max(size, values[name][label[1]].std())
    elif name == "mean_deviation" or label[1] == "deviation":
        size = max(size, 100)
    elif STANDARDISED.fullmatch(name):
        size = max(size, 1)
    elif name in ("values", "predicted"):
        size = max(size, 1e-8 * np.max(values["values"]))
    # Closed forms are held to 9 digits of a scale, such as 1 for a rate.
    return max(2e-4 * size, 2e-9 * (size < 1e-12))


def is_p(name, label):
    return bool(P_VALUE.search(f"{name} {label[-1] if name != 'coef' else ''}"))


def corruptions(values, smallest, rng):
    """Yield a quantity's name, its corrupted value, and what was done, without end."""
    names = [name for name, value in values.items() if np.size(value)]
    while True:
        name = rng.choice(names)
        value = values[name]
        grid = np.array(value, dtype=object).reshape(
            np.shape(value)[0] if np.ndim(value) else 1, -1
        )
        (i, other), j = rng.integers(len(grid), size=2), rng.integers(grid.shape[1])
        label = tuple(
            axis[at] for axis, at in zip(getattr(value, "axes", [[""]]), (i, j), strict=False)
        )
        label = label if len(label) == 2 else (label[0], label[0])
        old, kind = grid[i, j], rng.choice(["scale", "least", "sign", "swap", "p"])
        if not all(isinstance(x, float) and np.isfinite(x) for x in (old, grid[other, j])):
            continue
        with np.errstate(all="ignore"):
            least = smallest(name, label, old, values)
        if kind == "p" and is_p(name, label) and abs(old - 0.05) > 1e-12:
            grid[i, j], least = 0.05 + (1e-9 if old < 0.05 else -1e-9), 0
        elif kind == "scale":
            grid[i, j] *= 1 + rng.choice([-1, 1]) * 10 ** rng.uniform(-4, 1)
        elif kind == "least" and old and np.isfinite(least):
            grid[i, j] += rng.choice([-1.01, 1.01]) * least
        elif kind == "sign":
            grid[i, j] = -old
        elif kind == "swap":
            grid[[i, other], j] = grid[[other, i], j]
        if abs(grid[i, j] - old) > least:
            yield name, like(value, grid), f"{kind} of {name}{label}: {old!r} to {grid[i, j]!r}"


def like(value, grid):
    if np.ndim(value) == 2:
        return pd.DataFrame(grid, value.index, value.columns).infer_objects()
    return (
        pd.Series(grid[:, 0], value.index).infer_objects() if np.ndim(value) else float(grid[0, 0])
    )


def in_mixed_units(data, rng):
    measured = [name for name in data.select_dtypes("float") if (data[name] % 1 > 0).any()]
    units = np.resize(rng.permutation([1e-4, 1.0, 1e5]), len(measured))
    return data.assign(**{name: data[name] * x for name, x in zip(measured, units, strict=True)})


def attack_method(name, data_sets, each, monkeypatch):
    """Return the corruptions that were tried, and those that agreed."""
    tried, missed, seen, against = [], [], [], Judge.against
    margin = {"posterior": Tolerance(0, margin=0.5)} if name in SAMPLED else {}

    def noting(judge, answer):
        seen.append((judge, answer))
        return against(judge, answer)

    def right_answer(problem, data):
        seen.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Judge, "against", noting)
            try:
                run_case(
                    Case(name, name, data, problem.options, tolerance=margin), find_causes=False
                )
            except InputError:
                return None
        if seen and not find_method(name).has_native:
            # A library's defaults need not be R's, so R's own values stand for the right answer.
            judge, answer = seen[0]
            rows = pd.RangeIndex(1, len(data) + 1)
            seen[0] = replace(judge, python=answer.values, data_index=rows), answer
        return seen[0] if seen and against(*seen[0]).verdict == "agree" else None

    @settings(max_examples=4 * data_sets)
    @given(problems(name), st.integers(0, 2**32))
    def run(problem, seed):
        if len(tried) >= data_sets * each:
            return
        rng = np.random.default_rng(seed)
        found = name not in SAMPLED and right_answer(problem, in_mixed_units(problem.data, rng))
        if not (found := found or right_answer(problem, problem.data)):
            return
        judge, answer = found
        # Other code has the wider tolerances. An alignment needs the other quantities too.
        lax = replace(judge, standard=replace(judge.standard, native=False), python_may_omit=True)
        rest = judge.python if judge.method.align else {}
        attacks = corruptions(judge.python, smallest_fault, rng)
        for _, (quantity, value, text) in zip(range(each), attacks, strict=False):
            tried.append(text)
            if replace(lax, python={**rest, quantity: value}).against(answer).verdict == "agree":
                missed.append(text)

    run()
    return tried, missed


def own_analysis(data):
    centred = data.price - data.price.mean()
    tails = np.exp(-(data.dose.iloc[:6].rank().to_numpy() ** 3))
    return {
        "table": data.iloc[:8].assign(p=[0.0499999999, 0.050000001, *tails]),
        "mixed": pd.Series({"total": data.price.sum(), "dose": data.dose.mean(), "p": 1e-80}),
        "p": pd.Series([0.4, *tails]),
        "running": data.dose.cumsum(),
        "first": data.dose.iloc[0],
        "zero": centred.mean(),
    }


OWN_R = """function(data) {
  tails <- exp(-rank(data$dose[1:6])^3)
  list(table = cbind(data[1:8, ], p = c(0.0499999999, 0.050000001, tails)),
       mixed = c(total = sum(data$price), dose = mean(data$dose), p = 1e-80), p = c(0.4, tails),
       running = cumsum(data$dose), first = data$dose[1],
       zero = mean(data$price - mean(data$price)))
}"""


def own_smallest_fault(name, label, value, values):
    if name == "zero":
        return 1e-10 * values["table"].price.max()
    return 0.99 if label[1] in ("id", "visits") else 2e-6 * abs(value)


def attack_own_functions(seed, count, recording):
    """The whole pipeline runs, on a recording, so that no rerun of R can excuse a fault unseen."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "id": 943476591900.0 + np.arange(30),
            "price": rng.lognormal(15, 1, 30),
            "dose": rng.lognormal(-25, 1, 30),
            "visits": rng.poisson(3, 30).astype(float),
        }
    )
    right = check(data=data, python=own_analysis, r=OWN_R, mode="record", recording=recording)
    right.assert_ok()
    values, missed = own_analysis(data), []
    attacks = corruptions(values, own_smallest_fault, rng)
    for _, (name, value, text) in zip(range(count), attacks, strict=False):
        if name == "table" and text.startswith(("scale", "least")):
            value = value.assign(id=value.id.round())
        case = replace(right.case, python={**values, name: value})
        if run_case(case, "replay", find_causes=False).verdict != "differ":
            missed.append(text)
    return missed


@pytest.mark.parametrize("name", ["poisson", "kmeans", "pca", "ttest"])
def test_no_corruption_of_a_method_agrees(name, monkeypatch):
    tried, missed = attack_method(name, 1, 40, monkeypatch)
    assert not missed, "\n".join(missed[:8])
    assert len(tried) == 40


def test_no_corruption_of_own_functions_agrees(tmp_path):
    assert attack_own_functions(0, 30, tmp_path / "r.json") == []


@pytest.mark.sweep
@pytest.mark.parametrize("name", METHODS)
def test_none_of_500_corruptions_of_any_method_agrees(name, monkeypatch):
    data_sets = 1 if name in SAMPLED else 2
    tried, missed = attack_method(name, data_sets, 500 // data_sets, monkeypatch)
    assert not missed, "\n".join(missed[:8])
    assert len(tried) == 500


@pytest.mark.sweep
@pytest.mark.parametrize("seed", [1, 2])
def test_none_of_500_corruptions_of_own_functions_agrees(seed, tmp_path):
    assert attack_own_functions(seed, 500, tmp_path / "r.json") == []
