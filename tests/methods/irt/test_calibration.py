"""Simulations: intervals cover, drift is found, and right samplers raise no alarm.

``pytest -m sweep -s tests/methods/items/test_calibration.py`` prints the figures.
"""

import numpy as np
import pandas as pd
import pytest

from rparity.harness.compare.posterior import judge_posterior
from rparity.methods import grm_bayes, grm_change, grm_invariance
from rparity.methods.irt.summary import summarise

pytestmark = [
    pytest.mark.sweep,
    pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning"),
]

REPLICATES, PEOPLE = 200, 250
SLOPES = np.array([1.3, 1.5, 1.8, 1.4, 2.0, 1.6])
THRESHOLDS = np.array([-0.5, 0.7]) + np.linspace(-0.3, 0.3, 6)[:, None]
BEFORE, AFTER = ([f"i{j}_{time}" for j in range(1, 7)] for time in (1, 2))
SHORT = {"draws": 400, "warmup": 60, "chains": 1, "jobs": 1}
ITEMS = {f"a[{name}]": a for name, a in zip(BEFORE, SLOPES, strict=True)} | {
    f"b[{BEFORE[j]},{k + 1}]": b for (j, k), b in np.ndenumerate(THRESHOLDS)
}


def covered(fit, truth):
    rows, values = fit.posterior.loc[list(truth)], pd.Series(truth)
    return (rows["lower"] < values) & (values < rows["upper"])


def assert_near_95(name, replicates):
    hits = pd.DataFrame(replicates)
    kinds = hits.mean().groupby(lambda label: label.partition("[")[0]).mean()
    print(f"\n{name}: {hits.mean(axis=None):.3f} in all;", kinds.round(3).to_dict())
    assert 0.93 < hits.mean(axis=None) < 0.97
    assert kinds.between(0.895, 0.995).all()


def residuals(rng):
    first, fresh = rng.normal(size=(2, PEOPLE))
    return first, 1.2 * (0.6 * first + 0.8 * fresh)


def test_intervals_cover_at_one_occasion(answers):
    hits = []
    for seed in range(REPLICATES):
        rng = np.random.default_rng(seed)
        x, g = rng.normal(size=PEOPLE), rng.choice(["a", "b"], PEOPLE)
        trait = 0.4 * x - 0.3 * (g == "b") + rng.normal(size=PEOPLE)
        data = answers(rng, trait, SLOPES, THRESHOLDS, "_1").assign(x=x, g=g)
        fit = grm_bayes(data, formula="~ x + g", seed=seed, **SHORT)
        hits.append(covered(fit, ITEMS | {"coef[x]": 0.4, "coef[gb]": -0.3}))
    assert_near_95("grm_bayes", hits)


def test_intervals_cover_in_the_three_models_of_change(answers):
    hits = []
    for seed in range(REPLICATES + 1):
        rng, model = np.random.default_rng(seed), seed % 3 + 1
        (x, later), (first, second) = rng.normal(size=(2, PEOPLE)), residuals(rng)
        one, two, truth = {
            1: (0.4 * x, 0.1 * x, {"change[x]": -0.3}),
            2: (0.2 * (x - later), 0.2 * (later - x), {"change[x]": 0.4}),
            3: (0.4 * x, 0.3 * later, {"baseline[x]": 0.4, "followup[later]": 0.3}),
        }[model]
        before = answers(rng, one + first, SLOPES, THRESHOLDS, "_1")
        after = answers(rng, two + 0.2 + second, SLOPES, THRESHOLDS, "_2")
        options = {"items": BEFORE, "followup": AFTER, "formula": "~ x", "model": model}
        options |= {"followup_formula": "~ later"} if model > 1 else {}
        fit = grm_change(before.join(after).assign(x=x, later=later), seed=seed, **options, **SHORT)
        row = covered(fit, ITEMS | {"sd_followup": 1.2, "correlation": 0.6})
        hits.append({**row, "effect": covered(fit, truth).mean()})
    assert_near_95("grm_change", hits)


def test_the_invariance_test_finds_the_item_that_drifts(answers):
    hits, found = [], []
    drifts = {f"drift_a[{name}]": 0.0 for name in BEFORE[:3]} | {
        f"drift_b[{name},{k}]": 0.7 * (name == "i1_1") for name in BEFORE[:3] for k in (1, 2)
    }
    for seed in range(REPLICATES):
        rng = np.random.default_rng(seed)
        first, second = residuals(rng)
        before = answers(rng, first, SLOPES, THRESHOLDS, "_1")
        after = answers(rng, 0.2 + second, SLOPES, THRESHOLDS + 0.7 * np.eye(6, 1), "_2")
        options = {"items": BEFORE, "followup": AFTER, "anchors": BEFORE[3:], "seed": seed}
        fit = grm_invariance(before.join(after), **options, **SHORT)
        hits.append(covered(fit, ITEMS | drifts | {"mean_change": 0.2, "correlation": 0.6}))
        found.append(
            [[name in each for name in BEFORE[:3]] for each in (fit.flagged, fit.confirmed)]
        )
    flagged, confirmed = np.mean(found, axis=0)
    print(f"\nflagged: {flagged}, confirmed: {confirmed}; the first item drifts")
    assert_near_95("grm_invariance", hits)
    assert flagged[0] > 0.9
    assert confirmed[0] > 0.75
    assert confirmed[1:].max() < 0.06


def test_two_right_samplers_do_not_differ():
    """Chains with a known posterior: normal, skewed and heavy-tailed, and slow on one side."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)

    def table(memory):
        z = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(3, 2100)))[:, 100:]
        return summarise(pd.DataFrame({"a": z[0], "b": np.exp(z[1] / 2), "c": np.sinh(z[2])}), 2)

    quick, slow = [table(0.0) for _ in range(100)], [table(0.7) for _ in range(100)]
    alarms = [
        (judge_posterior(quick[i], slow[(i + lag) % 100]).verdicts == "differ").any(axis=None)
        for i in range(100)
        for lag in range(20)
    ]
    print(f"\n{sum(alarms)} false alarms in {len(alarms)} comparisons")
    assert np.mean(alarms) < 0.003
