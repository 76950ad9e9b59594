"""What the reference pages' scripts share."""

import re
from collections.abc import Iterable


def names(all_of: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in all_of)


def prose(text: str) -> str:
    """On one line. Outside code, a < would begin a tag."""
    return re.sub(r"(`[^`]*`)|<", lambda found: found[1] or "&lt;", " ".join(text.split()))


def cell(text: str) -> str:
    return prose(text).replace("|", "\\|")


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Nothing, if it has no rows."""
    if lines := [f"| {' | '.join(map(cell, row))} |" for row in rows]:
        headings = list(headings)
        print(f"\n| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines, sep="\n")
