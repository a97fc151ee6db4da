"""Put captured calls through the one pipeline."""

from __future__ import annotations

import hashlib
import pickle
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ...methods.core.errors import InputError, suggestion
from ..base.calls import Coverage, Location, SampledCall, UncheckedCall, merged
from ..capturing.questions import refusal
from ..capturing.sampling import FIRST, SAMPLED, Captured, Refusal
from ..model.case import Case, FailOn, Mode
from .found import Found

if TYPE_CHECKING:
    from ..report.report import Report


@dataclass
class Checks:
    """Takes calls as they are captured, and checks them when it is asked to."""

    fail_on: FailOn = "material"
    timeout: float = 600
    mode: Mode = "live"
    recordings: Path | None = None
    """The folder that holds a recording for each call."""
    script: str = ""
    """The file whose calls come first."""
    waiting: deque[Captured] = field(default_factory=deque)
    done: list[tuple[Captured, Report | Refusal]] = field(default_factory=list)
    _reservoir: dict[tuple[int, int], Captured] = field(default_factory=dict)
    _namesakes: dict[str, list[int]] = field(default_factory=dict)
    _folder: Path = field(default_factory=Path.cwd)

    def __post_init__(self) -> None:
        for name, choices in (("fail_on", get_args(FailOn)), ("mode", get_args(Mode))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} cannot be {value!r}. {suggestion(value, choices)}")
        if self.mode != "live" and self.recordings is None:
            raise InputError(f"mode={self.mode!r} needs recordings=, the path of a folder.")

    def add(self, call: Captured) -> None:
        """Take a call. One that a later call may displace is held until ``close``."""
        if call.slot < FIRST:
            self.waiting.append(call)
        else:
            self._reservoir[call.site, call.slot] = call

    def close(self) -> None:
        """Say that no more calls will come."""
        self.waiting += sorted(self._reservoir.values(), key=lambda call: (call.site, call.run))
        self._reservoir.clear()

    def jobs(self) -> Iterator[Callable[[], None]]:
        """Yield a check for each call that waits. They may run in any thread and order."""
        from ..run import run_case

        def check(call: Captured, case: Case | Refusal) -> None:
            try:
                outcome = case if isinstance(case, Refusal) else run_case(case, self.mode)
            except Exception as error:
                outcome = refusal(error)
            self.done.append((call, outcome))

        while self.waiting:
            call = self.waiting.popleft()
            asked = call.question
            try:
                case = (
                    asked if isinstance(asked, Refusal) else self._case(call, pickle.loads(asked))
                )
            except Exception as error:
                case = refusal(error)
            yield partial(check, replace(call, location=self._place(call), question=b""), case)

    def finish(self, counts: Mapping[int, int], failure: str = "") -> Found:
        """Check what is left. ``counts`` gives the number of calls at each site."""
        self.close()
        for job in self.jobs():
            job()
        self.done.sort(key=lambda each: self._order(each[0]))
        reports = [each for _, each in self.done if not isinstance(each, Refusal)]
        checked = Counter(call.site for call, each in self.done if not isinstance(each, Refusal))
        sampled, unchecked = [], []
        for site, runs in groupby(self.done, lambda each: each[0].site):
            kept = list(runs)
            last = kept[-1][0]
            refused = [
                UncheckedCall(call.function, call.location, **vars(each))
                for call, each in kept
                if isinstance(each, Refusal)
            ]
            calls = counts.get(site, last.run)
            if calls > FIRST + SAMPLED and checked[site]:
                sampled.append(SampledCall(last.function, last.location, calls, checked[site]))
                refused = [replace(each, calls=0) for each in refused]
            elif calls > FIRST + SAMPLED:  # The runs that were not kept go with the last that was.
                refused.append(replace(refused[-1], calls=calls - len(kept)))
            unchecked += refused
        return Found(reports, Coverage(merged(unchecked), sampled, failure))

    def _order(self, call: Captured) -> tuple[Any, ...]:
        place = call.location
        is_helper = (self._folder / place.file).resolve() != (self._folder / self.script).resolve()
        return is_helper, place.file, place.cell or 0, place.line, call.site, call.run

    def _place(self, call: Captured) -> Location:
        file = Path(call.location.file)
        if not file.is_relative_to(self._folder):
            return call.location
        return replace(call.location, file=file.relative_to(self._folder).as_posix())

    def _case(self, call: Captured, question: Any) -> Case:
        place = self._place(call)
        reading = replace(question.reading, call=place.source or question.reading.call)
        return Case.asking(
            replace(question, reading=reading),
            name=f"{place}{f', call {call.run}' * (call.run > 1)}",
            location=place,
            fail_on=self.fail_on,
            timeout=self.timeout,
            recording=self.recordings and self.recordings / self._recording(call, question),
        )

    def _recording(self, call: Captured, question: Any) -> str:
        """Name a call by what it says and not by where it is, so that lines can be added."""
        text = re.sub(r"\s+#.*|\s", "", call.location.source)
        said = ascii((call.function, text, question.options.get("formula")))
        sites = self._namesakes.setdefault(said, [])
        sites += [call.site] * (call.site not in sites)
        digest = hashlib.sha256(said.encode()).hexdigest()[:8]
        return f"{question.method}-{digest}-{sites.index(call.site) + 1}-{call.run}.json"
