"""``watch``: check the statistical calls in a block."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ... import reference
from ...documentation import documented
from ..capturing.capture import Watcher
from ..capturing.isolation import quietly
from ..model.case import FailOn, Mode
from .checking import Checks
from .found import Found


@contextmanager
@documented()
def watch(
    *,
    fail_on: FailOn = "material",
    timeout: float = 600,
    mode: Mode = "live",
    recordings: str | Path | None = None,
) -> Iterator[Found]:
    """Check against R the statistical calls that a ``with`` block makes, in any thread.

    It checks the calls that ``verify`` does. The result is filled in when the block ends, even if
    that is by an exception.

    Args:
        fail_on: The least severe difference that fails: ``"any"``, ``"material"`` or
            ``"conclusion"``.
        timeout: Seconds for each call to R.
        mode: ``"live"`` runs R, ``"record"`` also stores its answers, and ``"replay"`` uses those,
            with no R.
        recordings: The folder for those answers.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> from scipy import stats
        >>> with rparity.watch() as found:
        ...     test = stats.pearsonr(acids["epa"], acids["dha"])
        >>> found.ok, [each.method for each in found.reports]
        (True, ['cor'])
    """
    checks = Checks(fail_on, timeout, mode, Path(recordings).absolute() if recordings else None)
    found, watcher = Found(), Watcher(checks.add)

    def finish(failure: str = "") -> None:
        with quietly():
            vars(found).update(vars(checks.finish(watcher.counts(), failure)))

    if mode != "replay":
        reference.prewarm()
    try:
        with watcher.watching():
            yield found
    except Exception as error:
        finish(f"The block raised {type(error).__name__}.")
        raise
    finish()
