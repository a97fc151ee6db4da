"""Benchmarks of item response models."""

import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from rparity import methods, reference
from rparity.cases import simulate
from rparity.cases.datasets.quality_of_life import DRIFT, ITEMS
from rparity.harness.reading.data import with_factors
from rparity.methods.irt.summary import summarise

from .benchmark import Benchmark, Workload

_PLAIN_JAGS = (Path(__file__).parent / "plain_jags.R").read_text()
_FIXED = "~ sex + birthplace + income + education + "
_VARYING = "snacking_{0} + brushing_{0} + dmft_{0} + cpi_{0}"
_BEFORE, _AFTER = ([f"{item}_{age}" for item in ITEMS] for age in (12, 15))
_BASELINE = {"items": _BEFORE[:14], "formula": _FIXED + _VARYING.format(12)}
_BOTH = {"items": _BEFORE, "followup": _AFTER, "merge": [3, 4]}
_CHANGE = {**_BOTH, "drifting": [f"{item}_12" for item in DRIFT]}


def _change(model: int, start: str) -> dict[str, Any]:
    later = {"followup_formula": start + _VARYING.format(15)} if model > 1 else {}
    return {**_CHANGE, "model": model, "formula": start + _VARYING.format(12), **later}


# By name: the method, its options, and the target for effective draws per second over JAGS's.
_SAMPLED: dict[str, tuple[str, dict[str, Any], int]] = {
    "grm_bayes": ("grm_bayes", _BASELINE, 1000),
    "grm_invariance": ("grm_invariance", {**_BOTH, "anchors": _BEFORE[14:]}, 100),
    "model-1": ("grm_change", _change(1, _FIXED), 100),
    "model-2": ("grm_change", _change(2, "~ "), 100),
    "model-3": ("grm_change", _change(3, _FIXED), 100),
}


def _workload(options: dict[str, Any], seed: int, multiple: int) -> Workload:
    return simulate("quality-of-life", n=500 * multiple, seed=seed), options


def _plain_jags(method: str, function: str) -> str:
    return f"{reference.script_source(f'irt/{method}')}\n{_PLAIN_JAGS}\n{function}"


def _iterations(method: str, options: dict[str, Any], variant: str) -> Benchmark:
    # Setting JAGS up takes seconds once, so the share is that which makes the total come out right.
    function = f"""function(data, ..., draws, warmup, chains) {{
      spent <- system.time(fit <- run_{method}(data, ..., draws = 20, warmup = 10, chains = 1))[[3]]
      list(share = spent / (spent + fit$seconds / 20 * (chains * (draws + warmup) - 30)))
    }}"""
    return Benchmark(
        method,
        partial(_workload, {**options, "draws": 500, "warmup": 200, "chains": 2}),
        _plain_jags(method, function),
        when_larger={"draws": 50, "warmup": 50, "chains": 1},
        # JAGS would need tens of gigabytes for 100 times the rows.
        r_rows=500,
        variant=variant,
    )


def _our_rate(method: str, data: pd.DataFrame, options: dict[str, Any]) -> tuple[float, float]:
    fit = partial(getattr(methods, method), data, **options, jobs=1)
    # A first, tiny run loads the compiled code.
    with warnings.catch_warnings(action="ignore"):
        fit(draws=10, warmup=0, chains=1)
    started = time.process_time()
    effective = fit().posterior["ess_bulk"].min()
    return effective, time.process_time() - started


def _jags_rate(
    method: str, data: pd.DataFrame, options: dict[str, Any], sweeps: int
) -> tuple[float, float]:
    function = f"function(data, options) do.call(run_{method}, c(list(quote(data)), options))"
    run = {"draws": sweeps, "warmup": max(sweeps // 8, 100), "chains": 1}
    call = reference.RCall(
        f"measure <- local({{\n{_plain_jags(method, function)}\n}})",
        "measure",
        with_factors(data),
        {"options": {**options, **run}},
        timeout=24 * 3600,
    )
    found = reference.run(call).value
    return summarise(found["draws"], 1)["ess_bulk"].min(), found["seconds"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_SAMPLED)))
@click.option("--sweeps", default=3000, show_default=True, help="How many draws JAGS takes.")
def main(names: tuple[str, ...], sweeps: int) -> None:
    """Print the worst parameter's bulk ESS per CPU second, for rparity and for JAGS.

    rparity's time runs from the data frame to the whole result. JAGS's leaves out its setting up
    and its warm-up, so that a short run does not count against it.
    """
    threadpool_limits(1)
    data = simulate("quality-of-life")
    click.echo("| Model | ESS | CPU s | JAGS ESS | JAGS CPU s | Ratio of rates | Target |")
    click.echo("|---|--:|--:|--:|--:|--:|--:|")
    for name in names or _SAMPLED:
        method, options, target = _SAMPLED[name]
        ours, our_seconds = _our_rate(method, data, options)
        theirs, their_seconds = _jags_rate(method, data, options, sweeps)
        ratio = ours / our_seconds / (theirs / their_seconds)
        click.echo(
            f"| {name} | {ours:,.0f} | {our_seconds:.1f} | {theirs:.1f} | {their_seconds:.0f} "
            f"| {ratio:,.0f} | {target:,} |"
        )


BENCHMARKS = [
    Benchmark(
        "grm",
        partial(_workload, _BASELINE),
        """function(data, items, formula) {
          fit <- mirt::mirt(data[items], 1, itemtype = "graded", SE = TRUE, verbose = FALSE,
                            covdata = data[all.vars(as.formula(formula))],
                            formula = as.formula(formula))
          mirt::fscores(fit, full.scores.SE = TRUE)
        }""",
        target=10,
        r_rows=2000,
    ),
    _iterations(*_SAMPLED["grm_bayes"][:2], "equal iterations"),
    _iterations(*_SAMPLED["grm_invariance"][:2], "equal iterations"),
    _iterations(*_SAMPLED["model-1"][:2], "model 1, equal iterations"),
]

if __name__ == "__main__":
    main()
