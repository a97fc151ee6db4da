"""A plain R script with its data, which a reviewer can run without rparity or Python."""

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...reference.transfer.outgoing import rds_bytes
from ..base.files import write_atomically
from ..model.findings import Findings
from ..reading.data import with_factors
from .json import environment
from .names import distinct_names
from .terminal import printable


def write_r_script(reports: Sequence[Findings], path: Path) -> None:
    """Write the code that R ran for each case, and beside it the columns that the code uses."""
    versions = environment(reports)
    packages = "".join(f", {name} {each}" for name, each in versions["packages"].items())
    lines = [
        f"# Run this from its own folder. It was last run in R {versions['r']}{packages}.",
        "# The .rds files beside it hold single rows of the data, so share them with care.",
    ]
    files: dict[bytes, str] = {}
    for report, name in zip(reports, distinct_names([each.case for each in reports]), strict=True):
        lines += ["", f"cat({_text(f'{chr(10)}==== {name}{chr(10)}')})"]
        if report.case.location:
            lines += [f"# {printable(line)}" for line in report.python_call.splitlines()]
        if not (report.data and report.r.call):
            lines.append(f"cat({_text('R gave no answer to this case.' + chr(10))})")
            continue
        frame = report.data.frame
        content = rds_bytes(with_factors(frame[report.case.columns_used(frame)]))
        file = files.setdefault(content, f"{path.stem}-data-{len(files) + 1}.rds")
        lines += [f"data <- readRDS({_text(file)})", *_code(report)]
    for content, file in files.items():
        write_atomically(path.with_name(file), gzip.compress(content, 1, mtime=0))
    write_atomically(path, "\n".join(lines) + "\n")


def _code(report: Findings) -> Iterator[str]:
    yield report.r.call
    yield from report.r.printing
    if report.r.asked:
        yield f"cat({_text(chr(10) + '---- With the defaults of the Python library' + chr(10))})"
        yield report.r.asked
        yield from (f"try({line})" for line in report.r.printing)


def _text(text: str) -> str:
    """Write a string of R's. Its escapes are JSON's."""
    return json.dumps(printable(text), ensure_ascii=False)
