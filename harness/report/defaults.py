"""What a reader who runs R with its defaults will see, where that is not what was compared."""

import re
from typing import Any

import numpy as np

from ..base.values import cells
from ..catalogue.declaration import Kind
from ..model.findings import Cause, Findings, QuantityReport
from .words import figure_title

_PRINTED_DIGITS = 3
_FINEST_PLACE = 0.001
# The two sentences of explain/default.py and explain/plain.py.
_FIGURES = re.compile(
    r": it gives (?P<default>\S+) for (?P<name>\w+)(?: of (?P<label>.*?))?, "
    r"where (?:that way|converged R) gives (?P<compared>\S+)\.(?= |$)"
)
_LIBRARY = re.compile(r"^Python's library works (.*)\. R's plain call does not")


def is_off(report: Findings) -> bool:
    """Say whether R's default is outside the tolerance of what was compared."""
    return not all(each.default_agrees for each in report.quantities.values())


def telling_causes(report: Findings) -> list[Cause]:
    """Return the remarks on R's default that would change a printed figure or a conclusion."""
    causes = [each for each in report.causes if each.about_r]
    in_print = any(map(_changes_in_print, report.quantities.values())) or any(
        each.status == "only default R" for each in report.published
    )
    telling = [each for each in causes if _is_telling(each, in_print)]
    return telling or causes * in_print


def changes_a_conclusion(cause: Cause) -> bool:
    """Say whether a reader who runs R's default would conclude otherwise, or fit another model."""
    return cause.about_r and (" At R's default, " in cause.text or cause.code == "specification")


def worded(report: Findings, cause: Cause) -> str:
    """Return a remark on R's default in a paper's words, to follow the label "R's default"."""
    text, outcome = cause.text, "gives other figures"
    if found := _FIGURES.search(text):
        figure = figure_title(report, found["name"], found["label"] or "")
        outcome = f"gives {found['default']} for {figure}, not {found['compared']}"
        text = f"{text[: found.start()]}.{text[found.end() :]}"
    if library := _LIBRARY.match(text):
        asked = f"to match Python, R was run {library[1]}. Left to itself, R"
        if report.case.reply:
            asked = f"to match Python, R's figures were restated {library[1]}. R's program itself"
        return f"{asked} {outcome}{text[library.end() :]}"
    if found:
        text = f"{text[: found.start()]}, and {outcome}{text[found.start() :]}"
    return re.sub(r"^R's default call\b(?!')", "it", text)


def _is_telling(cause: Cause, in_print: bool) -> bool:
    found = _FIGURES.search(cause.text)
    # One that quotes no figure may be a fault that R's script has shown.
    if not found or changes_a_conclusion(cause):
        return True
    try:
        return in_print and _print_apart(float(found["default"]), float(found["compared"]))
    except ValueError:  # NA, or a text.
        return True


def _changes_in_print(judged: QuantityReport) -> bool:
    if judged.default_agrees:
        return False
    (default, texts), (compared, _) = cells(judged.r_default), cells(judged.r)
    if texts is not None or default.shape != compared.shape:
        return True
    # No paper gives many digits of a tiny p-value, or of an estimate far inside its error.
    rule = judged.quantity.rule
    is_slight = rule.conclusion == "p" or (judged.default_digits or 0) >= _PRINTED_DIGITS
    finest = _FINEST_PLACE if is_slight else 0.0
    return _print_apart(default, compared, finest, 0.1 if rule.kind is Kind.LIKELIHOOD else 1.0)


def _print_apart(default: Any, compared: Any, finest: float = 0.0, coarsest: float = 0.1) -> bool:
    """Half of the last place counts, since whether a smaller gap shows is a matter of luck."""
    with np.errstate(all="ignore"):
        place = 10 ** (np.floor(np.log10(np.abs(compared))) + 1 - _PRINTED_DIGITS)
        apart = np.abs(default - compared) > np.clip(place, finest, coarsest) / 2
    return bool((apart | (np.isnan(default) != np.isnan(compared))).any())
