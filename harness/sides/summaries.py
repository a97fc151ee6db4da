"""Give R and the libraries a matrix or a table in the one form that their scripts take."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ...methods.core.summaries import Restated, refuse_summary
from ..catalogue.declaration import Method
from ..model.case import Case
from ..reading.data import DataSummary


def restatement(
    method: Method | None, data: pd.DataFrame, options: Mapping[str, Any]
) -> Restated | None:
    """Return the data and options in that form, or None if they need no change."""
    return method.restate(data, options) if method and method.restate else None


def for_r(case: Case, method: Method | None, data: DataSummary) -> tuple[Case, DataSummary]:
    """Return what a method's R script is asked. Refuse what it would take for raw rows."""
    if method is None or case.r is not None or case.question or case.reply:
        return case, data
    if found := restatement(method, data.frame, case.options):
        data = DataSummary(found.data, data.source, data.notes, restated=found.notes)
        case = replace(case, options=found.options)
    # rparity's own methods refuse such data themselves.
    if case.python_is("native"):
        return case, data
    if not found:
        refuse_summary(data.frame, case.options)
    if not method.has_native:
        method.check_input(data.frame, case.options)
    if method.refuse:
        method.refuse(data.frame, case.options)
    return case, data
