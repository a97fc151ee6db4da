"""Strict JSON that people can read and diff."""

import json
import math
from typing import Any

from ...methods.core.na import is_na


def json_number(number: float) -> float | str | None:
    """Return a number as JSON can hold it: NA is null, and NaN and the infinities are texts."""
    if math.isfinite(number):
        return float(number)
    if math.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    return None if is_na(number) else "NaN"


def json_text(value: Any, indent: str = "") -> str:
    """Give each entry a line, but keep a list or object of plain cells on one."""
    members = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or not any(isinstance(m, dict | list) for m in members):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + json_text(m, inner) for m in value) + f"\n{indent}]"
    lines = (f"{inner}{json_text(key)}: {json_text(m, inner)}" for key, m in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
