"""Recognise one label under the spellings that R and Python's formula libraries give it."""

import re
from collections import Counter
from collections.abc import Iterable

_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"""\bQ\((["'])(.*?)\1\)""", r"\2"),
        (r"`", ""),
        (r"(?<![\w.\[])[a-z][\w.]*\$(?=[A-Za-z])", ""),  # As in d$age, but not US$m.
        (r"'", '"'),
        (r"(?:(?<=_)|\b)relevel\(((?:[^,()]|\([^()]*\))+),[^()]*\)", r"\1"),
        (r"(?:(?<=_)|\b)(?:C|factor|as\.factor)\(([^,()]+)(?:,(?:[^()]|\([^()]*\))*)?\)", r"\1"),
        (r"\[(?:T\.)?True\]", "TRUE"),
        (r"\[(?:T\.)?False\]", "FALSE"),
        (r"\[(?:T\.)?(-?\d+)\.0\]", r"\1"),
        (r"\[(?:T\.)?(.*?)\](?=:|$)", r"\1"),
        (r"(?:(?<=_)|\b)(?:np|numpy)\.", ""),
        (r"\.(?:(L)inear|(Q)uadratic|(C)ubic)(?=:|$)", r".\1\2\3"),
        (r"\bscale\(([^,()]+),\s*ddof\s*=\s*1\)", r"scale(\1)"),
        (r"\*\*", "^"),
        (r"\s+", ""),
        (r"(^|^count_|^zero_)(?:Intercept|intercept|const)$", r"\1(Intercept)"),
    )
)
_PART = re.compile(r"^(count_|zero_)?(.*)$", re.DOTALL)


def respellings(python: Iterable[str], r: Iterable[str], *, terms: bool = True) -> dict[str, str]:
    """Map Python's labels to R's where they differ only in spelling, and only one to one.

    Among a model's ``terms`` a:b is b:a. Elsewhere it may be a ratio or a contrast.
    """
    ours, theirs = list(python), list(r)
    shared = set(ours) & set(theirs)
    r_by_key = _by_key((label for label in theirs if label not in shared), terms)
    python_by_key = _by_key((label for label in ours if label not in shared), terms)
    return {label: r_by_key[key] for key, label in python_by_key.items() if key in r_by_key}


def _by_key(labels: Iterable[str], terms: bool) -> dict[str, str]:
    keyed = [(_key(label, terms), label) for label in labels]
    counts = Counter(key for key, _ in keyed)
    return {key: label for key, label in keyed if counts[key] == 1}


def _key(label: str, terms: bool) -> str:
    interaction = terms and re.search(r"[^\d\s]:|:[^\d\s]", label)
    for pattern, replacement in _REWRITES:
        label = pattern.sub(replacement, label)
    if covariance := re.fullmatch(r"(.+)~~(.+?)(\.g\d+)?", label):
        return "~~".join(sorted(covariance.groups()[:2])) + (covariance[3] or "")
    if not interaction:
        return label
    # The factors of a product commute.
    part, term = _PART.findall(label)[0]
    return str(part) + ":".join(sorted(term.split(":")))
