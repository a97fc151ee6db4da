"""A plain R script with its data, which a reviewer can run without rparity or Python."""

import gzip
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ...methods.core.errors import InputError
from ...reference.transfer.outgoing import rds_bytes
from ..base.files import write_atomically
from ..model.findings import Findings, RFunction
from ..reading.data import with_factors
from .json import environment
from .names import distinct_names
from .terminal import printable

_OPENING = "# Run this from its own folder."
_UTF8 = 'if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))'
_START_AFRESH = """
# Undoes what the code before it changed. Even printing a result can set R's options.
start_afresh <- local({
  settings <- options()
  attached <- search()
  function() {
    options(settings)
    for (name in setdiff(search(), attached)) detach(name, character.only = TRUE, force = TRUE)
    rm(list = setdiff(ls(globalenv()), c("start_afresh", "run_alone")), envir = globalenv())
  }
})"""
_RUN_ALONE = f"""
# Runs the author's own code in a separate R, so that it can neither change nor stop the next case.
run_alone <- function(code) {{
  steps <- c(bquote(invisible(.libPaths(.(.libPaths())))), as.list(substitute(code))[-1])
  saveRDS(steps, file <- tempfile())
  run <- c('{_UTF8}',
           "source(exprs = readRDS(commandArgs(TRUE)), print.eval = TRUE, echo = FALSE)")
  arguments <- c("--vanilla", rbind("-e", shQuote(run)), shQuote(file))
  rscript <- file.path(R.home("bin"), "Rscript")
  writeLines(suppressWarnings(system2(rscript, arguments, stdout = TRUE, stderr = TRUE)))
}}"""


@dataclass
class _Companions:
    """The files that go beside the script, by their paths from its folder."""

    stem: str
    contents: dict[Path, bytes] = field(default_factory=dict)
    stored: dict[bytes, Path] = field(default_factory=dict)
    folders: int = 0

    def reading(self, value: pd.DataFrame | Mapping[str, Any]) -> str:
        """Store a value, once, and return the code that reads it."""
        content = rds_bytes(value)
        if content not in self.stored:
            file = self.stored[content] = Path(f"{self.stem}-data-{len(self.stored) + 1}.rds")
            self.contents[file] = gzip.compress(content, 1, mtime=0)
        return f"readRDS({_text(str(self.stored[content]))})"

    def copy(self, function: RFunction) -> Path | None:
        """Copy a function's files as they lie to one another, and return its working folder."""
        # R's relative paths start at the folder. An absolute one would not find a copy.
        read = (x for x in function.reads if x.is_relative_to(function.folder) and x.is_file())
        files = {Path(os.path.normpath(x)): x.read_bytes() for x in read}
        if function.file:
            files[function.folder / function.file] = function.code.encode()
        if not files:
            return None
        self.folders += 1
        home = Path(f"{self.stem}-files-{self.folders}")
        root = os.path.commonpath([function.folder, *files])
        self.contents |= {home / path.relative_to(root): each for path, each in files.items()}
        return home / function.folder.relative_to(root)


def write_r_script(reports: Sequence[Findings], path: Path) -> None:
    """Write the code that R ran for each case, and beside it the data and files that it uses."""
    versions = environment(reports)
    packages = "".join(f", {name} {each}" for name, each in versions["packages"].items())
    ran = f" It was last run in R {versions['r']}{packages}." if versions["r"] else ""
    isolated = len(reports) > 1 and any(each.r_function for each in reports)
    lines = [
        _OPENING + ran,
        "# The files beside it hold single rows of the data, so share them with care.",
        _UTF8,
        *[_START_AFRESH] * (len(reports) > 1 or any(each.r.asked for each in reports)),
        *[_RUN_ALONE] * isolated,
    ]
    beside = _Companions(path.stem)
    for report, name in zip(reports, distinct_names([each.case for each in reports]), strict=True):
        lines += ["", *["start_afresh()"] * (len(reports) > 1), _say(f"\n==== {name}")]
        if report.case.location:
            lines += [f"# {printable(x)}" for x in report.case.location.source.splitlines()]
        if not (report.data and report.r.call):
            lines.append(_say("R gave no answer to this case."))
            continue
        frame = report.data.frame
        used = frame if report.data.restated else frame[report.case.columns_used(frame)]
        data = f"data <- {beside.reading(with_factors(used, row_names=report.case.r is not None))}"
        code = (_own_code if report.r_function else _methods_code)(report, data, beside)
        lines += ["run_alone({", *code, "})"] if isolated and report.r_function else code
    files = {path.parent / name: content for name, content in beside.contents.items()}
    _spare_users_files(reports, path, files)
    _remove_earlier_data(path)
    for file, content in {**files, path: ("\n".join(lines) + "\n").encode()}.items():
        write_atomically(file, content)


