"""Each library, at its defaults on generated problems, agrees with R when asked the same question.

``EXAMPLES=60 pytest tests/adapters/test_described.py -k lmer -s`` prints the tally of a longer run.
"""

import inspect
import os
import warnings
from collections import Counter

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import HealthCheck, given, reject, settings
from scipy import stats

from rparity.adapters import Unsupported, all_adapters
from rparity.harness import watch
from rparity.harness.strategies import problems

# Their default is a penalty, which nobody means and which must differ: see regression/test_glm.py.
PENALISED = {("scikit-learn", "logistic"), ("scikit-learn", "poisson")}
# Its default tol leaves under 3 digits: see multivariate/test_captured_multivariate.py.
STOPS_EARLY = {("scikit-learn", "efa")}
PAIRS = [
    pytest.param(
        adapter,
        entry.method,
        id=f"{adapter.name}-{entry.method}",
        marks=[pytest.mark.lifelines] * (adapter.name == "lifelines")
        + [pytest.mark.sweep] * (adapter.name == "semopy"),
    )
    for adapter in all_adapters()
    for entry in adapter.entries
    if entry.write
    and (adapter.name, entry.method) not in PENALISED | STOPS_EARLY
    and any(x.describe or x.calls for x in adapter.entries if x.method == entry.method)
]


def _quantreg_stops_early(problem):
    """By itself, and with no look at R: its default fit is not the one that it goes on to."""
    model, tau = smf.quantreg(problem.options["formula"], problem.data), problem.options["tau"]
    with warnings.catch_warnings(action="ignore"):
        usual, further = model.fit(tau), model.fit(tau, p_tol=1e-10, max_iter=20_000)
    return ((usual.params - further.params).abs() > 5e-4 * further.bse).any()


def _semopy_stops_early(problem):
    """By itself again: its default ftol often leaves errors or p-values under three digits."""
    import semopy

    lines = problem.options["model"].splitlines()
    model = semopy.Model("\n".join(line for line in lines if "~" in line))
    tables = []
    for options in ({}, {"ftol": 1e-14}):
        with warnings.catch_warnings(action="ignore"):
            model.fit(problem.data, options=options)
            tables.append(model.inspect().query("`Std. Err` != '-'")[["Estimate", "Std. Err"]])
    (b, se), (best, best_se) = (each.to_numpy(dtype=float).T for each in tables)
    z = abs(best / best_se)
    # Nine tenths of what is negligible: in an estimate, in its error, and in its p-value.
    gaps = (b - best) / best_se / 10, se / best_se - 1, (abs(b / se) - z) / (z + z.clip(min=1))
    return max(abs(each).max() for each in gaps) > 9e-4


# Problems on which a library is known to be at fault. survival/test_coxph_fits.py names each fault.
KNOWN_FAULTS = {
    # Three indicators leave no degrees of freedom, and its RMSEA divides by them.
    ("semopy", "cfa"): lambda problem: "x4" not in problem.data or _semopy_stops_early(problem),
    ("semopy", "sem"): _semopy_stops_early,
    # A random start may end at a poor optimum: see multivariate/test_captured_multivariate.py.
    ("scikit-learn", "kmeans"): lambda problem: "seed" in problem.options,
    ("statsmodels", "zeroinfl"): lambda problem: problem.options.get("dist") == "poisson",
    # Its p is 1 - cdf, which loses a digit for each zero after the point.
    ("statsmodels", "chisq"): lambda problem: (
        stats.chi2_contingency(pd.crosstab(problem.data.a, problem.data.b), False).pvalue < 1e-6
    ),
    ("statsmodels", "quantreg"): _quantreg_stops_early,
    ("statsmodels", "coxph"): lambda problem: "cluster" in problem.options,
    ("lifelines", "coxph"): lambda problem: (
        "entry" in problem.data or problem.options.keys() & {"cluster", "weights"}
    ),
}


def outcomes(adapter, method, examples):
    """Run the library's script under a watch, and count how its calls come out."""
    counts, wrong = Counter(), []
    run = adapter.run[method]
    known = inspect.signature(run).parameters
    at_fault = KNOWN_FAULTS.get((adapter.name, method), lambda problem: False)

    @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
    @given(problems(method).filter(lambda problem: not at_fault(problem)))
    def one(problem):
        options = {name: value for name, value in problem.options.items() if name in known}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                script = run(problem.data.copy(), **options).call
            except Unsupported:
                reject()
            with watch() as found:
                exec(compile(script, "analysis.py", "exec"), {"data": problem.data})
        counts["unchecked"] += len(found.unchecked_calls)
        for report in found.reports:
            counts[report.severity or report.verdict] += 1
            wrong.extend([] if report.ok else [f"{problem}\n{report}"])

    one()
    print(adapter.name, method, dict(+counts))
    return counts, wrong


def assert_nearly_all_pass(counts, wrong):
    passed = counts["agree"] + counts["negligible"]
    assert passed, counts
    assert len(wrong) <= 0.01 * (passed + len(wrong)), "\n\n".join(wrong[:3])


@pytest.mark.parametrize(("adapter", "method"), PAIRS)
def test_a_few_problems_agree(adapter, method):
    assert_nearly_all_pass(*outcomes(adapter, method, int(os.environ.get("EXAMPLES", 3))))


@pytest.mark.sweep
@pytest.mark.parametrize(("adapter", "method"), PAIRS)
def test_at_least_99_in_100_agree_or_differ_negligibly(adapter, method):
    assert_nearly_all_pass(*outcomes(adapter, method, 200))
