"""``python -m benchmarks.front_ends``: one analysis through every way in, small and large."""

import secrets
import sys
from pathlib import Path
from textwrap import indent

import click
import nbformat
import numpy as np
import pandas as pd

from .commands import RPARITY, scratch_folder, seconds, seconds_in_r
from .table import duration

_START = """
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats
d = pd.read_csv("study.csv")
"""
_MODELS = {
    "lm": ("ols", "y ~ x + {} + arm", "", "lm({}, d)"),
    "logistic": ("logit", "ill ~ x + age + arm", "disp=0", "glm({}, binomial, d)"),
    "poisson": ("poisson", "visits ~ x + age + arm", "disp=0", "glm({}, poisson, d)"),
}
_TERMS = {"agrees": "I(age**2)", "differs": "I(age^2)"}
_PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
_REPORTS = ("--html", "r.html", "--json", "r.json", "--r-script", "r.R")
_WAYS = {
    "`rparity verify`": (*RPARITY, "verify", "analysis.py"),
    "`rparity verify`, writing HTML, JSON and R": (*RPARITY, "verify", "analysis.py", *_REPORTS),
    "`rparity verify` of a notebook": (*RPARITY, "verify", "analysis.ipynb"),
    "`rparity.verify`": (sys.executable, "verifies.py"),
    "`rparity.watch`": (sys.executable, "watches.py"),
    "`rparity.check` of each fit": (sys.executable, "checks.py"),
    "`rparity check` of case files": (*RPARITY, "check", "cases"),
    "`pytest` with the fixture": (*_PYTEST, "test_fixture.py"),
    "`pytest --parity-watch`": (*_PYTEST, "--parity-watch", "test_plain.py"),
    "`rparity compare`": (*RPARITY, "compare", "analysis.py", "analysis.R"),
}


def _study(rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"id": np.arange(rows), "x": rng.normal(size=rows).round(3)})
    d["age"], d["arm"] = rng.integers(18, 90, rows), rng.choice(["a", "b", "c"], rows)
    d["y"] = (0.4 * d.x + (d.arm == "b") + rng.normal(size=rows)).round(3)
    d["ill"] = rng.binomial(1, 1 / (1 + np.exp(-d.x)))
    d["visits"] = rng.poisson(np.exp(0.5 + 0.3 * d.x))
    return d.assign(**{f"unused{n}": rng.normal(size=rows).round(2) for n in range(8)})


def _write_analysis(term: str) -> None:
    """Write the same three models and one test in each form."""
    python = "welch = stats.ttest_ind(d.y[d.ill == 0], d.y[d.ill == 1], equal_var=False)\n"
    r = "d <- read.csv('study.csv')\nwelch <- t.test(y ~ ill, d)\nwelch\n"
    cases = {"ttest": ("scipy", "formula = 'y ~ ill'\nvar_equal = true")}
    for method, (model, formula, settings, in_r) in _MODELS.items():
        python += f"{method} = smf.{model}('{formula.format(term)}', d).fit({settings})\n"
        asked = formula.format(_TERMS["differs"])
        r += f"{method} <- {in_r.format(asked)}\nsummary({method})\n"
        convention = "count_variance = false" if model == "ols" else ""
        cases[method] = ("statsmodels", f"formula = '{formula.format(term)}'\n{convention}")
    fits, start = f"({', '.join(_MODELS)})", f"import rparity{_START}"
    body = indent(python, "    ")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(_START + python)])
    files = {
        "analysis.py": _START + python,
        "analysis.R": r,
        "analysis.ipynb": nbformat.writes(notebook),
        "verifies.py": "import rparity\nrparity.verify('analysis.py').assert_ok()",
        "watches.py": f"{start}with rparity.watch() as found:\n{body}found.assert_ok()",
        "checks.py": f"{start}{python}assert all([rparity.check(x) for x in {fits}])",
        "test_plain.py": f"{_START}def test_it():\n{body}",
        "test_fixture.py": f"{_START}def test_it(parity):\n{body}    [*map(parity, {fits})]",
    }
    Path("cases").mkdir(exist_ok=True)
    for method, (library, options) in cases.items():
        head = f"method = '{method}'\ndata = '../study.csv'\npython = '{library}'"
        files[f"cases/{method}.toml"] = f"{head}\n[options]\n{options}"
    for name, text in files.items():
        Path(name).write_text(text)


@click.command()
@click.option("--rows", multiple=True, default=(500, 100_000), type=click.IntRange(50))
@click.option("--seed", default=secrets.randbelow(10**6))
def main(rows: tuple[int, ...], seed: int) -> None:
    """Time each way as a multiple of running the Python and then the R by hand."""
    columns: dict[str, list[str]] = {}
    with scratch_folder():
        for size in (50, *rows):  # The first leaves bytecode behind.
            _study(size, seed).to_csv("study.csv", index=False)
            for outcome, term in _TERMS.items():
                _write_analysis(term)
                by_hand = seconds([sys.executable, "analysis.py"]) + seconds_in_r("analysis.R")
                status = int(outcome == "differs")
                ratios = [f"{seconds(x, status) / by_hand:.2f}x" for x in _WAYS.values()]
                if size in rows:
                    columns[f"{size:,} rows, {outcome}"] = [duration(by_hand), *ratios]
    click.echo(f"Seed {seed}.\n\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for cells in zip(["By hand", *_WAYS], *columns.values(), strict=True):
        click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
