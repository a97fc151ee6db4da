"""Find the columns that are headed by people, as those of a transposed table are."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...model.paired import Paired

_PERSON = re.compile(
    r"(?i:(?<![a-z])(u?(pat|subj)?id|mrn|patient|subject|participant|person|(first|last|sur)?name)s?$)"
    r"|[a-z]I[Dd]$"
)


def people_among(paired: Paired, headings: list[str]) -> set[str]:
    """Return the headings that an axis or an earlier table shows to be identifiers."""
    frames = [x for x in (paired.python, paired.r) if isinstance(x, pd.DataFrame)]
    found: set[str] = set()
    if any(_PERSON.search(str(name)) for x in frames for name in x.columns.names):
        ordinary = {str(name) for x in frames for name in x.index.names}
        return set(headings) - ordinary
    variables: set[str] = set()
    for table in paired.earlier.values():
        for labels in _identifiers(table):
            # A summary's "name" may list the columns of a table before it.
            found |= set(labels[labels.isin(headings)]) - variables
        variables |= set(map(str, table.columns)) - found
    return found if 2 * len(found) >= len(set(headings)) else set()


def _identifiers(table: pd.DataFrame) -> Iterator[Any]:
    for name, labels in (*table.items(), (table.index.name, table.index)):
        # A long table's "name" and "value" hold variables.
        is_variable = name == "name" and "value" in table
        if labels.dtype.kind == "O" and _PERSON.search(str(name)) and not is_variable:
            yield labels
