"""``python -m benchmarks.causes``: what the search for a cause adds to ``rparity check``."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from rparity.harness import load_data
from rparity.methods import cfa

from .table import duration

_COUNTS = """data = "children.csv"
python = "statsmodels"
[options]
formula = "dmft ~ age + motivation"
"""
_MODEL = "a =~ x1 + x2 + x3\nb =~ x4 + x5 + x6\nc =~ x7 + x8 + x9"
_STORED = "import json\ndef fit(data, model):\n    return json.loads({!r})\n"


def _write_cases(folder: Path) -> None:
    load_data("builtin:caries").to_csv(folder / "children.csv", index=False)
    for method in ("poisson", "negbin"):
        (folder / f"{method}.toml").write_text(f'method = "{method}"\n{_COUNTS}')
    pupils = load_data("r:lavaan::HolzingerSwineford1939")
    pupils.to_csv(folder / "pupils.csv", index=False)
    fit, rng = cfa(pupils, model=_MODEL), np.random.default_rng()
    for name, noise in (("right", 0), ("wrong", 0.02)):
        values = {
            key: (value * rng.normal(1, noise, len(value))).to_dict()
            for key, value in (("coef", fit.coef), ("se", fit.se))
        }
        (folder / f"{name}.py").write_text(_STORED.format(json.dumps({"n": fit.n, **values})))
        (folder / f"{name}.toml").write_text(
            f'method = "cfa"\ndata = "pupils.csv"\npython = "{name}.py:fit"\n'
            f"[options]\nmodel = {json.dumps(_MODEL)}\n"
        )


def _seconds(case: Path, causes: set[str]) -> float:
    """Time one check, which must name these causes of Python's."""
    report = case.with_suffix(".json")
    command = [sys.executable, "-m", "rparity.harness", "check", case, "--json", report]
    started = time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if run.returncode != bool(causes) or not all(f'"{x}"' in report.read_text() for x in causes):
        raise click.ClickException(f"{case.name} ended otherwise:\n{run.stdout}{run.stderr}")
    return seconds


@click.command()
@click.option("--repeats", type=click.IntRange(1), default=5)
def main(repeats: int) -> None:
    """Time a check that differs and one that agrees, in turn, and print the medians."""
    rows = (
        ("A negbin that differs, beside a poisson", "negbin", "poisson", "1.5 times"),
        ("An unexplained cfa, beside a right one", "wrong", "right", "under 5 s"),
    )
    causes = {"negbin": {"information", "python-stopped-early"}, "wrong": {"unexplained"}}
    click.echo("| What | Differs | Agrees | Ratio | Target |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        _write_cases(Path(folder))
        for what, *names, target in rows:
            pairs = [
                [_seconds(Path(folder, f"{name}.toml"), causes.get(name, set())) for name in names]
                for _ in range(repeats)
            ]
            differs, agrees = (duration(statistics.median(x)) for x in zip(*pairs, strict=True))
            ratio = statistics.median(one / other for one, other in pairs)
            click.echo(f"| {what} | {differs} | {agrees} | {ratio:.2f} | {target} |")


if __name__ == "__main__":
    main()
