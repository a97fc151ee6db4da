"""``python -m benchmarks.verify``: what ``rparity verify`` costs, as ratios within one run."""

import json
import statistics
import sys
import time
from pathlib import Path

import click
import numpy as np
from scipy import stats

from rparity.harness.capturing.capture import Watcher

from .commands import RPARITY, scratch_folder, seconds, seconds_in_r

MOST_RATIO = 1.25
MOST_SECONDS_PER_CALL = 0.2e-3
_SCRIPT = """
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

rng = np.random.default_rng({seed})
for study in range(2):
    n = 500
    d = pd.DataFrame({{"x": rng.normal(size=n), "arm": rng.choice(["a", "b", "c"], n)}})
    d["y"] = 0.4 * d.x + (d.arm == "b") + rng.normal(size=n)
    d["ill"] = rng.binomial(1, 1 / (1 + np.exp(-d.x)))
    d["visits"] = rng.negative_binomial(3, 3 / (3 + np.exp(0.5 + 0.3 * d.x)))
    d["time"] = rng.exponential(np.exp(-0.5 * d.x))
    a, b, c = (group for _, group in d.groupby("arm").y)
    print(stats.ttest_ind(a, b))
    print(stats.ttest_rel(d.x, d.y))
    print(stats.mannwhitneyu(a, b))
    print(stats.wilcoxon(d.x, d.y))
    print(stats.shapiro(a))
    print(stats.pearsonr(d.x, d.y))
    print(stats.f_oneway(a, b, c))
    print(stats.kruskal(a, b, c))
    print(stats.chi2_contingency(pd.crosstab(d.arm, d.ill)))
    print(stats.fisher_exact(pd.crosstab(d.x > 0, d.ill)))
    print(smf.ols("y ~ x + arm", d).fit().summary())
    print(smf.logit("ill ~ x + arm", d).fit().summary())
    print(smf.poisson("visits ~ x + arm", d).fit().summary())
    print(smf.glm("ill ~ x", d, family=sm.families.Binomial()).fit().summary())
    print(smf.phreg("time ~ x", d, status=d.ill.to_numpy()).fit().summary())
"""


@click.command()
@click.option("--repeats", default=5, type=click.IntRange(1))
@click.option("--seed", default=0)
def main(repeats: int, seed: int) -> None:
    """Time a script of 30 calls, and one unsampled call. Exits 1 if a target is missed."""
    ratio, extra = _script_ratio(repeats, seed), _seconds_per_call(seed)
    click.echo(f"verify takes {ratio:.2f} times as long as by hand; the target is {MOST_RATIO}.")
    click.echo(
        f"A call that is not sampled takes {extra * 1e3:.3f} ms more; the target is "
        f"{MOST_SECONDS_PER_CALL * 1e3} ms."
    )
    sys.exit(ratio > MOST_RATIO or extra > MOST_SECONDS_PER_CALL)


def _script_ratio(repeats: int, seed: int) -> float:
    """By hand is the script and then the exported R script. The three take turns."""
    verify = [*RPARITY, "verify", "analysis.py"]
    with scratch_folder():
        Path("analysis.py").write_text(_SCRIPT.format(seed=seed))
        seconds([*verify, "--r-script", "analysis.R", "--json", "report.json"])
        if (checked := len(json.loads(Path("report.json").read_text())["cases"])) != 30:
            raise click.ClickException(f"{checked} calls were checked, and not 30.")
        ratios = []
        for _ in range(repeats):
            python, in_r = seconds([sys.executable, "analysis.py"]), seconds_in_r("analysis.R")
            together = seconds(verify)
            click.echo(f"Python {python:.2f} s, R {in_r:.2f} s, verify {together:.2f} s", err=True)
            ratios.append(together / (python + in_r))
    return statistics.median(ratios)


def _seconds_per_call(seed: int, calls: int = 2000) -> float:
    """The medians leave out the few calls that are sampled."""
    x, y = np.random.default_rng(seed).normal(size=(2, 30))

    def typical() -> float:
        times = []
        for _ in range(calls):
            started = time.perf_counter()
            stats.ttest_ind(x, y)
            times.append(time.perf_counter() - started)
        return statistics.median(times)

    before = typical()
    with Watcher(lambda call: None).watching():
        watched = typical()
    return watched - min(before, typical())


if __name__ == "__main__":
    main()
