"""Take one case from its data to its report."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from .. import reference
from ..documentation import documented
from ..methods.core.errors import InputError, suggestion
from .base.captured import captured_warnings
from .base.failure import SideFailure
from .base.labels import with_text_labels
from .base.values import axes
from .catalogue import find_method
from .catalogue.declaration import Method
from .compare.drift import drift
from .compare.published import check_published
from .compare.quantity import Standard
from .compare.rounding import measure_zeros
from .compare.severity import severity
from .compare.sides import Comparison, Judge
from .compare.tables.judge import compare_tables
from .compare.tables.matched import Matched
from .explain.case import explain_case
from .explain.causes import explain
from .explain.plain import with_plain_call
from .explain.tables import explain_tables
from .model.case import Case, Mode
from .model.findings import QuantityReport, RProvenance, RSource
from .reading.data import DataSummary, load_source
from .recording.recorder import Recorder
from .report.report import Report
from .sides.bare import by_name
from .sides.objects import whole_method
from .sides.python import run_python, side_name
from .sides.r import RSide, method_source
from .sides.stray_columns import refuse_stray_columns
from .sides.summaries import for_r


@documented()
def run_case(case: Case, mode: Mode = "live", *, find_causes: bool = True) -> Report:
    """Run both sides of a case, and compare them.

    Args:
        case: A ``Case``, as from ``load_case``.
        mode: ``"live"`` runs R, ``"record"`` also stores its answer in the case's ``recording``,
            and ``"replay"`` uses that answer, with no R.
        find_causes: False skips the search for the cause of a difference, which asks R again.

    Raises:
        InputError: The data or the options cannot be analysed. Nothing else raises an error.

    Example:
        >>> from rparity.harness import Case, run_case
        >>> run_case(Case("normality", "shapiro", "builtin:periodontitis", {"x": "dha"})).verdict
        'agree'
    """
    if case.comparison:
        return case.comparison.run(case, mode)
    started = time.perf_counter()
    if case.paired:
        return replace(_compare_tables(case), seconds=time.perf_counter() - started)
    method = find_method(case.method) if case.method else None
    recorder = Recorder(mode, case.recording, own_script=case.r is None, given=case.reply)
    report = Report(case, "error", python_name=side_name(case.python))
    data = None
    try:
        if case.reply:
            data = DataSummary(case.data, "")
        else:
            data = load_source(case.data, case.folder, case.read, recorder.dataset)
        asked, sent = for_r(case, method, data)
        report = replace(report, data=sent)
        if case.question is None and case.reply is None:
            refuse_stray_columns(asked, method, sent, mode)
        report = _compare(report, asked, method, data, recorder, find_causes)
    except InputError as error:
        raise (data.located(error) if data else error) from None
    except (SideFailure, reference.RFailure) as failure:
        if data and method and mode != "replay":
            _refuse_bad_input(case, method, data)
        said = getattr(failure.__cause__, "warnings", ())
        report = replace(report, error=str(failure), warnings=tuple(f"R: {text}" for text in said))
    return replace(report, seconds=time.perf_counter() - started)


def _compare_tables(case: Case) -> Report:
    """Both sides have already run, and left these two tables or values."""
    assert case.paired is not None
    comparison = compare_tables(Matched(case.paired), case.tolerance)
    quantities = {x: replace(each, r_source="package") for x, each in comparison.quantities.items()}
    differs = any(each.verdict == "differ" for each in quantities.values())
    causes = explain_tables(comparison)
    return Report(
        case,
        "differ" if differs else "agree",
        quantities,
        causes,
        alignments=tuple(comparison.alignments),
        unchecked=tuple(comparison.matched.layout.unchecked),
        notes=tuple(case.paired.notes),
        python_name=side_name(case.python),
        severity=severity(quantities, {}, causes, False) if differs else None,
    )


def _compare(
    report: Report,
    case: Case,
    method: Method | None,
    given: DataSummary,
    recorder: Recorder,
    find_causes: bool,
) -> Report:
    """R is asked ``case`` on the report's data, and Python the report's case on ``given``."""
    data = report.data or given
    if method and case.r is None and recorder.mode != "replay":
        # R loads its packages while Python works.
        reference.prewarm(reference.packages_named(method_source(method, case.plain_options())))
    r = RSide(case, method, data.frame, recorder)
    ask_r = cache(r.answer)
    python = run_python(report.case, method, given.frame, lambda: ask_r() if case.r else None)
    values = python.reading.values
    if not values:
        raise SideFailure("Python returned no quantities.")
    if method and method.r_inputs and case.r is None:
        try:
            r.inputs = method.r_inputs({name: with_text_labels(v) for name, v in values.items()})
        except KeyError as error:
            raise SideFailure(f"to check {method.name}, R needs Python's {error}.") from None
    r.compared = list(values)
    first = ask_r()
    assert first.reply is not None
    own = {}
    if case.r and not (first.parts and not len(first.reply.value)):
        r.python, own = values, dict(by_name(first.reply.value, values).items())
        if not isinstance(first.reply.value, Mapping):
            first = r.read(first.reply, recorded=recorder.mode == "replay")
    assert first.reply is not None
    if first.parts:
        method = r.method = whole_method(python.method, first.values, len(data.frame))
    judge = Judge(
        method,
        values,
        data.frame.index,
        Standard(case.is_native and case.r is None, case.tolerance),
        python_may_omit=bool(first.parts) or (method is not None and not case.is_native),
        r_may_omit=bool(first.parts) or (method is not None and case.r is not None),
        # A slip in R gives NULL, or drops the name.
        required_of_r={*python.named, *(name for name, value in own.items() if value is None)},
        required_of_python=() if case.method else own,
        data=data.frame,
        options=case.options,
    )
    comparison = judge.against(first)
    zeros = measure_zeros(r, comparison)
    if zeros.limits:
        judge = replace(judge, zeros=zeros.limits)
        comparison = judge.against(first)
    _require_substance(case, comparison)
    if find_causes:
        explanation = explain_case(judge, r, comparison, python.reading, python.asked)
    else:
        explanation = explain(judge, r, comparison, python.reading, search=False)
    comparison, causes, reply = explanation.comparison, explanation.causes, first.reply
    plain = first
    if report.follows_library:
        undefined = r.read(reply, recorded=recorder.mode == "replay")
        with suppress(SideFailure):  # R's plain call may fail where the library's defaults do not.
            plain = r.plain(undefined)
            comparison, reasons = with_plain_call(judge, r, comparison, undefined, plain)
            if plain is not undefined:  # R's own faults were found on the library's options.
                after = " That is with Python's options."
                causes = tuple(replace(x, text=x.text + after * x.about_r) for x in causes)
            causes += tuple(reasons)
    recorder.save(answer.reply for answer in (*explanation.evidence, *zeros.evidence, plain))

    published = check_published(case.published, comparison)
    notes = (
        *data.restated,
        *(python.result.notes if python.result else ()),
        *(case.question.notes if case.question else ()),
        *comparison.answer.notes,
        *zeros.notes,
    )
    misprinted = any(figure.status == "differs" for figure in published)
    verdict = "differ" if misprinted else comparison.verdict
    return replace(
        report,
        verdict=verdict,
        severity=severity(comparison.quantities, comparison.answer.values, causes, misprinted)
        if verdict == "differ"
        else None,
        quantities=_with_sources(case, method, comparison),
        causes=tuple(replace(each, text=data.locate(each.text)) for each in causes),
        alignments=(*python.reading.conversions, *comparison.alignments),
        unchecked=comparison.unchecked,
        notes=tuple(dict.fromkeys(map(data.locate, notes))),
        rows_dropped=_rows_dropped(case, data, comparison),
        warnings=(
            *(f"Python: {text}" for text in python.warnings),
            *(f"R: {text}" for text in dict.fromkeys(reply.warnings)),
        ),
        drift=drift(judge, r, first),
        published=published,
        library=python.reading.library,
        python_call=python.reading.call,
        r=RProvenance(
            plain.call,
            reply.r_version,
            reply.packages,
            recorder.mode != "replay",
            plain.printing or tuple(each.printing for each in reply.objects),
            first.call * (first.call != plain.call),
            first.printing,
        ),
        r_function=replace(r.function, reads=reply.files) if case.r else None,
        sources_known=bool(first.sources) or not first.outdated,
        judged_as=method.name if method and not case.method else None,
        result=python.result,
    )


def _with_sources(
    case: Case, method: Method | None, comparison: Comparison
) -> dict[str, QuantityReport]:
    """A recording from before scripts named their sources credits no package."""
    answer = comparison.answer
    by_package = case.r is not None or (method and method.r_is_package and not answer.outdated)
    unstated: RSource = "package" if by_package else "formula"
    return {
        name: replace(each, r_source=answer.sources.get(name, unstated))
        for name, each in comparison.quantities.items()
    }


def _require_substance(case: Case, comparison: Comparison) -> None:
    """Refuse a verdict that rests on nothing."""
    judged = comparison.quantities
    for name in case.tolerance:
        if case.method is None and name not in judged:
            raise InputError(
                f"[tolerance] names {name!r}, which neither side returns. "
                + suggestion(name, judged),
                option="tolerance",
            )
    if not any(map(_is_telling, judged.values())):
        raise SideFailure(
            "nothing was compared: the two sides share no estimate or statistic that is not "
            "empty or NA."
        )
    for part in (each for each in comparison.answer.parts if each.prefix):
        if not any(_is_telling(x) for name, x in judged.items() if name.startswith(part.prefix)):
            raise SideFailure(
                f"nothing of R's {part.r.name!r} was compared. Python must give a fit or a mapping "
                "of quantities under that name."
            )


def _is_telling(judged: QuantityReport) -> bool:
    quantity, r = judged.quantity, judged.r
    if quantity.bookkeeping or judged.verdict != "agree":
        return not quantity.bookkeeping
    if not (quantity.parts or quantity.separable) or not axes(r):
        return bool(judged.compared)
    given = r.notna() if r.ndim == 1 else r.notna().any()
    return not all(map(quantity.is_bookkeeping, given.index[given]))


def _rows_dropped(case: Case, data: DataSummary, comparison: Comparison) -> tuple[int, ...]:
    used = comparison.answer.rows
    if used is None or len(used) == len(data.frame) or case.options.get("predict") == "new":
        return ()
    unused = np.ones(len(data.frame), dtype=bool)
    unused[used - 1] = False
    return tuple((data.table.lines[unused] if data.table else np.flatnonzero(unused) + 1).tolist())


def _refuse_bad_input(case: Case, method: Method, data: DataSummary) -> None:
    """When other code or R fails, let rparity's own method say whether the input is at fault."""
    if case.python_is("native") or case.r is not None:
        return
    with captured_warnings():
        try:
            method.check_input(data.frame, case.options)
        except InputError as error:
            raise data.located(error) from None