def _methods_code(report: Findings, data: str, beside: _Companions) -> Iterator[str]:
    yield from (data, "set.seed(1)", report.r.call, *report.r.printing)
    if report.r.asked:
        yield _say("\n---- With the defaults of the Python library")
        yield from ("start_afresh()", data, "set.seed(1)", report.r.asked)
        yield from (f"try({line})" for line in report.r.asked_printing)
    printed = report.r.asked_printing or report.r.printing
    formulas = report.named_by_source("formula")
    if absent := ", ".join(x for x in formulas if f"print({x})" not in printed):
        yield _say(f"\nFor {absent}, R's side came from rparity's formulas: see the report.")


def _own_code(report: Findings, data: str, beside: _Companions) -> Iterator[str]:
    """Run the function as the worker does: its code at the top level, in its own folder."""
    function = report.r_function
    assert function is not None
    for path in function.reads:
        if path.is_file() and not path.is_relative_to(function.folder):
            yield f"# It also reads {_text(str(path))}, which is not copied."
    yield from ("result <- local({", f"  {data}")
    options = {name: x for name, x in report.case.plain_options().items() if x is not None}
    if options:
        yield from (f"  options <- {beside.reading(options)}", "  utils::str(options)")
    if folder := beside.copy(function):
        # It may hold no file itself.
        yield f"  dir.create({_text(folder.as_posix())}, FALSE, recursive = TRUE)"
        yield f"  home <- setwd({_text(folder.as_posix())})"
        yield "  on.exit(setwd(home))"
    yield "  set.seed(1)"
    if function.file and function.name:
        yield f'  source({_text(function.file)}, encoding = "UTF-8")'
        yield f"  analysis <- get({_text(function.name)}, globalenv())"
    else:
        yield from ("  analysis <- evalq(envir = globalenv(), {", function.code, "  })")
    yield '  do.call("analysis", c(quote(data), options))' if options else "  analysis(data)"
    yield "})"
    yield from report.r.printing or ["print(result)"]


def _spare_users_files(reports: Sequence[Findings], path: Path, files: dict[Path, bytes]) -> None:
    """Replace only what an earlier export wrote, and not even that if a case now runs it."""
    functions = [each.r_function for each in reports if each.r_function]
    used = {x.resolve() for f in functions for x in (*f.reads, f.folder / (f.file or ""))}
    earlier = path.read_bytes() if path.is_file() else b""
    is_export = earlier.startswith(_OPENING.encode())
    theirs = [path] if earlier and not is_export else []
    theirs += [each for each in (path, *files) if each.resolve() in used]
    if not is_export:
        theirs += [x for x, content in files.items() if x.is_file() and x.read_bytes() != content]
    if theirs:
        raise InputError(
            f"the R script would overwrite {theirs[0]}, which is your own file. "
            "Give the script another name."
        )


def _remove_earlier_data(path: Path) -> None:
    """Rows that only an earlier export needed must not be shared with this one."""
    earlier = path.read_text("utf-8", "replace") if path.is_file() else ""
    for number in re.findall(re.escape(_text(f"{path.stem}-data-")[:-1]) + r'(\d+)\.rds"', earlier):
        path.with_name(f"{path.stem}-data-{number}.rds").unlink(missing_ok=True)


def _say(text: str) -> str:
    return f"writeLines({_text(printable(text))})"


def _text(text: str) -> str:
    """Write a string of R's. R refuses some invisible characters unless they are escaped."""
    quoted = re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n")
    return '"' + "".join(x if x.isprintable() else f"\\U{{{ord(x):x}}}" for x in quoted) + '"'
