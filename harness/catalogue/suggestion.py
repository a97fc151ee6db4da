"""Find the method that an unknown name may mean."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from .declaration import Method

_FILLERS = {"analysis", "fit", "model", "models", "of", "s", "test", "tests", "the"}


def meant_methods(name: str, methods: Sequence[Method]) -> list[str]:
    """Offer those that call an R function of that name, are spelt so, or are described so."""
    given = name.lower()
    calling = [
        each.name
        for each in methods
        if re.search(rf"(?:^|::){re.escape(given)}$", each.r_reference.lower())
    ]
    spelt = get_close_matches(given, [each.name for each in methods], n=1, cutoff=0.8)
    wanted = set(_words(given)) - _FILLERS
    ranks = {}
    for each in methods:
        words = _words(f"{each.summary} {each.name} {each.r_reference}")
        places = [[at for at, word in enumerate(words) if _is_form(x, word)] for x in wanted]
        if places and all(places):
            # A summary opens with what the method is, and the plainest method has the fewest words.
            ranks[each.name] = (max(map(min, places)), len(each.name), len(words))
    return (calling or spelt or sorted(ranks, key=ranks.__getitem__))[:3]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _is_form(given: str, word: str) -> bool:
    is_stem = len(given) > 2 and word.startswith(given)
    return given == word or is_stem or bool(get_close_matches(given, [word], cutoff=0.76))
