"""Guess from code's words what R will be asked, so that R loads its packages while Python does.

A wrong guess costs an idle R, and changes no answer.
"""

import re
from collections import Counter
from collections.abc import Iterable

from ... import reference
from ...adapters.adapter import Adapter

_MOST_WORKERS = 6


def methods_named(code: str, adapters: Iterable[Adapter]) -> frozenset[str]:
    """Return the methods whose functions or classes the code names, in any case."""
    words = set(re.findall(r"\w+", code.lower())) - {"fit"}
    return frozenset(
        entry.method
        for adapter in adapters
        if adapter.package in words
        for entry in adapter.entries
        for name in (*entry.classes, *entry.calls)
        if not words.isdisjoint(name.rpartition(":")[2].lower().split("."))
    )


def prepare_for(methods: Iterable[str], threads: int) -> None:
    """Start an R for each set of packages, and up to one for each thread where none is needed."""
    from ..catalogue import find_method
    from ..sides.r import method_source

    needs = Counter(reference.packages_named(method_source(find_method(x), {})) for x in methods)
    plain: list[tuple[str, ...]] = [()] * max(min(needs.pop((), 0), threads), 1)
    reference.prewarm(*[*plain, *sorted(needs)][:_MOST_WORKERS])
