"""``check``: one call from data to a verdict."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..adapters.describing import describe_fit
from ..documentation import documented
from ..methods.core.arguments import data_and_options, is_formula
from ..methods.core.errors import InputError, described
from ..methods.core.result import Result
from .capturing.callers import location_of
from .catalogue import find_method
from .model.case import Case, Expectation, FailOn, Mode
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


@documented()
def check(
    subject: Any = None,
    /,
    *formula_and_data: Any,
    data: Any = None,
    python: Any = "default",
    r: str | None = None,
    name: str | None = None,
    tolerance: Mapping[str, Any] | None = None,
    expect: Mapping[str, Any] | None = None,
    published: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    fail_on: FailOn | None = None,
    timeout: float = 600,
    mode: Mode = "live",
    recording: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    **method_options: Any,
) -> Report:
    """Run an analysis in Python and in R, and compare every quantity.

    Give a fitted model, which brings its own data and options; or a method's name, with data and
    options; or data and your own function for both ``python`` and ``r``.

    Args:
        subject: A fitted model, or one of the methods that the command ``rparity list`` names.
            Without it, ``method=`` names the method; with it, that is the method's own option, as
            for ``cor``.
        *formula_and_data: The data and any formula, in either order. Each may be named instead.
        data: A data frame, a file, ``"builtin:NAME"`` or ``"r:package::name"``.
        python: ``"native"``, a library's name, a fitted object, or ``f(data, **options)``, itself
            or as ``"file.py:function"``. A function returns a fit, or a mapping from the names of
            quantities to their values. By default rparity's own implementation or, where there is
            none, the method's library.
        r: R code for ``function(data, <options>)``, or ``"file.R:function"``. It returns a named
            list, a fit or a test. By default, the method's own script.
        name: What reports call the case. By default, the method's name.
        tolerance: Your own, by quantity: ``{"se": {"rtol": 1e-3, "reason": "numeric Hessian"}}``.
            An entry also takes ``atol``, and for a posterior ``margin``. Every report shows it.
        expect: A known difference, which must then be found: ``{"verdict": "differ", "cause":
            "ties"}``. ``also`` may list every other cause, and ``differs`` every quantity that
            differs. By default the two sides must agree.
        published: Figures as a manuscript prints them, to be checked at their printed precision:
            ``{"aic": "1187.2", "coef": {"age": "0.10 (0.02)"}, "p": {"age": "<0.001"}}``.
        read: For a file, the settings of ``load_data``.
        fail_on: The least severe difference that fails: ``"any"``, which is the default with a
            method's name; ``"material"``, the default with a fit; or ``"conclusion"``.
        timeout: Seconds for each call to R.
        mode: ``"live"`` runs R, ``"record"`` also stores its answer, and ``"replay"`` uses that
            answer, with no R.
        recording: The file for that answer.
        options: Options whose names ``check`` itself uses.
        **method_options: The method's options, which are R's in snake_case, with R's defaults; or
            your own functions' arguments.

    Raises:
        InputError: The data or the options cannot be analysed. A side that fails raises nothing:
            the report's verdict is ``error``.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> report = rparity.check("negbin", "dmft ~ age + motivation", children)
        >>> report.verdict, report.ok
        ('agree', True)
        >>> report = rparity.check(
        ...     data=children,
        ...     python=lambda data: {"sd": data["age"].to_numpy().std()},
        ...     r="function(data) list(sd = sd(data$age))",
        ... )
        >>> report.verdict, report.causes[0].code
        ('differ', 'divisor')
    """
    method = method_options.pop("method", None) if subject is None else subject
    tables = {"tolerance": tolerance, "expect": expect, "published": published, "read": read}
    for key, table in {**tables, "options": options}.items():
        if not isinstance(table, Mapping | None):
            raise InputError(
                f"{key} is {described(table)}, but must be a mapping, such as {_EXAMPLES[key]}."
            )
    if is_formula(method):
        raise InputError('name the method before the formula, as in check("lm", "y ~ x", data).')
    called = method if isinstance(method, str) else None
    types = find_method(called).option_types if called and formula_and_data else None
    chosen = {**(options or {}), **method_options}
    data, chosen = data_and_options(formula_and_data, data, chosen, called or "check", types)
    settings: dict[str, Any] = {
        "r": r,
        "timeout": timeout,
        "read": read or {},
        "tolerance": parse_overrides(tolerance or {}),
        "expect": Expectation.parse(expect or {}),
        "published": published or {},
        "recording": None if recording is None else Path(recording),
        **({"name": name} if name else {}),
        **({} if fail_on is None else {"fail_on": fail_on}),
    }
    if not isinstance(method, str | None):
        if isinstance(method, pd.DataFrame | Path):
            raise InputError("the first argument is a fit or a method's name. Write data=....")
        if data is not None or chosen or not (isinstance(python, str) and python == "default"):
            raise InputError(
                "a fit brings its own data and options. To state them yourself, name the method: "
                'check("logistic", data, formula=..., python=fit).'
            )
        if not (isinstance(method, Result) and method.call):
            return _with_line(run_case(Case.asking(describe_fit(method), **settings), mode))
        method, python, settings = method.call.method, method, {"fail_on": "material", **settings}
    if isinstance(python, Result) and python.call and python.call.method == method:
        chosen = chosen or dict(python.call.options)
        data = python.call.data if data is None else data
    settings = {"name": method or "check", **settings}
    case = Case(method=method, data=data, options=chosen, python=python, **settings)
    return _with_line(run_case(case, mode))


def _with_line(report: Report) -> Report:
    """A fit comes without its code, so reports show the statement that handed it over."""
    python = report.case.python
    if isinstance(python, str) or callable(python) or not (report.library or report.result):
        return report
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith("rparity."):
        frame = frame.f_back
    return replace(report, line=location_of(frame).source)
