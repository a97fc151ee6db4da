"""``check``: one call from data to a verdict."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..methods.core.errors import InputError, described
from ..methods.core.result import Result
from .model.case import Case, Expectation, Mode
from .model.tolerance import parse_overrides
from .report.report import Report
from .run import run_case

_EXAMPLES = {
    "tolerance": {"se": {"rtol": 1e-3, "reason": "numeric Hessian"}},
    "expect": {"verdict": "differ"},
    "published": {"aic": "1187.2"},
    "read": {"sep": ";"},
    "options": {"formula": "y ~ x"},
}


def check(
    method: str | None = None,
    data: Any = None,
    *,
    python: Any = "default",
    r: str | None = None,
    name: str | None = None,
    tolerance: Mapping[str, Any] | None = None,
    expect: Mapping[str, Any] | None = None,
    published: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    timeout: float = 600,
    mode: Mode = "live",
    recording: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    **method_options: Any,
) -> Report:
    """Run an analysis in Python and in R, and compare every quantity.

    Args:
        method: A method's name. Leave it out when ``python`` and ``r`` are both your own.
        data: A data frame, a file, ``"builtin:NAME"`` or ``"r:package::name"``.
        python: ``"native"``, a library's name, a fitted object, or ``f(data, **options)``. By
            default rparity's own implementation or, where there is none, the method's library.
        r: R code for ``function(data, <options>)``, or ``"file.R:function"``. By default, the
            method's own script.
        name: What reports call the case.
        tolerance, expect, published, read: As the tables of those names in a case file.
        timeout: Seconds for each call to R.
        mode, recording: Whether to run R live, record its answer or replay it, and in which file.
        options: Options whose names ``check`` itself uses. All others can be plain keywords.

    Raises:
        InputError: The data or the options cannot be analysed. A side that fails raises nothing:
            the report's verdict is ``error``.
    """
    if not isinstance(method, str | None):
        raise InputError("the first argument is a method's name. Without one, write data=....")
    tables = {"tolerance": tolerance, "expect": expect, "published": published, "read": read}
    for key, table in {**tables, "options": options}.items():
        if not isinstance(table, Mapping | None):
            raise InputError(
                f"{key} is {described(table)}, but must be a mapping, such as {_EXAMPLES[key]}."
            )
    chosen = {**(options or {}), **method_options}
    if isinstance(python, Result) and python.call and python.call.method == method:
        chosen = chosen or dict(python.call.options)
        data = python.call.data if data is None else data
    case = Case(
        name=name or method or "check",
        method=method,
        data=data,
        options=chosen,
        python=python,
        r=r,
        timeout=timeout,
        read=read or {},
        tolerance=parse_overrides(tolerance or {}),
        expect=Expectation.parse(expect or {}),
        published=published or {},
        recording=None if recording is None else Path(recording),
    )
    return run_case(case, mode)
