"""Write the table in methods.md from the catalogue. Run it as ``python docs/method_table.py``."""

import re
from pathlib import Path

from rparity.harness.catalogue import FAMILIES, all_methods

PAGE = Path(__file__).with_name("methods.md")
HEADER = "| Family | Method | What it is | In R | In Python |\n|---|---|---|---|---|\n"


def table() -> str:
    """Return a row for each method."""
    rows, family = [], ""
    for method in all_methods():
        title = f"[{FAMILIES[method.family]}](methods/{method.family}.md)"
        cells = [
            title if method.family != family else "",
            f"`{method.name}`",
            method.summary,
            re.sub(r"\w+::[\w.]+", r"`\g<0>`", method.r_reference),
            method.library or "native",
        ]
        rows.append(f"| {' | '.join(cells)} |\n")
        family = method.family
    return HEADER + "".join(rows)


def current_page() -> str:
    """Return the page with its table brought up to date."""
    before, after = PAGE.read_text().split(HEADER)
    return before + table() + re.sub(r"\A(\|.*\n)*", "", after)


if __name__ == "__main__":
    PAGE.write_text(current_page())
