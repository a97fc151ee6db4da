"""What every kind of check's result can do in a test."""

from abc import abstractmethod

from ...documentation import Printable


class Outcome(Printable):
    """A result that passes or fails, and prints as the reason."""

    @property
    @abstractmethod
    def ok(self) -> bool:
        """It passes."""

    def __bool__(self) -> bool:
        # Otherwise `assert check(...)` would pass whatever the verdict.
        return self.ok

    def assert_ok(self) -> None:
        """Raise ``AssertionError``, with the printed result as its message, unless it is ok."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))
