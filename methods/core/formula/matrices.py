"""Matrix columns, which a data frame holds as R prints them: ``X.a`` and ``X.b`` for ``X``."""

from collections.abc import Collection

BUILT_IN_NAMES = ("T", "F", "pi")
"""Names that have a value unless a column takes them."""


def matrix_columns(name: str, columns: Collection[str]) -> list[str]:
    """Return the columns of the matrix of this name, or none if there is no such matrix."""
    if name in columns or name in BUILT_IN_NAMES:
        return []
    found = [each for each in columns if str(each).startswith(f"{name}.")]
    return found if len(found) > 1 else []
