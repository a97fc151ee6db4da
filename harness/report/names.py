"""Give each case of a run a name of its own."""

from collections import Counter
from collections.abc import Sequence

from ..model.case import Case


def distinct_names(cases: Sequence[Case], *, with_folder: bool = False) -> list[str]:
    """Put as many folders before a shared name as tell its cases apart, or else number them."""
    counts = Counter(case.name for case in cases)
    names: dict[str, None] = {}
    for case in cases:
        own, depth = _folders(case), int(with_folder)
        namesakes = cases if counts[case.name] > 1 else ()
        others = {_folders(each) for each in namesakes if each.name == case.name} - {own}
        while others and (not depth or any(each[-depth:] == own[-depth:] for each in others)):
            depth += 1
        name = first = "/".join([*(own[-depth:] if depth else ()), case.name])
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{first} ({repeat})"
        names[name] = None
    return list(names)


def _folders(case: Case) -> tuple[str, ...]:
    return case.folder.relative_to(case.folder.anchor).parts
