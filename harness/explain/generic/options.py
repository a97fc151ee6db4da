"""Options that Python may have ignored, or set otherwise."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from ....methods.core.formula import without_offsets
from ....methods.core.options import RUN_OPTIONS
from ...catalogue.declaration import CauseCode, Context, Convention, Method


def ignored_options(method: Method, context: Context) -> Iterator[Convention]:
    """Each option that the case sets, left at its default; and a formula without its offset."""
    for name, default in method.defaults.items():
        given = context.options.get(name)
        if repr(given) != repr(default) and name not in RUN_OPTIONS:
            text = f"without {name}" if default is None else f"with {name} = {default!r}"
            fix = f"make Python use {name} = {given!r}."
            yield Convention(_code(name), text, fix, options={name: default})
    formula = context.options.get("formula")
    if isinstance(formula, str) and "offset(" in formula:
        yield Convention(
            "default-option",
            "without the offset",
            "pass the offset to the fit. Python's formula libraries do not read offset().",
            options={"formula": without_offsets(formula)},
        )


def other_choices(method: Method, context: Context) -> Iterator[Convention]:
    """Each other value of an option that has a few; and a model with no intercept."""
    for name, hint in method.option_types.items():
        given = context.options.get(name)
        for choice in method.choices.get(name, _choices(hint)):
            if choice != given and name not in RUN_OPTIONS and _is_usable(context, name, choice):
                fix = f"make Python use {name} = {given!r}, or set it in the case if you meant it."
                yield Convention(
                    _code(name), f"with {name} = {choice!r}", fix, options={name: choice}
                )
    formula = context.options.get("formula")
    if isinstance(formula, str) and "coef" in context.r:
        yield Convention(
            "specification",
            "without an intercept",
            "add an intercept. statsmodels' array interface has none without add_constant.",
            options={"formula": " | ".join(f"{part} - 1" for part in formula.split("|"))},
        )


def _is_usable(context: Context, name: str, choice: Any) -> bool:
    """R refuses clustered errors without clusters, and details of errors that are not robust."""
    if name == "vcov" and choice == "cluster":
        return bool(context.options.get("cluster"))
    return name not in ("prewhite", "adjust") or context.options.get("vcov", "none") is not None


def _code(option: str) -> CauseCode:
    return "specification" if option in ("family", "dist", "link") else "default-option"


def _choices(hint: Any) -> list[Any]:
    if hint is bool:
        return [True, False]
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    optional = type(None) in get_args(hint)
    return [each for part in get_args(hint) for each in _choices(part)] if optional else []
