"""Use a recording that another version of a method's script made.

Between versions a method gains options, quantities and labels. R's answer to the same question
stays true, so it is used as far as it goes.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..base.values import cells
from ..catalogue import find_method
from ..catalogue.declaration import Values
from .codec import decode, encode

_LAST_BITS = 1e-9


def method_inputs(stored: Any) -> set[str]:
    """Name what a case's own call passes beside its options, such as the models to refit."""
    call = decode(stored)
    return call["options"].keys() - find_method(call["method"]).option_types


def question(stored: Any, inputs: Collection[str]) -> Any:
    """Reduce a call's stored options to the method and those that are not at their defaults."""
    call = decode(stored)
    options = {name: value for name, value in call["options"].items() if name not in inputs}
    return call["method"], encode(_without_defaults(call["method"], options))


def _without_defaults(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    defaults = find_method(method).defaults
    return {
        name: _in_models(value)
        for name, value in options.items()
        if name not in defaults or encode(value) != encode(defaults[name])
    }


def _in_models(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_in_models, value))
    if not isinstance(value, Mapping):
        return value
    if isinstance(value.get("method"), str):
        return _without_defaults(value["method"], value)
    return {name: _in_models(each) for name, each in value.items()}


def same_start(stored: Any, start: Values) -> bool:
    """Say whether Python still gives the values that R was restarted from, if also others."""
    current = decode(encode(start))
    return all(
        name in current and _same(old, current[name]) for name, old in decode(stored).items()
    )


def _same(old: Any, new: Any) -> bool:
    if type(old) is not type(new) or not isinstance(old, float | pd.Series | pd.DataFrame):
        return bool(encode(old) == encode(new))
    if not isinstance(old, float):
        old, new = old.align(new, join="inner")
    (was, old_texts), (now, new_texts) = cells(old), cells(new)
    close = np.allclose(was, now, rtol=_LAST_BITS, atol=0, equal_nan=True)
    return close and bool(np.all(old_texts == new_texts))
