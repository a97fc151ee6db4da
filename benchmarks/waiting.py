"""``python -m benchmarks.waiting``: how long a user waits, as ratios within one run."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import click

from rparity.cases import simulate

from .commands import RPARITY, scratch_folder, seconds, seconds_in_r
from .table import duration

_TERMS = "age + motivation + snacks + oral_breathing + salivary_glands + buffering_capacity"
_CASE = f"""method = "logistic"
data = "children.csv"
python = "statsmodels"
[options]
formula = "ill ~ {_TERMS}"
"""
_READ = "import pandas as pd; data = pd.read_csv('children.csv')"
_STATSMODELS = f"from statsmodels.formula.api import logit; logit('ill ~ {_TERMS}', data).fit().bse"
_HURDLE = f"hurdle('dmft ~ {_TERMS}', data, dist='negbin')"
_KMEANS = "kmeans(data.select_dtypes('number'), centers=4, nstart={})"
_SEARCH = f"count_search('dmft ~ {_TERMS}', data)"
_SEARCH_RATIO = 2.9
"""5 s, on a machine where statsmodels takes 1.7 s."""


@dataclass(frozen=True)
class Wait:
    """One row of the table."""

    what: str
    time: Callable[[], float]
    baseline: str
    most: float | None = None


def _python(code: str, **environment: str) -> float:
    return seconds([sys.executable, "-c", f"{_READ}; {code}"], **environment)


def _native(call: str, *, kept: bool = False, compiled: bool = False) -> float:
    """Unless the compiled code is ``kept``, it is as after a first install."""
    return _python(
        f"from rparity import methods; print(methods.{call})",
        NUMBA_CACHE_DIR="kept" if kept else mkdtemp(dir="."),
        RPARITY_COMPILE=str(int(compiled)),
    )


def _waits() -> list[Wait]:
    def first(what: str, call: str, most: float | None, **how: bool) -> Wait:
        return Wait(what, partial(_native, call, **how), "statsmodels", most)

    check = partial(seconds, [*RPARITY, "check", "case.toml"])
    return [
        Wait("`rparity check` of one statsmodels fit", check, "by hand", 1.25),
        first("The first `logistic`", f"logistic('ill ~ {_TERMS}', data)", 1.5),
        first("The first `hurdle`", _HURDLE, 1.5),
        first("The first `kmeans`", _KMEANS.format(1), 1.5),
        first("The first `kmeans` of 100 starts, which compiles", _KMEANS.format(100), None),
        first("The first `hurdle`, made to compile", _HURDLE, None, compiled=True),
        first("The first `count_search`", _SEARCH, _SEARCH_RATIO),
        first("`count_search`, with its compiled code kept", _SEARCH, _SEARCH_RATIO, kept=True),
    ]


@click.command()
@click.option("--repeats", default=3, type=click.IntRange(1))
@click.option("--seed", default=0)
def main(repeats: int, seed: int) -> None:
    """Time each wait in a fresh process, in turn with its baseline. Exits 1 if one is too long."""
    waits = _waits()
    times: dict[Wait, list[tuple[float, float]]] = {wait: [] for wait in waits}
    with scratch_folder():
        children = simulate("caries", seed=seed)
        children.assign(ill=1 * (children.dmft > 0)).to_csv("children.csv", index=False)
        Path("case.toml").write_text(_CASE)
        seconds([*RPARITY, "check", "case.toml", "--r-script", "case.R"])
        for call in (_SEARCH, _KMEANS.format(1)):
            _native(call, kept=True)
        for _ in range(repeats):
            library = _python(_STATSMODELS)
            baselines = {"statsmodels": library, "by hand": library + seconds_in_r("case.R")}
            for wait in waits:
                times[wait].append((wait.time(), baselines[wait.baseline]))

    click.echo("| What | Time | Baseline | Ratio | Target |\n|---|--:|---|--:|---|")
    missed = False
    for wait, pairs in times.items():
        own, baseline = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(one / other for one, other in pairs)
        over = wait.most is not None and ratio > wait.most
        target = f"{'**missed** ' * over}{wait.most}x" if wait.most else ""
        against = f"{wait.baseline}, {duration(baseline)}"
        click.echo(f"| {wait.what} | {duration(own)} | {against} | {ratio:.2f}x | {target} |")
        missed |= over
    sys.exit(missed)


if __name__ == "__main__":
    main()
