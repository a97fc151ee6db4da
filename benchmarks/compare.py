"""Time ``rparity.compare`` beside datacompy and diffdf, on two simulated tables in memory.

    python benchmarks/compare.py [--rows N] [--datacompy PYTHON] [--diffdf RSCRIPT]

The peers pin other versions, so each is named by the interpreter that has it. Every run has a
process of its own. The second table is shuffled, and differs in 0.1% of the cells of three columns.
"""

import argparse
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

_CHANGED = ("number0", "count0", "text0")
_DIFFDF = """
tables <- lapply(file.path(commandArgs(TRUE), c("a.csv", "b.csv")), function(path) {
  table <- read.csv(path)
  for (name in grep("^date", names(table))) table[[name]] <- as.Date(table[[name]], "%Y-%m-%d")
  table
})
invisible(loadNamespace("diffdf"))
before <- sum(gc(reset = TRUE)[, 2])
took <- system.time(
  found <- diffdf::diffdf(tables[[1]], tables[[2]], keys = "id", suppress_warnings = TRUE)
)
memory <- gc()
cat(sprintf('{"wall": %f, "cpu": %f, "memory": %f, "cells": %d}', took[[3]], sum(took[1:2]),
            (sum(memory[, ncol(memory)]) - before) * 2^20 / as.numeric(object.size(tables)),
            sum(found$NumDiff[[2]])))
"""


def tables(rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return an identifier with 9 measurements, 4 counts, 4 texts and 2 dates; and its twin."""
    random = np.random.default_rng(1)
    words = pd.Series([f"level {n}" for n in range(50)]).array
    a = pd.DataFrame(
        {
            "id": np.arange(rows),
            **{f"number{n}": random.normal(50, 10, rows) for n in range(9)},
            **{f"count{n}": random.integers(0, 100, rows) for n in range(4)},
            **{f"text{n}": words.take(random.integers(0, 50, rows)) for n in range(4)},
            **{f"date{n}": random.integers(0, 9000, rows).astype("M8[D]") for n in range(2)},
        }
    )
    b = a.take(random.permutation(rows)).reset_index(drop=True)
    for name, new in zip(_CHANGED, (-1.5, -1, "other"), strict=True):
        b.loc[random.choice(rows, rows // 1000, replace=False), name] = new
    return a, b


def _tool(name: str) -> Callable[[pd.DataFrame, pd.DataFrame], int]:
    """Return a function that compares, writes its report and counts the differing cells."""
    if name == "rparity":
        from rparity import compare

        def with_rparity(a: pd.DataFrame, b: pd.DataFrame) -> int:
            found = compare(a, b)
            str(found)
            return sum(each.rows_differing for each in found.reports[0].quantities.values())

        return with_rparity
    import datacompy

    def with_datacompy(a: pd.DataFrame, b: pd.DataFrame) -> int:
        found = datacompy.PandasCompare(a, b, join_columns="id", rel_tol=1e-6)
        found.report()
        return int(sum(each["unequal_cnt"] for each in found.column_stats))

    return with_datacompy


def _resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def _measure(name: str, rows: int) -> dict[str, float]:
    """Memory is the peak beyond the two tables, as a multiple of them."""
    run = _tool(name)
    run(*tables(2000))
    a, b = tables(rows)
    size = sum(int(each.memory_usage(deep=True).sum()) for each in (a, b))
    done, seen = threading.Event(), [_resident()]

    def watch() -> None:
        while not done.wait(0.005):
            seen.append(_resident())

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    cells = run(a, b)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    done.set()
    return {"wall": wall, "cpu": cpu, "memory": (max(seen) - seen[0]) / size, "cells": cells}


def main() -> None:
    """Print a row for each tool."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--datacompy", metavar="PYTHON", help="a Python that has datacompy")
    parser.add_argument("--diffdf", metavar="RSCRIPT", help="an Rscript that has diffdf")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.measure:
        print(json.dumps(_measure(given.measure, given.rows)))
        return
    print("| Tool | Wall, s | CPU, s | Added memory / data | Cells found |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        commands = {
            name: [python, "-P", __file__, "--rows", str(given.rows), "--measure", name]
            for name, python in (("rparity", sys.executable), ("datacompy", given.datacompy))
            if python
        }
        if given.diffdf:
            for name, table in zip("ab", tables(given.rows), strict=True):
                table.to_csv(Path(folder, f"{name}.csv"), index=False)
            Path(folder, "time.R").write_text(_DIFFDF)
            commands["diffdf"] = [given.diffdf, str(Path(folder, "time.R")), folder]
        for name, command in commands.items():
            x = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
            figures = " | ".join(f"{x[each]:.2f}" for each in ("wall", "cpu", "memory"))
            print(f"| {name} | {figures} | {x['cells']:,} |", flush=True)


if __name__ == "__main__":
    main()
