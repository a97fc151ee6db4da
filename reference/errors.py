"""What can go wrong on the way to R, in it, and on the way back."""

from collections.abc import Iterable


class RFailure(Exception):
    """R gave no answer: it raised an error, crashed, quit, timed out, or is missing."""

    def __init__(self, message: str, warnings: Iterable[str] = (), output: str = "") -> None:
        super().__init__(message)
        self.warnings = tuple(warnings)
        self.output = output


class MissingPackage(RFailure):
    """The code needs an R package that this R does not have."""

    package: str = ""


class TransferError(ValueError):
    """A column or an option has no faithful form in R."""


class DatasetError(ValueError):
    """No R package has a table of that name."""
