"""Pair names that differ only as each language's habits make them."""

import re
from collections import Counter
from collections.abc import Iterable


def plain_name(name: str) -> str:
    """Return what table_1, table.1 and Table1 share, and 2020 with R's X2020.

    A minus sign stays, and so does a break between digits, which may be a decimal point.
    """
    name = re.sub(r"(?<![^\s_(-])\.(?=\d)", "0.", name.casefold())
    name = re.sub(r"(?<![^\W_])(?<!\d )-(?=\d)", "\N{MINUS SIGN}", name)
    name = re.sub(r"(?<=\d)[\s._()-]+(?=\d)", "\N{MIDDLE DOT}", name)
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\s._()-]+", "", name))


def paired_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Map our names to theirs, in our order: equal ones, then those alike one to one."""
    own, other = list(ours), list(theirs)
    equal = set(own) & set(other)
    counts = Counter(plain_name(name) for name in (*own, *other) if name not in equal)
    alike = {plain_name(name): name for name in other if name not in equal}
    return {
        name: name if name in equal else alike[plain_name(name)]
        for name in own
        if name in equal or (plain_name(name) in alike and counts[plain_name(name)] == 2)
    }


def is_among(name: str, chosen: Iterable[str]) -> bool:
    """Say whether an object is one of those chosen, or a member of one, as results.mean is."""
    wholes = {plain_name(name[: dot.start()]) for dot in re.finditer(r"[./]|$", name)}
    return any(plain_name(each) in wholes for each in chosen)
