"""Call an R function, and get its value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..documentation import documented
from .environment.pins import is_listed
from .environment.runtime import Runtime, runtime
from .errors import MissingPackage, RFailure
from .source import packages_named, readers_source
from .worker.pool import borrow

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class RCall:
    """R code to evaluate, and a function of it to call as ``f(data, <options>)``.

    Attributes:
        code: The R code. Packages that it names are installed if they are missing.
        function: The function's name. By default it is the code's last value.
        data: A pandas data frame, which arrives with Categoricals as factors.
        options: The function's other arguments, by name.
        seed: For ``set.seed``, before the call.
        timeout: Seconds after which R is stopped.
        directory: R's working folder. By default it is private and empty.
        preload: Keep the code's packages loaded, and the code compiled, for later calls.
        compile: Let R compile the code as usual. For long, vectorised code that costs more than it
            saves.
        keep_types: Give a data frame's integers, logicals and factors as such, not as floats and
            labels.
        watch_files: Find out which files the code reads.
        read_objects: Read a fit or a test that the code returns, alone or in a list, through R's
            accessors.
        tidy: The code is trusted to alter no function, so without fork its R may serve the next
            call.

    Example:
        >>> from rparity.reference import RCall, run
        >>> run(RCall("twice <- function(data, x) 2 * x", "twice", options={"x": 4})).value
        8.0
    """

    code: str
    function: str | None = None
    data: pd.DataFrame | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 1
    timeout: float = 600
    directory: Path | None = None
    preload: bool = False
    compile: bool = True
    keep_types: bool = False
    watch_files: bool = False
    read_objects: bool = False
    tidy: bool = False


@dataclass(frozen=True, eq=False)
class RObject:
    """One of R's own objects, as its class's reader gave it."""

    name: str
    """Its name in the list that held it, if any."""
    kind: str
    """Its class."""
    values: Mapping[str, Any]
    question: Mapping[str, Any]
    """Its ``method`` and options, as far as it shows them. Empty if it names no method."""
    printing: str
    """The code that prints it from ``result``. The first object's prints any plain values too."""
    formulas: Sequence[str] = ()
    """The values that the reader worked out itself."""


@dataclass(frozen=True, eq=False)
class RReply:
    """What R answered.

    Attributes:
        value: The function's value, as ``evaluate`` gives it.
        warnings: The first 50 distinct ones.
        output: What R printed.
        seconds: Wall time inside R, without start-up or transfer.
        r_version, packages: The versions of R, and of the packages that the code names.
        files: With ``watch_files``, the paths that the code opened, but not R's own or those it
            wrote.
        objects: With ``read_objects``, those that were returned. ``value`` then holds what else
            was.
    """

    value: Any
    warnings: tuple[str, ...]
    output: str
    seconds: float
    r_version: str
    packages: dict[str, str]
    files: tuple[Path, ...] = ()
    objects: tuple[RObject, ...] = ()


@documented()
def run(call: RCall) -> RReply:
    """Run a call in a fresh copy of a warm R, installing R and packages if they are missing.

    It can be called from several threads.

    Args:
        call: An ``RCall``: the code, with its data and settings.

    Raises:
        RFailure: R raised an error, crashed, quit, timed out, or is missing.
        TransferError: A column or an option has no faithful form in R.

    Example:
        >>> from rparity.reference import RCall, run
        >>> run(RCall("function(data) log(-1)", timeout=60)).warnings
        ('NaNs produced',)
    """
    from .transfer.incoming import decode
    from .transfer.outgoing import encode

    if not call.timeout > 0:
        raise ValueError(f"The timeout must be a positive number of seconds, not {call.timeout}.")
    if call.directory is not None and not Path(call.directory).is_dir():
        raise RFailure(f"R's working folder {call.directory} does not exist.")
    named = packages_named(call.code)
    r = runtime()
    settings = {
        "name": call.function,
        "seed": call.seed,
        "compile": call.compile,
        "directory": call.directory and Path(call.directory).absolute(),
        "packages": named,
        "watch_files": call.watch_files,
        "readers": readers_source() if call.read_objects else None,
        "options": call.options,
    }
    request = encode(settings, call.data)
    r.provide(named)
    tried = set(named)
    # Watching files alters R's own functions.
    keep, tidy = call.preload and call.compile, call.tidy and not call.watch_files
    while True:
        with borrow(r, r.preloadable(named) if call.preload else frozenset()) as worker:
            payload, output = worker.exchange(
                call.code, request, call.timeout, keep=keep, tidy=tidy
            )
        reply = decode(payload, keep_types=call.keep_types)
        # A sourced file, or another package, can ask for one that the code does not name.
        wanted = {name for name in reply["optional"] if is_listed(name)}
        if "missing" in reply:
            wanted.add(reply["missing"])
        if wanted <= tried or not r.provide(wanted):
            return _checked(reply, output, r)
        tried |= wanted


def evaluate(code: str, data: pd.DataFrame | None = None, **options: Any) -> Any:
    """Call an R function as ``f(data, <options>)``, and give its value.

    Args:
        code: R code whose last value is the function. It starts from ``set.seed(1)``.
        data: A pandas data frame, which arrives with Categoricals as factors.
        **options: The function's other arguments. A list of one kind becomes a vector, a Series a
            named vector, and a mapping a named list.

    Returns:
        A single value as a float, bool or str; a vector as an array, or with names a Series; a
        matrix or data frame as a data frame; a list as a list, or with names a dict; NULL as None.

    Raises:
        RFailure: R raised an error, crashed, quit, timed out, or is missing.
        TransferError: A column or an option has no faithful form in R.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> code = "function(data, p) quantile(data$age, p, names = FALSE)"
        >>> rparity.reference.evaluate(code, children, p=0.5)
        6.0
    """
    return run(RCall(code, data=data, options=options, preload=True)).value


def _checked(reply: dict[str, Any], output: str, r: Runtime) -> RReply:
    if "missing" in reply:
        missing = MissingPackage(r.why_missing(reply["missing"]), reply["warnings"], output)
        missing.package = reply["missing"]
        raise missing
    if "error" in reply:
        raise RFailure(reply["error"], reply["warnings"], output)
    return RReply(
        value=reply["value"],
        warnings=tuple(reply["warnings"]),
        output=output,
        seconds=reply["seconds"],
        r_version=reply["r_version"],
        packages=dict(reply["packages"]),
        files=tuple(map(Path, reply["files"])),
        objects=tuple(
            RObject(**{**each, "values": each["values"] or {}, "question": each["question"] or {}})
            for each in reply["objects"]
        ),
    )
