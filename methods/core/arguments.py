"""Tell a formula from the data, so that they can be given in either order."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import InputError

_IN_A_HOME_FOLDER = re.compile(r"~[\w.-]*[/\\]")


def is_formula(value: object) -> bool:
    """Say whether this is a formula or a model in lavaan's syntax, and not the name of a file."""
    if not isinstance(value, str) or "~" not in value:
        return False
    return not (_IN_A_HOME_FOLDER.match(value) or os.path.exists(value))  # noqa: PTH110


def data_and_options(
    given: Sequence[Any],
    data: Any,
    options: Mapping[str, Any],
    method: str,
    types: Mapping[str, Any] | None,
) -> tuple[Any, dict[str, Any]]:
    """Join what a call has ``given`` by position to the data and options that it has named.

    ``types`` are those of the method's options, or None where any option will do.
    """
    option = "model" if types and types.get("model") is str else "formula"
    takes_one, rest, options = types is None or option in types, list(given), dict(options)
    places = [place for place, each in enumerate(given) if is_formula(each)]
    if takes_one and len(given) + (data is not None) == 2:
        # Text beside the data can only be a formula. If it is faulty, its reader will say how.
        places += [place for place, each in enumerate(given) if isinstance(each, str)]
    if places and option not in options:
        if not takes_one:
            raise InputError(f"{method} takes no formula. Its options name the columns.")
        options[option] = rest.pop(places[0])
    if len(rest) + (data is not None) > 1:
        usual = f"the {option} and the data, once each" if takes_one else "the data, once"
        raise TypeError(f"{method} takes by position only {usual}. Name its other options.")
    return rest[0] if rest else data, options
