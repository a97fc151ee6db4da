"""The JSON report."""

import platform
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from ..base.calls import Coverage
from ..base.jsontext import json_number, json_text
from ..base.values import Value, axes
from ..model.findings import Findings, QuantityReport
from .names import distinct_names
from .presentation import Presentation
from .shareable import people_of, shareable

FORMAT = 1
MOST_CELLS = 10_000
_WORST_CELLS = 100


def render_json(reports: Sequence[Findings], presentation: Presentation) -> str:
    """Return the report on some cases. It is for programs, so it holds every quantity."""
    names = distinct_names([report.case for report in reports])
    cases = [
        case_entry(each, row_level=presentation.row_level) | {"id": name}
        for each, name in zip(reports, names, strict=True)
    ]
    coverage = presentation.coverage or Coverage()
    whole = {
        "format": FORMAT,
        "environment": environment(reports),
        "cases": cases,
        "unchecked_calls": [call.to_dict() for call in coverage.unchecked],
        "sampled_calls": [call.to_dict() for call in coverage.sampled],
        "unmatched": [each.to_dict() for each in coverage.unmatched],
        "failure": coverage.failure or None,
    }
    return json_text(whole) + "\n"


def environment(reports: Sequence[Findings]) -> dict[str, Any]:
    """Return the versions behind some reports. Where recordings differ, each version is listed."""
    packages: dict[str, set[str]] = {}
    for report in reports:
        for name, each in report.r.packages.items():
            packages.setdefault(name, set()).add(each)
    r_versions = {report.r.version for report in reports if report.r.version}
    libraries = ["numpy", "scipy", "pandas", *sorted({each.library for each in reports} - {""})]
    return {
        "python": platform.python_version(),
        "rparity": _version("rparity"),
        "python_packages": {name: _version(name) for name in libraries if _version(name)},
        "r": ", ".join(sorted(r_versions)) or None,
        "packages": {name: ", ".join(sorted(each)) for name, each in sorted(packages.items())},
    }


@cache
def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return ""


def case_entry(report: Findings, *, row_level: bool = True) -> dict[str, Any]:
    """Return one case's entry. Unless ``row_level``, two matched tables have only their counts."""
    counts_only = not row_level and bool(report.case.paired or report.case.comparison)
    if counts_only:
        report = shareable(report, people_of(report))
    data = report.data
    return {
        "name": report.name,
        "id": report.name,
        "method": report.method,
        "location": report.case.location and report.case.location.to_dict(),
        "verdict": report.verdict,
        "severity": report.severity,
        "expected": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(report.case.expect).items()
            if key in ("verdict", "cause") or value not in (None, ())
        },
        "ok": report.ok,
        "error": report.error or None,
        "causes": [asdict(cause) for cause in report.causes],
        "conclusions": list(report.conclusions),
        "quantities": {name: _quantity(x, counts_only) for name, x in report.quantities.items()},
        "unchecked": list(report.unchecked),
        "alignments": list(report.alignments),
        "published": [
            {
                "label": figure.label,
                "printed": figure.printed,
                "status": figure.status,
                "matches": list(figure.matches),
                **{side: list(map(_cell, values)) for side, values in figure.values.items()},
            }
            for figure in report.published
        ],
        "notes": list(report.notes),
        "warnings": list(report.warnings),
        "drift": list(report.drift),
        "python": {"name": report.python_name, "call": report.python_call},
        "r": {**asdict(report.r), "packages": dict(report.r.packages)},
        "data": data
        and {
            "source": data.source or None,
            "rows": len(data.frame),
            "rows_dropped": list(report.rows_dropped),
            "sha256": data.digest,
            "notes": list(data.notes),
            "columns": [asdict(column) for column in data.columns],
        },
    }


def _quantity(judged: QuantityReport, counts_only: bool) -> dict[str, Any]:
    sides = {"python": judged.python, "r": judged.r}
    if judged.r_default is not None:
        sides["r_default"] = judged.r_default
    cells = max(np.size(side) for side in sides.values())
    entry: dict[str, Any] = {
        "verdict": judged.verdict,
        "digits": judged.digits,
        "r_source": judged.r_source,
        "tolerance": {**asdict(judged.tolerance), "overridden": judged.overridden},
        "cells": cells,
        "truncated": cells > MOST_CELLS,
    }
    if judged.problem:
        entry["problem"] = judged.problem
    if judged.r_default is not None:
        entry |= {"default_digits": judged.default_digits, "default_agrees": judged.default_agrees}
    if judged.rows is not None:
        entry |= {"cells": judged.rows, "truncated": judged.rows > cells}
        entry["rows_differing"] = judged.rows_differing
    if counts_only and judged.quantity.row_level:
        return entry | dict.fromkeys(sides)
    if judged.examples and not counts_only:
        entry["examples"] = list(judged.examples)
    if cells > MOST_CELLS:
        return entry | {name: _worst_cells(side, judged) for name, side in sides.items()}
    return entry | {name: _value(side) for name, side in sides.items()}


def _value(value: Value) -> Any:
    if not axes(value):
        return _cell(value)
    rows = map(str, value.index.to_list())
    if value.ndim == 1:
        return dict(zip(rows, map(_cell, value.to_list()), strict=True))
    columns = list(map(str, value.columns))
    return {
        row: dict(zip(columns, map(_cell, cells), strict=True))
        for row, cells in zip(rows, value.to_numpy().tolist(), strict=True)
    }


def _worst_cells(value: Value, judged: QuantityReport) -> Any:
    if not axes(value):
        return _cell(value)
    excess = judged.excess
    comparable = excess is not None and excess.shape == np.shape(value) == np.shape(judged.r)
    ranking = -excess.ravel() if excess is not None and comparable else np.zeros(np.size(value))
    worst = np.argsort(ranking, kind="stable")[:_WORST_CELLS]
    if value.ndim == 1:
        return _value(value.iloc[worst])
    cells: dict[str, dict[str, Any]] = {}
    for i, j in zip(*np.unravel_index(worst, value.shape), strict=True):
        cells.setdefault(str(value.index[i]), {})[str(value.columns[j])] = _cell(value.iat[i, j])
    return cells


def _cell(cell: Any) -> Any:
    return cell if cell is None or isinstance(cell, str) else json_number(cell)
