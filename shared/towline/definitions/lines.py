"""Finds the line of a key, or of a fault, in a definition's text."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from towline.protocol.toml_text import MAX_KEY_PARTS

Path = tuple[str, ...]

_CHARACTERS_READ = 600_000
"""A long list is read again at each of its lines. Past this, later keys have no line."""


def line_finder(keys: Iterable[tuple[Path, int]]) -> Callable[[Path], int]:
    """For a path that is not there, it gives the line of the nearest key around that."""
    lines = dict[Path, int]()
    for path, line in keys:
        for end in range(len(path)):
            lines.setdefault(path[: end + 1], line)

    def find(path: Path) -> int:
        around = (path[:end] for end in range(len(path), 0, -1))
        return next((lines[one] for one in around if one in lines), 1)

    return find


def toml_fault(error: tomllib.TOMLDecodeError, text: str) -> tuple[int, str]:
    cause, _, place = str(error).rpartition(" (at ")
    line = int(found[0]) if (found := re.search(r"\d+", place)) else text.count("\n") + 1
    return line, f"Not TOML: {cause}."


def toml_keys(text: str) -> Iterator[tuple[Path, int]]:
    """tomllib tells no positions, so each statement is read by itself."""
    table: Path = ()
    statement, room = list[str](), _CHARACTERS_READ
    for number, line in enumerate(text.split("\n"), 1):
        statement.append(line)
        if len(statement) > 1 and not re.search(r"""[\]}]|\"{3}|'{3}""", line):
            continue
        if (room := room - sum(map(len, statement))) < 0:
            return
        with suppress(tomllib.TOMLDecodeError):
            keys = list(_leaves(tomllib.loads("\n".join([*statement, ""]))))
            if statement[0].lstrip().startswith("["):
                table, keys = keys[0], [()]
            yield from (((*table, *key), number - len(statement) + 1) for key in keys)
            statement = []


def _leaves(value: object, path: Path = ()) -> Iterator[Path]:
    if isinstance(value, dict) and value and len(path) < MAX_KEY_PARTS:
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif path:
        yield path
